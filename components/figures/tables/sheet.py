"""What a table function returns. All of its text is plain, and is escaped by whoever shows it."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True, eq=False)
class Field:
    """A column. `key` never holds a user's text, so it is safe as a grid's field."""

    key: str
    title: str
    values: Sequence[Any]  # text, numbers or None
    number_format: str = ""  # reads the same to Python and to d3; empty for text
    help: str = ""
    colours: Sequence[str] = ()  # for a column of clusters, each row's swatch

    def text(self, row: int) -> str:
        value = _plain(self.values[row])
        if value is None:
            return ""
        if not self.number_format:
            return str(value)
        style = self.number_format
        if style.endswith("g"):
            # Python would drop trailing zeros, and write an income with an exponent.
            style = ",.0f" if 999.5 <= abs(value) < 1e12 else f"#{style}"
        return format(value, style if style.endswith("d") else f"z{style}").replace("-", "−")


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str  # also the name of a download
    title: str
    reading: str  # how to read it, in a line
    columns: Sequence[Field]
    note: str = ""
    marked: int | None = None  # the row to stand out

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Row by row for a grid, with None where there is no number."""
        return [{field.key: _plain(field.values[row]) for field in self.columns} for row in range(len(self))]

    def only(self, *keys: str) -> "Sheet":
        """The same table with fewer columns, in this order. Keys that it lacks are passed over."""
        fields = {field.key: field for field in self.columns}
        return replace(self, columns=[fields[key] for key in keys if key in fields])

    def csv(self) -> bytes:
        """At full precision, and with no cell that a spreadsheet would run as a formula."""
        from ....engine.tables.export import write_csv
        from ....engine.tables.layout import unique_names

        titles = unique_names([field.title for field in self.columns])
        values = ([_plain(value) for value in field.values] for field in self.columns)
        file = io.BytesIO()
        write_csv(dict(zip(titles, values, strict=True)), file)
        return file.getvalue()


def _plain(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
