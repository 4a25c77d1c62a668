"""What a figure function returns.

Figures are plain dictionaries in Plotly's schema. `plotly.graph_objects` would validate each one and attach
a template on every redraw; here the tests validate them instead.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .tables.sheet import Sheet
from .theme import Json


@dataclass(frozen=True, eq=False)
class Chart:
    """A Plotly figure with the plain words that go beside it."""

    name: str  # also the name of a download
    title: str
    reading: str  # how to read it, in a line
    data: list[Json]
    layout: Json
    note: str = ""  # what was sampled, binned or left out
    sheet: Sheet | None = None  # for a table drawn as a chart, its numbers to download

    @property
    def figure(self) -> Json:
        return {"data": self.data, "layout": self.layout}

    @property
    def config(self) -> Json:
        """Plotly's settings, without the button that would upload the figure."""
        hidden = ["zoomIn2d", "zoomOut2d", "autoScale2d", "resetCameraLastSave3d", "orbitRotation"]
        selectable = self.layout.get("dragmode") == "lasso"
        return {
            "showSendToCloud": False,
            "displaylogo": False,
            "responsive": True,
            "showTips": False,
            "modeBarButtonsToRemove": hidden if selectable else [*hidden, "select2d", "lasso2d"],
            "toImageButtonOptions": {"format": "png", "filename": self.name, "scale": 3},
        }


def numbers(values: ArrayLike) -> Any:
    """Nested lists for JSON, to a millionth of the values' range, with None for what is not finite."""
    array = np.asarray(values, dtype=float)
    finite = np.isfinite(array)
    spread = float(np.ptp(array[finite])) if finite.any() else 0.0
    if spread > 0:
        array = array.round(6 - math.floor(math.log10(spread)))
    if finite.all():
        return array.tolist()
    cells = array.astype(object)
    cells[~finite] = None
    return cells.tolist()


def sentences(*parts: str) -> str:
    return " ".join(part for part in parts if part)
