"""From the text of options to the engine's values."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ...engine.errors import InputError
from ...engine.mixture.settings import MAX_K
from ...engine.tables import TRANSFORMS, Selection, Table, Transform, default_selection


def items(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(",") if item.strip())


def k_values(text: str) -> tuple[int, ...]:
    values: list[int] = []
    for item in items(text):
        span = re.fullmatch(r"(\d{1,9})(?:\s*[-:–]\s*(\d{1,9}))?", item)
        if not span or int(span[1]) > int(span[2] or span[1]):
            raise InputError(f"{item!r} is not a K or a rising range. Write it like 1-9, 3 or 2,4,6.")
        # One past the limit is enough for the settings to refuse it.
        values += range(min(int(span[1]), MAX_K + 1), min(int(span[2] or span[1]), MAX_K + 1) + 1)
    return tuple(values)


def _transform(text: str) -> tuple[str, Transform]:
    column, _, kind = text.rpartition("=")
    for known in TRANSFORMS:
        if column and kind.strip().lower().replace("ize", "ise") == known:
            return column, known
    raise InputError(f"{text!r} is not a transform. Write COLUMN=log, COLUMN=arcsinh or COLUMN=standardise.")


def selection(
    table: Table,
    listed: str | None,
    repeated: Sequence[str],
    transforms: Sequence[str],
    label: str | None,
    missing: Literal["keep", "drop"],
) -> Selection:
    default = default_selection(table)
    columns = default.columns if listed is None and not repeated else (*items(listed or ""), *repeated)
    if label is not None:
        table.column(label)
        columns = columns if listed or repeated else tuple(name for name in columns if name != label)
    kinds = dict(map(_transform, transforms))
    for name in kinds.keys() - set(columns):
        raise InputError(
            f"{name!r} has a transform but is not among the columns fitted. Add it to --columns."
        )
    known = label or (None if default.label_column in columns else default.label_column)
    return replace(default, columns=columns, transforms=kinds, label_column=known, missing=missing)
