"""The shared charts, set up for watching: still axes, large type, and nothing to grab by mistake."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ...engine.arrays import Floats, Ints
from ...engine.mixture.model import Parameters
from ...engine.mixture.scoring import classify
from ..figures.chart import Chart
from ..figures.lines import bar_chart
from ..figures.points import Points
from ..figures.scatter import scatter_chart
from ..figures.theme import PALETTE, Json, Look, cluster_groups

FONT_SIZE = 14


def mixture_plane(
    X: Floats,
    parameters: Parameters,
    look: Look,
    *,
    labels: Ints | None = None,
    axes: Sequence[str] = ("x1", "x2"),
) -> Chart:
    """Rows in their clusters' colours under the components' outlines, in a frame that only the rows set."""
    labels = classify(X, parameters) if labels is None else labels
    points = Points(labels, cluster_groups(parameters.k))
    chart = scatter_chart(X, points, parameters, axes=axes, same_scale=True, look=look)
    return framed(chart, X)


def framed(chart: Chart, X: Floats) -> Chart:
    low, high = X.min(axis=0), X.max(axis=0)
    margin = 0.07 * np.max(high - low)
    for name, start, end in zip(("xaxis", "yaxis"), low - margin, high + margin, strict=True):
        chart.layout[name] |= {"range": [float(start), float(end)]}
    chart.layout["showlegend"] = False
    return chart


def first_plane(mixture: Parameters) -> Parameters:
    """The mixture as seen in its first two coordinates."""
    return Parameters(mixture.weights, mixture.means[:, :2], mixture.covariances[:, :2, :2])


def paired_bars(
    names: Sequence[object], series: Mapping[str, ArrayLike], *, x_title: str, y_title: str, look: Look
) -> Chart:
    """Two series of bars, the second one hatched."""
    first, second = (
        bar_chart(names, values, x_title=x_title, y_title=y_title, look=look) for values in series.values()
    )
    hatching = {"shape": "/", "fgcolor": look.surface, "fillmode": "overlay", "solidity": 0.15}
    second.data[0]["marker"] |= {"color": PALETTE[1], "pattern": hatching}
    data = [chart.data[0] | {"name": name} for name, chart in zip(series, (first, second), strict=True)]
    legend = first.layout["legend"] | {"traceorder": "normal"}
    return replace(first, data=data, layout=first.layout | {"showlegend": True, "legend": legend})


def for_watching(chart: Chart) -> Json:
    """The figure at the height that the page gives it. A finger on it scrolls the page."""
    frame = {key: value for key, value in chart.layout.items() if key not in ("height", "uirevision")}
    frame |= {"dragmode": False, "font": frame["font"] | {"size": FONT_SIZE}}
    # Plotly draws twice when labels or a legend outgrow their margin, and the axes jump.
    above = frame.get("showlegend") or frame["xaxis"].get("side") == "top"
    frame["margin"] = {"l": 72, "r": 8, "t": 44 if above else 12, "b": frame["margin"]["b"] + 6}
    for name in ("xaxis", "yaxis"):
        title = frame[name]["title"]
        larger = title | {"font": title["font"] | {"size": FONT_SIZE}}
        frame[name] = frame[name] | {"fixedrange": True, "title": larger}
    return {"data": chart.data, "layout": frame}


def signed(number: float, digits: int = 1) -> str:
    """With a true minus sign, and none before a zero."""
    return f"{number:z,.{digits}f}".replace("-", "−")
