"""One dimension: a histogram of the rows under the mixture's density."""

from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Floats
from ...engine.mixture.model import Parameters
from .chart import Chart, numbers
from .points import Points, point_traces, sample_by_group
from .scatter import NO_POINTS, outline_group
from .theme import LIGHT, Group, Json, Look, axis, cluster_groups, layout, safe, translucent

MOST_RUG_POINTS = 1500


def density_chart(
    values: Floats,
    points: Points | None,
    parameters: Parameters,
    *,
    title: str = "x",
    clusters: Sequence[Group] = (),
    look: Look = LIGHT,
) -> Chart:
    """`values` is (n,) and `parameters` has one column. Without `points` only the curves are drawn."""
    means, spreads = parameters.means[:, 0], np.sqrt(parameters.covariances[:, 0, 0])
    # Each component brings its own grid, so that a narrow one keeps its peak.
    own = means[:, None] + spreads[:, None] * np.linspace(-4, 4, 81)
    heights = parameters.weights / (spreads * np.sqrt(2 * np.pi))

    def densities(x: Floats) -> Floats:
        return np.asarray(heights * np.exp(-0.5 * ((x[:, None] - means) / spreads) ** 2))

    frame = layout(look, 420, xaxis=axis(look, safe(title, 60), showgrid=False), yaxis=axis(look, "Density"))
    frame |= {"barmode": "stack", "bargap": 0.04, "showlegend": True}
    frame["legend"]["traceorder"] = "normal"
    data: list[Json] = []
    note = NO_POINTS if look.summary_only else ""
    with_rows = points is not None and not look.summary_only
    for index, group in enumerate((clusters or cluster_groups(parameters.k))[: parameters.k]):
        group = group if points is None else outline_group(group, points, look)
        curve = _curve(own[index], densities(own[index])[:, index], safe(group.title), group.colour)
        fill = {"fill": "tozeroy", "fillcolor": translucent(group.colour, 0.06 if with_rows else 0.16)}
        data.append(curve | fill | {"showlegend": not with_rows, "legendgroup": safe(group.title, 200)})
    grid = np.unique(np.append(own, np.linspace(own.min(), own.max(), 200)))
    total = densities(grid).sum(axis=1)
    if parameters.noise_log_widths is not None:
        total += parameters.noise_weight * np.exp(-parameters.noise_log_widths[0])
    data.append(_curve(grid, total, "Mixture", look.ink))
    data[-1]["line"] |= {"dash": "dot", "width": 1.4}
    if points is not None and with_rows:
        drawn = sample_by_group(points.labels, MOST_RUG_POINTS)
        rug = np.column_stack([values, np.random.default_rng(0).uniform(size=len(values))])
        data += _bars(values, points)
        data += [trace | {"yaxis": "y2"} for trace in point_traces(rug, points, drawn, look, size=4.5)]
        frame["yaxis"]["domain"] = [0.15, 1]
        frame["xaxis"]["anchor"] = "y2"
        frame |= {"yaxis2": {"domain": [0, 0.13], "visible": False, "fixedrange": True}, "dragmode": "lasso"}
        if (count := sum(map(len, drawn))) < len(values):
            note = f"The bars count all {len(values):,} rows; the strip shows a random {count:,}."
    reading = "Each curve is a component, scaled by its weight; the dotted line is their sum"
    reading += ", which should follow the bars." if with_rows else "."
    return Chart("density", "Fitted density", reading, data, frame, note)


def _curve(x: Floats, y: Floats, name: str, colour: str) -> Json:
    style = {"line": {"color": colour, "width": 2}, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "lines", "name": name, "x": numbers(x), "y": numbers(y), **style}


def _bars(values: Floats, points: Points) -> list[Json]:
    edges = np.histogram_bin_edges(values, int(np.clip(2 * np.sqrt(len(values)), 10, 80)))
    width = edges[1] - edges[0]
    return [
        {
            "type": "bar",
            "name": safe(group.title),
            "legendgroup": safe(group.title, 200),
            "x": numbers(edges[:-1] + width / 2),
            "y": numbers(np.histogram(values[points.labels == index], edges)[0] / (len(values) * width)),
            "marker": {"color": translucent(group.colour, 0.35)},
            "showlegend": False,
            "hoverinfo": "skip",
        }
        for index, group in enumerate(points.groups)
    ]
