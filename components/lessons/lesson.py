"""What a lesson declares. `layout.py` turns it into a page and `redraw.py` keeps that page live."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..figures.chart import Chart
from ..figures.theme import Look
from .controls import Control, Slider
from .live import LiveFits


@dataclass(frozen=True)
class Stage:
    """What a drawing needs besides the controls' values."""

    look: Look
    fits: LiveFits


@dataclass(frozen=True, eq=False)
class Scene:
    """One state of a part."""

    charts: Sequence[Chart]  # one for each of the part's plots
    stats: Mapping[str, str]  # headline numbers
    says: str  # what those numbers mean; screen readers announce it
    detail: Any = None  # a table or a worked formula, under the charts
    cells: Mapping[str, str] = field(default_factory=dict)  # live text within the part's sheet


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    reading: str
    drags: tuple[Slider, Slider] | None = None  # the sliders that follow the pointer's x and y


@dataclass(frozen=True)
class Sheet:
    """A table of controls and live cells. Each entry of a row names one or the other."""

    label: str
    header: Sequence[str]
    rows: Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Player:
    """Play, pause and step buttons for one slider."""

    slider: Slider
    milliseconds: int


@dataclass(frozen=True)
class Part:
    """Some controls and what they draw: `draw(stage, **values)`."""

    name: str
    title: str
    prompt: str  # what to try
    controls: Sequence[Control]
    plots: Sequence[Plot]
    draw: Callable[..., Scene]
    player: Player | None = None
    sheet: Sheet | None = None

    def id(self, piece: str) -> str:
        return f"{self.name}-{piece}"

    @property
    def in_sheet(self) -> list[str]:
        return [name for row in self.sheet.rows.values() for name in row] if self.sheet else []

    @property
    def cells(self) -> list[str]:
        controls = {control.name for control in self.controls}
        return [name for name in self.in_sheet if name not in controls]


@dataclass(frozen=True)
class Answer:
    text: str
    why: str
    right: bool = False


@dataclass(frozen=True)
class Question:
    text: str
    answers: Sequence[Answer]


@dataclass(frozen=True)
class Lesson:
    """Its text may hold LaTeX between dollar signs. Control names are unique within a lesson."""

    name: str
    title: str
    idea: str  # in one line
    text: Sequence[str]  # paragraphs
    formulas: Mapping[str, str]  # caption -> LaTeX
    parts: Sequence[Part]
    questions: Sequence[Question]
