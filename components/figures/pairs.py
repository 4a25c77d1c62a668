"""The pairs plot: every two columns against each other, with the components' ellipses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...engine.analysis.view import View
from ...engine.arrays import Floats
from .chart import Chart, sentences
from .density import component_curves
from .ellipses import ellipse_trace, known_components
from .facets import axis_key, on_panel
from .plotted import clusters_of, plotted_rows
from .points import MOST_POINTS, MOST_SVG_POINTS, point_traces, sample_by_group
from .projection import column_density_chart
from .scatter import outline_group, scatter_chart
from .theme import LIGHT, Json, Look, axis, layout, safe

MOST_COLUMNS = 6
DEFAULT_COLUMNS = 5
MOST_MARKERS = 9000
GUTTER = 0.018


def pairs_chart(view: View, columns: Sequence[int] = (), *, look: Look = LIGHT) -> Chart:
    """`columns` index the matrix; by default those on which the clusters differ most."""
    p, labels, parameters = view.analysis.p, view.analysis.matrix.labels, view.parameters
    if p == 1:
        return column_density_chart(view, look=look)
    chosen = [index for index in dict.fromkeys(columns) if 0 <= index < p][:MOST_COLUMNS]
    which = "" if len(chosen) > 1 else ", those on which the means differ most"
    chosen = chosen if len(chosen) > 1 else telling_columns(view)
    count = len(chosen)
    most = MOST_POINTS if count == 2 else min(MOST_MARKERS // (count * (count - 1) // 2), MOST_SVG_POINTS)
    plotted = plotted_rows(view, look, most, uncertainty=count == 2)
    values = view.rows.values(plotted.rows)[:, chosen] if len(plotted.rows) else np.zeros((0, count))
    shown = replace(
        parameters,
        means=parameters.means[:, chosen],
        covariances=parameters.covariances[:, chosen][:, :, chosen],
    )
    note = sentences(
        f"Showing {count} of {p} columns{which}." if count < p else "",
        plotted.note,
        "A row is left out of a panel where it lacks a value." if np.isnan(values).any() else "",
    )
    titles = [labels[index] for index in chosen]
    if count == 2:
        chart = scatter_chart(
            values, plotted.points, shown, axes=titles, clusters=clusters_of(view), look=look
        )
        return replace(chart, name="pairs", title="Pair of columns", note=note)

    groups = [outline_group(group, plotted.points, look) for group in clusters_of(view)]
    drawn, known = sample_by_group(plotted.points.labels, most), known_components(shown)
    frame = layout(look, 190 + 100 * count, showlegend=True, dragmode="lasso")
    reach = 2.7 * np.sqrt(np.diagonal(shown.covariances[known], axis1=1, axis2=2))
    ranges = _ranges(np.vstack([values, shown.means[known] - reach, shown.means[known] + reach]))
    data: list[Json] = []
    cells = [(row, column) for row in range(count) for column in range(row + 1)]
    for panel, (row, column) in enumerate(cells):
        pair, first = [column, row], (row, column) == (1, 0)
        if row == column:
            traces = component_curves(shown, column, groups)
        else:
            points = point_traces(values[:, pair], replace(plotted.points, ids=None), drawn, look, size=4)
            traces = [trace | {"showlegend": first} for trace in points] + [
                ellipse_trace(
                    shown.means[index, pair], shown.covariances[index][np.ix_(pair, pair)], groups[index], 40
                )
                | {"showlegend": first and not points}
                for index in known
            ]
        data += [trace | on_panel(panel) for trace in traces]
        frame |= _panel_axes(panel, row, column, titles, ranges, look)
    reading = "Each ellipse holds 95% of a component. The diagonal shows the components along one column."
    return Chart("pairs", "Pairs of columns", reading, data, frame, note)


def telling_columns(view: View, count: int = DEFAULT_COLUMNS) -> list[int]:
    """The columns whose means differ most between components, relative to the spread within them."""
    parameters, known = view.parameters, known_components(view.parameters)
    weights = parameters.weights[known] / parameters.weights[known].sum()
    between = weights @ (parameters.means[known] - weights @ parameters.means[known]) ** 2
    within = weights @ np.diagonal(parameters.covariances[known], axis1=1, axis2=2)
    ratios = np.divide(between, within, out=np.zeros(parameters.p), where=within > 0)
    return sorted(np.argsort(-ratios, kind="stable")[:count].tolist())


def _ranges(values: Floats) -> list[list[float] | None]:
    if not len(values):
        return [None] * values.shape[1]
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    return list(np.column_stack([low - 0.04 * (high - low), high + 0.04 * (high - low)]).tolist())


def _panel_axes(
    panel: int, row: int, column: int, titles: Sequence[str], ranges: Sequence[list[float] | None], look: Look
) -> Json:
    count, names = len(titles), on_panel(panel)
    size = (1 - GUTTER * (count - 1)) / count

    def side(index: int, place: int, outer: bool, anchor: str) -> Json:
        start = place * (size + GUTTER)
        styled = axis(
            look, safe(titles[index], 110 // count) if outer else "", range=ranges[index], anchor=anchor
        )
        styled["title"]["font"]["size"] = 12 if count < 5 else 11
        styled |= {"showticklabels": outer, "nticks": 4, "tickfont": {"size": 10}, "tickangle": 0}
        return styled | {
            "domain": [start, min(start + size, 1)],
            "showline": True,
            "mirror": True,
            "showgrid": False,
        }

    x = side(column, column, row == count - 1, names["yaxis"])
    y = side(row, count - 1 - row, column == 0 and row > 0, names["xaxis"])
    # Panels share a column's axis, so that they zoom together.
    if row > column:
        x["matches"] = on_panel(column * (column + 3) // 2)["xaxis"]
        y |= {"matches": on_panel(row * (row + 1) // 2)["yaxis"]} if column else {}
    else:
        x["mirror"] = False
        y |= {"visible": False, "range": None, "rangemode": "tozero", "fixedrange": True}
    return {axis_key("x", panel): x, axis_key("y", panel): y}
