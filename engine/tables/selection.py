"""What the user chose to fit, and the choice that is made for them at first."""

import re
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..mixture.redundancy import Redundancy, redundant_columns
from ..wording import named
from .cells import spread_rows
from .limits import MAX_FITTED_COLUMNS
from .roles import GROUPING_NAME, name_words
from .table import Column, Role, Table
from .transforms import Transform

MOSTLY_MISSING = 0.4
MAX_LABEL_LEVELS = 12
_ERROR_OF = re.compile(r"(.+) (?:error|err|unc|uncertainty|stderr)|(?:e|err|error) (.+)")


@dataclass(frozen=True)
class Selection:
    columns: tuple[str, ...]
    transforms: dict[str, Transform] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)  # only those that the user changed
    missing: Literal["keep", "drop"] = "keep"
    label_column: str | None = None
    id_column: str | None = None
    cofactors: dict[str, float] = field(default_factory=dict)  # for arcsinh; the default follows the data

    def role_of(self, column: Column) -> Role:
        return self.roles.get(column.name, column.role)


@dataclass(frozen=True)
class LeftOutColumn:
    name: str
    reason: str  # completes "left out because it ..."


def default_selection(table: Table, roles: dict[str, Role] | None = None) -> Selection:
    """The usable measurements, with a label and an id column if there are any. It may tick nothing."""
    chosen = Selection((), roles=dict(roles or {}))
    ids = [column.name for column in table.columns if chosen.role_of(column) == "id"]
    return Selection(
        columns=default_columns(table, chosen)[0],
        roles=chosen.roles,
        label_column=_default_label(table, chosen),
        id_column=ids[0] if ids else None,
    )


def default_columns(table: Table, selection: Selection) -> tuple[tuple[str, ...], tuple[LeftOutColumn, ...]]:
    """The columns to tick under the selection's roles, and why other columns of numbers are passed over."""
    numeric = {column.name: column.values for column in table.columns if column.values is not None}
    roles = {column.name: selection.role_of(column) for column in table.columns if column.name in numeric}
    reasons = {name: "is constant" for name, role in roles.items() if role == "constant"}
    measurements = [name for name, role in roles.items() if role == "measurement"]

    n_rows = max(table.n_data_rows, 1)
    gaps = {name: 1 - np.count_nonzero(~np.isnan(numeric[name])) / n_rows for name in measurements}
    # Where every column has many gaps, as in a planned-missing design, none is worse than the rest.
    tolerated = max(MOSTLY_MISSING, min(gaps.values(), default=0.0) + MOSTLY_MISSING / 2)
    by_words = {name_words(name): name for name in measurements}
    for name in measurements:
        if name in selection.roles:
            continue
        error_of = _ERROR_OF.fullmatch(name_words(name))
        if gaps[name] > tolerated:
            reasons[name] = f"is {gaps[name]:.0%} missing"
        elif error_of and (measured := by_words.get(error_of[1] or error_of[2])):
            reasons[name] = f"is the measurement error of {named([measured])}"

    ticked = [name for name in measurements if name not in reasons]
    for name in ticked[MAX_FITTED_COLUMNS:]:
        reasons[name] = f"is past the limit of {MAX_FITTED_COLUMNS} fitted columns"
    ticked = ticked[:MAX_FITTED_COLUMNS]
    if len(ticked) > 1:
        X = np.array([numeric[name] for name in ticked]).T
        X[np.isinf(X)] = np.nan
        for index, redundancy in redundant_columns(X).items():
            reasons[ticked[index]] = redundancy_reason(redundancy, ticked)
    return (
        tuple(name for name in ticked if name not in reasons),
        tuple(LeftOutColumn(name, reasons[name]) for name in numeric if name in reasons),
    )


def redundancy_reason(redundancy: Redundancy, names: list[str]) -> str:
    sources = named([names[index] for index in redundancy.sources])
    if redundancy.kind == "constant":
        return "is constant"
    if len(redundancy.sources) == 1:
        return f"is a copy of {sources}, perhaps rescaled"
    return f"can be computed from {sources}"


def _default_label(table: Table, selection: Selection) -> str | None:
    rows = spread_rows(table.n_rows, 2000)
    ranked = []
    for position, column in enumerate(table.columns):
        role = selection.role_of(column)
        if role in ("label", "code") and column.missing <= MOSTLY_MISSING * table.n_data_rows:
            levels = len(set(column.texts(rows[column.present[rows]])))
            if 2 <= levels <= MAX_LABEL_LEVELS or column.name in selection.roles:
                names_a_class = GROUPING_NAME.search(name_words(column.name))
                rank = (column.name not in selection.roles, not names_a_class, role != "label", position)
                ranked.append((rank, column.name))
    return min(ranked)[1] if ranked else None
