"""Mahalanobis Q-Q plots: is each component Gaussian?"""

from dataclasses import replace

import numpy as np

from ...engine.analysis.view import View
from ...engine.evidence.distances import QQ
from .chart import Chart, numbers
from .facets import Facets, on_panel
from .plotted import clusters_of, points_of
from .points import point_traces, sample_by_group
from .theme import LIGHT, Json, Look, translucent

BAND_POINTS = 40


def qq_chart(view: View, *, across: int = 3, look: Look = LIGHT) -> Chart:
    """Row-level, so not for a summary-only share."""
    plots, groups = [plot for plot in view.rows.qq_plots if len(plot.rows)], clusters_of(view)
    rows = np.concatenate([plot.rows for plot in plots]) if plots else np.zeros(0, dtype=np.int64)
    points = points_of(view, rows, look)
    points, by_label = replace(points, ids=points.ids if len(rows) < 5000 else None), points.groups != groups
    places = np.vstack(
        [np.zeros((0, 2)), *(np.column_stack([plot.expected, plot.observed]) for plot in plots)]
    )
    panels = np.repeat(np.arange(len(plots)), [len(plot.rows) for plot in plots])
    members = sample_by_group(points.labels, len(rows))
    data: list[Json] = []
    in_legend: set[str] = set()
    for panel, plot in enumerate(plots):
        traces = point_traces(places, points, [own[panels[own] == panel] for own in members], look, size=5.5)
        traces = [trace | {"showlegend": trace["name"] not in in_legend} for trace in traces]
        traces = [trace | {"cliponaxis": False} if trace["type"] == "scatter" else trace for trace in traces]
        in_legend |= {trace["name"] for trace in traces}
        data += [trace | on_panel(panel) for trace in (*_reference(plot, look), *traces)]
    titles = [
        groups[plot.component].title + " (flagged)" * bool(view.checks[plot.component].flags)
        for plot in plots
    ]
    facets = Facets(max(len(plots), 1), across, panel_height=230 if len(plots) <= across else 160)
    x = {"title": f"Chi-square quantile ({view.analysis.p} df)", "rangemode": "tozero", "showgrid": False}
    y = {"title": "Squared distance", "rangemode": "tozero"}
    frame = facets.layout(look, titles, x, y, legend=by_label, dragmode="lasso")
    reading = (
        "The rows of a Gaussian component follow the line, mostly within the band (pointwise 95%). "
        "Points that climb above it are heavy tails or outliers."
    )
    thinned = any(len(plot.rows) < plot.assigned for plot in plots)
    note = "Large clusters are thinned in the middle; the farthest rows are kept." if thinned else ""
    return Chart("qq", "Mahalanobis distances against chi-square", reading, data, frame, note)


def _reference(plot: QQ, look: Look) -> list[Json]:
    expected = plot.expected
    some = np.unique(
        np.searchsorted(expected, np.linspace(expected[0], expected[-1], BAND_POINTS)).clip(
            max=len(expected) - 1
        )
    )
    quiet = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "showlegend": False}
    band = {
        "x": numbers(np.concatenate([expected[some], expected[some][::-1]])),
        "y": numbers(np.concatenate([plot.lower[some], plot.upper[some][::-1]])),
        "fill": "toself",
        "fillcolor": translucent(look.muted, 0.14),
        "line": {"width": 0},
    }
    ends = [0, float(expected[-1])]
    return [quiet | band, quiet | {"x": ends, "y": ends, "line": {"color": look.muted, "width": 1}}]
