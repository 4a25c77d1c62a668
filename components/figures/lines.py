"""Plain lines and bars in the shared theme, for charts that need nothing more."""

from collections.abc import Mapping, Sequence

from numpy.typing import ArrayLike

from .chart import Chart, numbers
from .theme import LIGHT, PALETTE, SYMBOLS, Look, axis, layout, safe


def line_chart(
    x: ArrayLike, series: Mapping[str, ArrayLike], *, x_title: str, y_title: str, look: Look = LIGHT
) -> Chart:
    """A line for each named series. A series may stop short of `x`."""
    places = numbers(x)
    colours = (look.accent, *PALETTE[1:])
    data = [
        {
            "type": "scatter",
            "mode": "lines+markers" if len(places) <= 60 else "lines",
            "name": safe(name),
            "x": places,
            "y": numbers(values),
            "line": {"color": colours[index % len(colours)], "width": 2},
            "marker": {"size": 6, "symbol": SYMBOLS[index % len(SYMBOLS)]},
            "hovertemplate": f"{safe(name)}<br>{safe(x_title)} %{{x}}: <b>%{{y:,.5~g}}</b><extra></extra>",
        }
        for index, (name, values) in enumerate(series.items())
    ]
    x_axis, y_axis = axis(look, safe(x_title, 60), showgrid=False), axis(look, safe(y_title, 60))
    frame = layout(look, 320, xaxis=x_axis, yaxis=y_axis, showlegend=len(series) > 1)
    return Chart("lines", y_title, "", data, frame)


def bar_chart(
    names: Sequence[object],
    values: ArrayLike,
    *,
    x_title: str,
    y_title: str,
    colours: Sequence[str] | None = None,
    number_format: str = ",.3~g",
    look: Look = LIGHT,
) -> Chart:
    """A bar for each name, with its value above it. `number_format` is in d3's notation."""
    ticks = [safe(name, 22) for name in names]
    trace = {
        "type": "bar",
        "x": list(range(len(names))),
        "y": numbers(values),
        "hovertext": ticks,
        "marker": {"color": list(colours) if colours else look.accent, "cornerradius": 3},
        "texttemplate": f"%{{y:{number_format}}}" if len(names) <= 16 else "",
        "textposition": "outside",
        "textfont": {"color": look.ink},
        "cliponaxis": False,
        "hovertemplate": f"%{{hovertext}}: <b>%{{y:{number_format}}}</b><extra></extra>",
    }
    # Few bars would otherwise swell to fill the whole width.
    spare = max(4 - len(names), 0) / 2
    x_axis = axis(
        look, safe(x_title, 60), tickvals=trace["x"], ticktext=ticks, fixedrange=True, showline=True
    )
    x_axis |= {"range": [-0.6 - spare, len(names) - 0.4 + spare], "showgrid": False}
    y_axis = axis(look, safe(y_title, 60), fixedrange=True, rangemode="tozero")
    if number_format.endswith("%"):
        y_axis["tickformat"] = "~%"
    return Chart("bars", y_title, "", [trace], layout(look, 300, xaxis=x_axis, yaxis=y_axis, bargap=0.35))
