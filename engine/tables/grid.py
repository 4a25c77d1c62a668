"""What every format is read into: a rectangle of text, in which the table has still to be found."""

from dataclasses import dataclass, field
from mmap import mmap
from typing import TypeAlias

from ..arrays import Ints
from .cells import Cells
from .table import ReadOptions

# A file's bytes. A large file is mapped: copying it would take a fifth of the time to read it.
Content: TypeAlias = bytes | mmap


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Cells]
    options: ReadOptions  # with the sheet, separator and encoding that were used
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    # The columns in which the file stores fractions as numbers, so that their point is a decimal point.
    stored: frozenset[int] = frozenset()
    # Delimited text only: how many cells each line had, and how many it should have.
    line_widths: Ints | None = None
    usual_width: int = 0
    # Formats that name their columns, and may describe them and label their values.
    names: list[str] | None = None
    descriptions: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0
