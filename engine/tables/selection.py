"""What the user chose to fit, and the choice that is made for them at first."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..mixture.redundancy import Redundancy, redundant_columns
from ..wording import counted, named, quoted
from .cells import spread_rows
from .limits import LARGEST_VALUE, MAX_FITTED_COLUMNS
from .roles import GROUPING_NAME, name_words
from .table import Column, Role, Table
from .transforms import Transform

MOSTLY_MISSING = 0.4
MAX_LABEL_LEVELS = 12
_DETAIL_OF = re.compile(r"(.+) (error|err|unc|uncertainty|stderr|time|start)")
_LOG_NAME = re.compile(r"^(?:ln|log)|\b(?:ln|log|log10|log2)$")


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
    ids = [column for column in table.columns if chosen.role_of(column) == "id"]
    ids.sort(key=lambda column: (column.name not in chosen.roles, -len(_sampled_levels(column))))
    return Selection(
        columns=default_columns(table, chosen)[0],
        roles=chosen.roles,
        label_column=_default_label(table, chosen),
        id_column=ids[0].name if ids else None,
    )


def default_columns(table: Table, selection: Selection) -> tuple[tuple[str, ...], tuple[LeftOutColumn, ...]]:
    """The columns to tick under the selection's roles, and why other columns of numbers are passed over."""
    numeric = {column.name: column.values for column in table.columns if column.values is not None}
    roles = {column.name: selection.role_of(column) for column in table.columns if column.name in numeric}
    reasons = {name: "is constant" for name, role in roles.items() if role == "constant"}
    reasons |= {column.name: "is empty" for column in table.columns if not column.present.any()}
    for name, role in roles.items():
        if role == "text" and name not in selection.roles:
            words = int(np.count_nonzero(table.column(name).present & np.isnan(numeric[name])))
            reasons[name] = f"mixes numbers with other text, in {counted(words, 'cell')}"
    measurements = [name for name, role in roles.items() if role == "measurement"]

    n_rows = max(table.n_data_rows, 1)
    gaps = {name: 1 - np.count_nonzero(~np.isnan(numeric[name])) / n_rows for name in measurements}
    # Where every column has many gaps, as in a planned-missing design, none is worse than the rest.
    tolerated = max(MOSTLY_MISSING, min(gaps.values(), default=0.0) + MOSTLY_MISSING / 2)
    by_words = {name_words(name): name for name in measurements}
    for name in measurements:
        if name in selection.roles:
            continue
        detail = _DETAIL_OF.fullmatch(name_words(name))
        if gaps[name] > tolerated:
            reasons[name] = f"is {gaps[name]:.0%} missing"
        elif detail and (measured := by_words.get(detail[1])):
            about = "time" if detail[2] in ("time", "start") else "measurement error"
            reasons[name] = f"gives the {about} of {quoted(measured)}"

    ticked = [name for name in measurements if name not in reasons]
    for name in ticked[MAX_FITTED_COLUMNS:]:
        reasons[name] = f"is past the limit of {MAX_FITTED_COLUMNS} fitted columns"
    ticked = ticked[:MAX_FITTED_COLUMNS]
    for name, logged in _logged_columns({name: numeric[name] for name in ticked}).items():
        if name not in selection.roles:
            reasons[name] = f"is also there as its logarithm, {quoted(logged)}"
            ticked.remove(name)
    if len(ticked) > 1:
        X = np.array([numeric[name] for name in ticked]).T
        X[np.abs(X) > LARGEST_VALUE] = np.nan
        for index, redundancy in redundant_columns(X).items():
            reasons[ticked[index]] = redundancy_reason(redundancy, ticked)
    return (
        tuple(name for name in ticked if name not in reasons),
        tuple(LeftOutColumn(name, reasons[name]) for name in table.names if name in reasons),
    )


def redundancy_reason(redundancy: Redundancy, names: list[str]) -> str:
    sources = named([names[index] for index in redundancy.sources])
    if redundancy.kind == "constant":
        return "is constant"
    if len(redundancy.sources) == 1:
        return f"is a copy of {sources}, perhaps rescaled"
    return f"can be computed from {sources}"


def _logged_columns(numeric: dict[str, Floats]) -> dict[str, str]:
    """A column beside its own logarithm lies on a curve, which a mixture would cut into pieces."""
    logged = {}
    for log_name in [name for name in numeric if _LOG_NAME.search(name_words(name))][:20]:
        rows = spread_rows(len(numeric[log_name]), 200)
        for name, values in numeric.items():
            x, y = values[rows], numeric[log_name][rows]
            usable = (x > 0) & np.isfinite(x) & np.isfinite(y)
            x, y = x[usable], y[usable]
            varied = name != log_name and min(len(set(x)), len(set(y))) >= 10 and x.max() > 2 * x.min()
            if varied and max(np.corrcoef(log(x), y)[0, 1] for log in (np.log, np.log1p)) > 0.9999:
                logged[name] = log_name
    return logged


def _sampled_levels(column: Column) -> Counter[str]:
    rows = spread_rows(len(column.present), 2000)
    return Counter(column.texts(rows[column.present[rows]]))


def _default_label(table: Table, selection: Selection) -> str | None:
    ranked = []
    for position, column in enumerate(table.columns):
        role = selection.role_of(column)
        if role in ("label", "code") and column.missing <= MOSTLY_MISSING * table.n_data_rows:
            levels = _sampled_levels(column)
            names_a_class = bool(GROUPING_NAME.search(name_words(column.name)))
            balanced = names_a_class or max(levels.values(), default=0) < 0.9 * levels.total()
            if (2 <= len(levels) <= MAX_LABEL_LEVELS and balanced) or column.name in selection.roles:
                rank = (column.name not in selection.roles, not names_a_class, role != "label", position)
                ranked.append((rank, column.name))
    return min(ranked)[1] if ranked else None
