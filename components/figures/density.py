"""One dimension: a histogram of the rows under the mixture's density."""

from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Floats
from ...engine.mixture.model import Parameters
from .chart import Chart, numbers
from .ellipses import known_components
from .points import Points, point_traces, sample_by_group
from .scatter import outline_group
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
    """`values` is (n,) and `parameters` has one column. With no rows, only the curves are drawn."""
    frame = layout(look, 420, xaxis=axis(look, safe(title, 60), showgrid=False), yaxis=axis(look, "Density"))
    frame |= {"barmode": "stack", "bargap": 0.04, "showlegend": True}
    frame["legend"]["traceorder"] = "normal"
    groups = clusters or cluster_groups(parameters.k)
    if points is not None:
        groups = [outline_group(group, points, look) for group in groups]
    data: list[Json] = [
        curve | {"showlegend": not len(values)} for curve in component_curves(parameters, 0, groups)
    ]
    grid = np.unique([curve["x"] for curve in data])
    grid = np.union1d(grid, np.linspace(grid[0], grid[-1], 200))
    total = _densities(parameters, 0, grid)[:, known_components(parameters)].sum(axis=1)
    if parameters.noise_log_widths is not None:
        total += parameters.noise_weight * np.exp(-parameters.noise_log_widths[0])
    data.append(_curve(grid, total, "Mixture", look.ink))
    data[-1]["line"] |= {"dash": "dot", "width": 1.4}
    reading = "Each curve is a component, scaled by its weight; the dotted line is their sum"
    if points is None or not len(values):
        return Chart("density", "Fitted density", reading + ".", data, frame)
    drawn = sample_by_group(points.labels, MOST_RUG_POINTS)
    rug = np.column_stack([values, np.random.default_rng(0).uniform(size=len(values))])
    data += _bars(values, points)
    data += [trace | {"yaxis": "y2"} for trace in point_traces(rug, points, drawn, look, size=4.5)]
    frame["yaxis"]["domain"] = [0.15, 1]
    frame["xaxis"]["anchor"] = "y2"
    frame |= {"yaxis2": {"domain": [0, 0.13], "visible": False, "fixedrange": True}, "dragmode": "lasso"}
    count = sum(map(len, drawn))
    note = (
        f"The bars count all {len(values):,} rows; the strip shows {count:,}." if count < len(values) else ""
    )
    return Chart("density", "Fitted density", reading + ", which should follow the bars.", data, frame, note)


def component_curves(parameters: Parameters, column: int, groups: Sequence[Group]) -> list[Json]:
    """Each component's weighted density along one column, on a grid of its own so that it keeps its peak."""
    curves = []
    for index in known_components(parameters):
        group, spread = groups[index], np.sqrt(parameters.covariances[index, column, column])
        x = parameters.means[index, column] + spread * np.linspace(-3.5, 3.5, 57)
        curve = _curve(x, _densities(parameters, column, x)[:, index], safe(group.title), group.colour)
        fill = {"fill": "tozeroy", "fillcolor": translucent(group.colour, 0.1)}
        curves.append(curve | fill | {"showlegend": False, "legendgroup": safe(group.title, 200)})
    return curves


def _densities(parameters: Parameters, column: int, x: Floats) -> Floats:
    spreads = np.sqrt(parameters.covariances[:, column, column])
    scores = (x[:, None] - parameters.means[:, column]) / spreads
    return np.asarray(parameters.weights * np.exp(-0.5 * scores**2) / (spreads * np.sqrt(2 * np.pi)))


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
