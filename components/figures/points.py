"""Rows as points: which are drawn, and the traces that draw them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.evidence.sampling import stratified_sample
from .chart import numbers
from .theme import Group, Json, Look, safe

MOST_POINTS = 6000
MOST_SVG_POINTS = 2500  # a page has only eight WebGL contexts, so they are kept for what SVG cannot draw fast


@dataclass(frozen=True, eq=False)
class Points:
    """What is known of each row besides its place. `labels` index `groups`."""

    labels: Ints
    groups: Sequence[Group]
    uncertainty: Floats | None = None
    row_numbers: Ints | None = None  # as the user counts them; 1, 2, 3 ... when not given
    ids: Sequence[str] | None = None

    def numbered(self, rows: Ints) -> list[int]:
        return list((rows + 1 if self.row_numbers is None else self.row_numbers[rows]).tolist())


def sample_by_group(labels: Ints, most: int) -> list[Ints]:
    """At most `most` rows, listed by label, with some of every group."""
    rows = stratified_sample(labels, most)
    return [rows[labels[rows] == index] for index in range(labels.max(initial=0) + 1)]


def sample_note(count: int, n: int) -> str:
    return (
        f"Showing a sample of {count:,} of {n:,} rows, with small clusters kept visible." if count < n else ""
    )


def point_traces(
    coordinates: Floats, points: Points, drawn: Sequence[Ints], look: Look, size: float | None = None
) -> list[Json]:
    """A trace a group, in two or three dimensions. Each point's customdata starts with its row number."""
    count = sum(map(len, drawn))
    solid = coordinates.shape[1] == 3
    size = size or float(np.interp(count, [100, 600, MOST_POINTS], [7.5, 5.5, 3.5]))
    traces = []
    for group, rows in zip(points.groups, drawn, strict=False):
        if not len(rows):
            continue
        marker: Json = {"color": group.colour, "symbol": group.symbol, "size": size, "opacity": 0.8}
        marker["line"] = {"color": look.surface, "width": 0.5 if count < 1000 and not solid else 0}
        custom: list[Sequence[float]] = [points.numbered(rows)]
        hover = f"<b>Row %{{customdata[0]}}</b><br>{safe(group.title)}"
        named = {} if points.ids is None else {"text": [safe(points.ids[row]) for row in rows]}
        hover = hover.replace("<br>", " · %{text}<br>", 1) if named else hover
        if points.uncertainty is not None:
            doubt = points.uncertainty[rows]
            marker["size"] = (size * (1 + 2.6 * np.minimum(doubt, 0.5))).round(1).tolist()
            custom.append(doubt.round(3).tolist())
            hover += "<br>Uncertainty %{customdata[1]:.3f}"
        if solid and group.symbol == "triangle-up":
            marker["symbol"] = "circle-open"  # Plotly has no triangle in three dimensions
        traces.append(
            {
                "type": "scatter3d" if solid else "scatter" if count <= MOST_SVG_POINTS else "scattergl",
                "mode": "markers",
                "name": safe(group.title),
                "legendgroup": safe(group.title, 200),
                **{name: numbers(values) for name, values in zip("xyz", coordinates[rows].T, strict=False)},
                "customdata": [list(pair) for pair in zip(*custom, strict=True)],
                "marker": marker,
                **named,
                "hovertemplate": hover + "<extra></extra>",
            }
        )
    return traces


def selected_rows(selection: Json | None) -> list[int]:
    """The row numbers in a click or selection event from any chart of points, in order."""
    customs = (point.get("customdata") for point in (selection or {}).get("points", ()))
    return sorted({int(custom[0]) for custom in customs if custom})
