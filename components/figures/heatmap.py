"""A matrix as shaded cells: a small one with its numbers written in, or a row-by-row one in blocks."""

import base64
from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Floats, Ints
from .chart import Chart, numbers
from .tables.sheet import Field, Sheet
from .theme import LIGHT, Group, Json, Look, axis, layout, safe

MOST_TICKS = 26
MOST_WRITTEN = 14  # rows or columns, beyond which the numbers would not fit their cells


def matrix_chart(
    values: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    row_title: str = "",
    column_title: str = "",
    shades: Floats | None = None,
    number_format: str = ".2f",
    look: Look = LIGHT,
) -> Chart:
    """`shades` run from 0 to 1 and default to the values themselves."""
    down, across = ([safe(name, 30) for name in names] for names in (rows, columns))
    trace: Json = {
        "type": "heatmap",
        "z": numbers(values if shades is None else shades),
        "text": [
            [format(value, number_format) if np.isfinite(value) else "" for value in row] for row in values
        ],
        "customdata": [[f"{row} / {column}" for column in across] for row in down],
        "hovertemplate": "%{customdata}<br><b>%{text}</b><extra></extra>",
        "hoverongaps": False,
        "xgap": 2,
        "ygap": 2,
        **_shading(look, 1),
    }
    if max(values.shape) <= MOST_WRITTEN:
        trace |= {"texttemplate": "%{text}", "showscale": False}
    frame = layout(
        look,
        int(np.clip(90 + 36 * len(rows), 180, 640)),
        xaxis=_named(look, column_title, range(len(across)), across)
        | {"side": "top", "fixedrange": True, "autotickangles": [0, -35, -90]},
        yaxis=_named(look, row_title, range(len(down)), down) | {"autorange": "reversed", "fixedrange": True},
        margin={"l": 56, "r": 16, "t": 56, "b": 12},
    )
    fields = [
        Field(f"column_{j}", name, values[:, j].tolist(), number_format) for j, name in enumerate(columns)
    ]
    sheet = Sheet("matrix", "Matrix", "", [Field("row", row_title or "Row", list(rows)), *fields])
    reading = "The stronger a cell's colour, the larger its value."
    return Chart("matrix", "Matrix", reading, [trace], frame, sheet=sheet)


def coclustering_heatmap(
    shares: Floats, labels: Ints, groups: Sequence[Group], row_names: Sequence[str], look: Look = LIGHT
) -> Chart:
    """`shares` is (m, m) with its rows already ordered by `labels`; `row_names` must be distinct."""
    # Whole percentages, a byte each, keep a million cells near 1.3 MB.
    cells = np.rint(100 * shares).astype(np.uint8)
    names = [safe(name) for name in row_names]
    trace = {
        "type": "heatmap",
        "z": {
            "dtype": "u1",
            "bdata": base64.b64encode(cells.tobytes()).decode(),
            "shape": f"{len(cells)},{len(cells)}",
        },
        "x": names,
        "y": names,
        "hovertemplate": "%{y} and %{x}<br>together in <b>%{z}%</b> of refits<extra></extra>",
        **_shading(look, 100),
    }
    trace["colorbar"] |= {"ticksuffix": "%", "orientation": "h", "y": 1.01, "yanchor": "bottom", "len": 0.5}
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    blocks = list(zip(starts - 0.5, [*(starts[1:] - 0.5), len(labels) - 0.5], labels[starts], strict=True))
    ticks: dict[float, Group] = {}
    for start, end, index in blocks:
        middle = float(start + end) / 2
        if middle - max(ticks, default=-np.inf) > len(labels) / MOST_TICKS:
            ticks[middle] = groups[index]
    square = {"type": "category", "constrain": "domain", "ticklabelstandoff": 10}
    frame = layout(
        look,
        540,
        xaxis=_named(look, "", list(ticks), [safe(group.tag, 8) for group in ticks.values()]) | square,
        yaxis=_named(look, "", list(ticks), [safe(group.title, 20) for group in ticks.values()]) | square,
        shapes=[bar for start, end, index in blocks for bar in _edge_bars(start, end, groups[index])],
        margin={"l": 56, "r": 16, "t": 24, "b": 40},
    )
    frame["xaxis"]["tickangle"] = 0
    frame["yaxis"] |= {"autorange": "reversed", "scaleanchor": "x", "constraintoward": "top"}
    reading = (
        "Each cell is the share of refits that put two rows together. Solid blocks on the diagonal are "
        "clusters that persist; colour between blocks shows rows that change partners."
    )
    return Chart("co-clustering", "Co-clustering", reading, [trace], frame)


def _edge_bars(start: float, end: float, group: Group) -> list[Json]:
    """A strip in the cluster's colour along the left and the bottom of its block."""
    bar = {"type": "rect", "fillcolor": group.colour, "line": {"width": 0}}
    return [
        bar
        | {f"{along}0": float(start), f"{along}1": float(end), f"{out}ref": f"{out} domain"}
        | {f"{out}0": -0.018, f"{out}1": -0.005}
        for along, out in ("xy", "yx")
    ]


def _shading(look: Look, top: float) -> Json:
    bar = {"thickness": 10, "len": 0.6, "outlinewidth": 0}
    return {"colorscale": look.scale, "zmin": 0, "zmax": top, "colorbar": bar}


def _named(look: Look, title: str, places: Sequence[float], names: Sequence[str]) -> Json:
    font = {"color": look.ink, "size": 12 if len(names) <= 30 else 9}
    ticks = {"tickvals": list(places), "ticktext": list(names), "ticks": "", "tickfont": font}
    return axis(look, safe(title, 60), showgrid=False, **ticks)
