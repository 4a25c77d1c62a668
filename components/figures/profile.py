"""The profile plot: each cluster's means across the columns, over the rows themselves."""

import numpy as np

from ...engine.analysis.view import View
from ...engine.arrays import Floats
from ...engine.evidence.projection import mixture_moments
from ...engine.mixture.model import Parameters
from .chart import Chart, numbers, sentences
from .ellipses import known_components
from .plotted import Plotted, clusters_of, plotted_rows
from .points import Points, point_traces, sample_by_group
from .theme import LIGHT, Json, Look, axis, layout, safe

MOST_CELLS = 5000
FARTHEST_SHOWN = 5.0  # standard deviations; one wild cell would otherwise flatten every profile


def profile_chart(view: View, *, standardised: bool = True, look: Look = LIGHT) -> Chart:
    """Without `standardised` the axis is the fitted scale, which suits columns in the same units."""
    p, groups, profile = view.analysis.p, clusters_of(view), view.profile
    centre, spread = column_scales(view) if standardised else (np.zeros(p), np.ones(p))
    offsets = (np.arange(len(groups)) - (len(groups) - 1) / 2) * min(0.16, 0.7 / len(groups))
    plotted = plotted_rows(view, look, max(MOST_CELLS // p, 2 * len(groups)))
    cells = (view.rows.values(plotted.rows) - centre) / spread if len(plotted.rows) else np.zeros((0, p))
    data = _cell_traces(view, plotted, cells, offsets, look) if len(cells) else []
    means, in_units = (profile.estimate.means - centre) / spread, view.profile_in_units.estimate.means
    names = [safe(name, 26) for name in view.analysis.matrix.labels]
    for index in known_components(view.parameters):
        group = groups[index]
        hovers = zip(view.analysis.matrix.columns, in_units[index], strict=True)
        trace: Json = {
            "type": "scatter",
            "mode": "lines+markers",
            "name": safe(group.title),
            "legendgroup": safe(group.title, 200),
            "x": numbers(np.arange(p) + offsets[index]),
            "y": numbers(means[index]),
            "hovertext": [f"{safe(name)}: {value:,.5g}" for name, value in hovers],
            "line": {"color": group.colour, "width": 2.2},
            "marker": {
                "symbol": group.symbol,
                "size": 11 if p <= 20 else 6,
                "line": {"color": look.surface, "width": 1},
            },
            "hovertemplate": f"<b>{safe(group.title)}</b><br>%{{hovertext}}<extra></extra>",
        }
        if profile.intervals:
            up = (profile.intervals.upper.means[index] - centre) / spread - means[index]
            down = means[index] - (profile.intervals.lower.means[index] - centre) / spread
            trace["error_y"] = {"array": numbers(up), "arrayminus": numbers(down), "color": group.colour}
            trace["error_y"] |= {"thickness": 1.6, "width": 4 if p <= 20 else 0}
        data.append(trace)
    step = -(-p // 50)
    x = axis(
        look, tickvals=list(range(0, p, step)), ticktext=names[::step], range=[-0.5, p - 0.5], showgrid=False
    )
    x |= {
        "tickfont": {"color": look.ink, "size": 12 if p <= 20 else 10},
        "autotickangles": [0, -35] if p <= 10 else [0, -90],
    }
    y = axis(look, "Standard deviations from the mean" if standardised else "Value as fitted")
    y |= {"zeroline": standardised, "zerolinecolor": look.rule}
    reach = max(FARTHEST_SHOWN, float(np.nanmax(np.abs(means), initial=0)) + 1)
    beyond = int(np.count_nonzero(np.abs(cells) > reach)) if standardised else 0
    if beyond:
        y["range"] = [max(float(np.nanmin(cells)), -reach) - 0.2, min(float(np.nanmax(cells)), reach) + 0.2]
    frame = layout(look, 440 if p <= 6 else 520, xaxis=x, yaxis=y, showlegend=True, dragmode="lasso")
    frame["legend"]["itemsizing"] = "trace"
    reading = sentences(
        "Each line joins a cluster's means" + ("; faint points are the rows." if len(cells) else "."),
        "Whiskers are 95% intervals from resampling." if profile.intervals else "",
    )
    note = sentences(plotted.note, f"Values beyond the frame: {beyond:,}." if beyond else "")
    return Chart("profiles", "Cluster profiles", reading, data, frame, note)


def column_scales(view: View) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, on the fitted scale."""
    if not view.withheld:
        columns = view.analysis.matrix.X.T
        return np.array([np.nanmean(c) for c in columns]), np.array([np.nanstd(c) for c in columns])
    # The data's mean and the other clusters' would give a withheld one away.
    whole, kept = view.parameters, known_components(view.parameters)
    if not kept:
        return np.zeros(whole.p), np.ones(whole.p)
    centre, covariance = mixture_moments(
        Parameters(whole.weights[kept], whole.means[kept], whole.covariances[kept])
    )
    return centre, np.sqrt(np.diag(covariance))


def _cell_traces(view: View, plotted: Plotted, cells: Floats, offsets: Floats, look: Look) -> list[Json]:
    row, column = np.nonzero(~np.isnan(cells))
    width = min(0.05, 0.25 / len(offsets))
    lanes = offsets[view.rows.assignments.labels[plotted.rows[row]]]
    x = column + lanes + np.random.default_rng(0).uniform(-width, width, len(row))
    points = Points(
        plotted.points.labels[row], plotted.points.groups, None, view.rows.numbers(plotted.rows[row])
    )
    drawn = sample_by_group(points.labels, len(row))
    traces = point_traces(np.column_stack([x, cells[row, column]]), points, drawn, look, size=4)
    by_label = points.groups != clusters_of(view)
    for trace in traces:
        # WebGL points would lie over the lines, whatever their order.
        trace |= {"type": "scatter", "showlegend": by_label or trace["name"] == "Noise"}
        trace["marker"] |= {"opacity": 0.5 if by_label else 0.2, "line": {"width": 0}}
    return traces
