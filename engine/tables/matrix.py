"""From a table and a selection to the array that is fitted, with an account of all that was left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..mixture.redundancy import redundant_columns
from ..wording import counted, named, quoted, row_numbers
from .findings import stray_cells, tie_findings, untransformable
from .limits import LARGEST_VALUE, MAX_FITTED_COLUMNS
from .selection import LeftOutColumn, Selection, default_columns, redundancy_reason
from .table import Column, LeftOutRows, Table, name_key
from .transforms import TRANSFORMS, FittedTransform, fit_transform


@dataclass(frozen=True, eq=False)
class Matrix:
    X: Floats  # (n, p), transformed; NaN is a missing cell, and every row holds a value
    columns: tuple[str, ...]
    rows: Ints  # (n,) indexes into the table
    transforms: tuple[FittedTransform, ...]  # one for each column
    left_out_rows: tuple[LeftOutRows, ...] = ()
    left_out_columns: tuple[LeftOutColumn, ...] = ()
    notes: tuple[str, ...] = ()  # sentences for the user: all that was left out, gaps and ties

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns' names with their transforms, for axes."""
        return tuple(transform.label for transform in self.transforms)


def build_matrix(table: Table, selection: Selection) -> Matrix:
    """The selected columns, transformed, without redundant columns and unusable rows."""
    columns = _selected_columns(table, selection)
    transforms = _fit_transforms(table, columns, selection)
    X, notes = _transformed(columns, transforms)
    names = [column.name for column in columns]
    default, passed_over = default_columns(table, selection)
    left_out = list(passed_over) if set(default) == set(names) else []

    # A redundant column's gaps must not cost rows, and dropping rows can make more columns redundant.
    while True:
        usable = _usable_rows(X, selection.missing)
        _check_enough_rows(table, int(_usable_rows(X, "keep").sum()), selection)
        if not (redundant := redundant_columns(X)):
            _check_enough_rows(table, int(usable.sum()), selection)
            if selection.missing == "drop" and not usable.all():
                redundant = redundant_columns(X[usable])
        if not redundant:
            break
        if len(redundant) == len(names):
            raise InputError(
                f"Nothing varies in {named(names)}, so there is nothing to cluster. Choose other columns."
            )
        left_out += [LeftOutColumn(names[j], redundancy_reason(why, names)) for j, why in redundant.items()]
        kept = [j for j in range(len(names)) if j not in redundant]
        X, names, transforms = X[:, kept], [names[j] for j in kept], [transforms[j] for j in kept]

    left_out_rows = _left_out_rows(table, X, usable)
    X = np.ascontiguousarray(X if usable.all() else X[usable])
    notes = [*_column_notes(left_out), *notes, *_row_notes(X, left_out_rows)]
    notes += [finding.message for finding in tie_findings(X, transforms)]
    return Matrix(
        X=X,
        columns=tuple(names),
        rows=np.flatnonzero(usable),
        transforms=tuple(transforms),
        left_out_rows=left_out_rows,
        left_out_columns=tuple(left_out),
        notes=tuple(notes),
    )


def matrix_for_scoring(table: Table, transforms: Sequence[FittedTransform], missing: str = "keep") -> Matrix:
    """A new table's rows in the columns and units of a fitted matrix, given that matrix's `transforms`."""
    known = {name_key(name) for name in table.names}
    absent = [transform.column for transform in transforms if name_key(transform.column) not in known]
    if absent:
        raise InputError(
            f"{quoted(table.name)} lacks {counted(len(absent), 'column')} that the analysis was fitted on: "
            f"{named(absent, 20)}. Its columns are {named(table.names, 12)}. Add or rename columns to match."
        )
    X, notes = _transformed([table.column(transform.column) for transform in transforms], transforms)
    usable = _usable_rows(X, missing)
    if not usable.any():
        raise InputError(
            f"No row of {quoted(table.name)} has usable values in {named([t.column for t in transforms])}. "
            "Check that this is the right file."
        )
    left_out_rows = _left_out_rows(table, X, usable)
    X = X if usable.all() else X[usable]
    return Matrix(
        X=X,
        columns=tuple(transform.column for transform in transforms),
        rows=np.flatnonzero(usable),
        transforms=tuple(transforms),
        left_out_rows=left_out_rows,
        notes=(*notes, *_row_notes(X, left_out_rows)),
    )


def _selected_columns(table: Table, selection: Selection) -> list[Column]:
    _check_enough_rows(table, table.n_data_rows, selection)
    for name in (selection.label_column, selection.id_column):
        if name is not None:
            table.column(name)
    if selection.missing not in ("keep", "drop"):
        raise InputError(f"Missing values can be “keep” or “drop”, not {quoted(selection.missing)}.")
    columns = list(dict.fromkeys(table.column(name) for name in selection.columns))
    if len(columns) > MAX_FITTED_COLUMNS:
        raise InputError(
            f"{len(columns):,} columns are chosen; the limit is {MAX_FITTED_COLUMNS} fitted columns. "
            "Choose fewer."
        )
    if columns:
        return columns
    numeric = [column for column in table.columns if column.values is not None]
    if not numeric:
        raise InputError(
            f"{quoted(table.name)} has no numeric column: it holds {named(table.names)}. A mixture needs "
            "measurements. If the file has some, check the separator, decimal mark and header row."
        )
    if all(column.role == "constant" for column in numeric):
        raise InputError(
            f"Nothing varies in {named([column.name for column in numeric])}, so there is nothing to "
            "cluster. Use a file with measurements that differ between rows."
        )
    roles = "; ".join(f"{quoted(column.name)} ({selection.role_of(column)})" for column in numeric[:8])
    raise InputError(f"No measurement is chosen. Choose at least one of the numeric columns: {roles}.")


def _fit_transforms(table: Table, columns: list[Column], selection: Selection) -> list[FittedTransform]:
    kinds = {table.column(name).name: kind for name, kind in selection.transforms.items()}
    cofactors = {table.column(name).name: cofactor for name, cofactor in selection.cofactors.items()}
    for kind in kinds.values():
        if kind not in TRANSFORMS:
            raise InputError(f"There is no transform {quoted(kind)}. Choose from {', '.join(TRANSFORMS)}.")
    if not all(0 < cofactor < np.inf for cofactor in cofactors.values()):
        raise InputError("An arcsinh cofactor must be a number above zero, such as 5 or 150.")
    values = [_numbers(column) for column in columns]
    rows = np.ones(table.n_rows, bool)
    if selection.missing == "drop":
        for numbers in values:
            rows &= ~np.isnan(numbers)
    return [
        fit_transform(column.name, kinds.get(column.name, "none"), numbers[rows], cofactors.get(column.name))
        for column, numbers in zip(columns, values, strict=True)
    ]


def _numbers(column: Column) -> Floats:
    if column.values is None:
        rows = np.flatnonzero(column.present)[:1]
        if not len(rows):
            return np.full(len(column.present), np.nan)
        raise InputError(
            f"{quoted(column.name)} is not numeric: {row_numbers(rows)} holds "
            f"{quoted(column.texts(rows)[0])}. Only columns of numbers can be fitted; leave it out, "
            "or check the decimal mark."
        )
    if len(rows := np.flatnonzero(np.isinf(column.values))):
        raise InputError(
            f"{quoted(column.name)} has {counted(len(rows), 'infinite value')} ({row_numbers(rows)}). "
            f"Correct the file, add {quoted(column.texts(rows[:1])[0])} to the missing codes, "
            "or leave the column out."
        )
    return column.values


def _transformed(columns: list[Column], transforms: Sequence[FittedTransform]) -> tuple[Floats, list[str]]:
    X = np.empty((len(columns[0].present), len(columns)))
    notes = []
    for j, (column, transform) in enumerate(zip(columns, transforms, strict=True)):
        X[:, j] = values = transform.apply(_numbers(column))
        if len(rows := np.flatnonzero(np.abs(values) > LARGEST_VALUE)):
            raise InputError(
                f"{quoted(column.name)} holds {quoted(column.texts(rows[:1])[0])} ({row_numbers(rows)}), too "
                "large to compute with. Add it to the missing codes, or take the column's log."
            )
        found = (stray_cells(column), untransformable(column, transform.kind))
        notes += [finding.message for finding in found if finding]
    return X, notes


def _usable_rows(X: Floats, missing: str) -> Bools:
    gaps = np.isnan(X)
    return np.asarray(~(gaps.any(axis=1) if missing == "drop" else gaps.all(axis=1)))


def _check_enough_rows(table: Table, count: int, selection: Selection) -> None:
    if count >= 2:
        return
    if count == table.n_data_rows:
        cause, remedy = "of data", "Use a file with a row for each case."
    elif selection.missing == "drop":
        cause, remedy = "without missing cells", "Keep incomplete rows, or choose fuller columns."
    else:
        cause, remedy = "with a usable value in the chosen columns", "Choose other columns or transforms."
    rows = "only one row" if count else "no rows"
    raise InputError(f"{quoted(table.name)} has {rows} {cause}, and clustering needs several. {remedy}")


def _left_out_rows(table: Table, X: Floats, usable: Bools) -> tuple[LeftOutRows, ...]:
    unexplained = ~usable
    for group in table.set_aside:
        unexplained[group.rows] = False
    rows = np.flatnonzero(unexplained)
    empty = np.isnan(X[rows]).all(axis=1)
    groups = (
        *table.set_aside,
        LeftOutRows("no usable value in the fitted columns", rows[empty]),
        LeftOutRows("a missing cell, and incomplete rows are dropped", rows[~empty]),
    )
    return tuple(group for group in groups if len(group.rows))


def _column_notes(left_out: list[LeftOutColumn]) -> list[str]:
    if len(left_out) <= 3:
        return [f"{quoted(column.name)} is left out because it {column.reason}." for column in left_out]
    shown = "; ".join(f"{quoted(column.name)} {column.reason}" for column in left_out[:20])
    return [f"{len(left_out):,} columns are left out: {shown}{'; …' if len(left_out) > 20 else '.'}"]


def _row_notes(X: Floats, left_out: tuple[LeftOutRows, ...]) -> list[str]:
    notes = [
        f"{counted(len(group.rows), 'row')} left out ({row_numbers(group.rows)}): {group.reason}."
        for group in left_out
    ]
    if partial := int(np.isnan(X).any(axis=1).sum()):
        notes.append(f"{counted(partial, 'row')} with missing cells kept, using the values that are there.")
    return notes
