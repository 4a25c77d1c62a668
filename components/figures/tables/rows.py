"""Lists of single rows. None of them is for a summary-only share."""

from collections.abc import Sequence

import numpy as np

from ....engine.analysis.view import View
from ....engine.arrays import Ints
from ....engine.wording import counted
from ..coclustering import row_stability_of
from ..plotted import clusters_of
from .clusters import cluster_field
from .sheet import Field, Sheet

MOST_ROWS = 100
MOST_SELECTED = 1000
MOST_VALUE_COLUMNS = 12


def least_certain_sheet(view: View, most: int = MOST_ROWS) -> Sheet:
    rows = view.rows.least_certain(most)
    reading = "The rows that lie most evenly between clusters, least certain first."
    return Sheet(
        "least-certain-rows", "Least certain rows", reading, _fields(view, rows), _cut(rows, view.analysis.n)
    )


def outlying_sheet(view: View, most: int = MOST_ROWS) -> Sheet:
    rows = view.rows.outliers.rows
    reading = "Rows far from every cluster, farthest first. A posterior near 1 does not mean that a row fits."
    return Sheet(
        "outlying-rows", "Outlying rows", reading, _fields(view, rows[:most]), _cut(rows[:most], len(rows))
    )


def unstable_sheet(view: View, most: int = MOST_ROWS) -> Sheet:
    rows = row_stability_of(view).least_stable(most)
    reading = "The rows that change partners most often between refits, least stable first."
    return Sheet(
        "unstable-rows", "Least stable rows", reading, _fields(view, rows), _cut(rows, view.analysis.n)
    )


def selected_sheet(view: View, row_numbers: Sequence[int], most: int = MOST_SELECTED) -> Sheet:
    """`row_numbers` come from `points.selected_rows`. Those that were not fitted are passed over."""
    rows = np.flatnonzero(np.isin(view.analysis.matrix.rows + 1, row_numbers))
    reading = f"{counted(len(rows), 'row')} selected in the plot."
    return Sheet(
        "selected-rows", "Selected rows", reading, _fields(view, rows[:most]), _cut(rows[:most], len(rows))
    )


def _cut(rows: Ints, total: int) -> str:
    return f"Listing {len(rows):,} of {total:,} rows." if len(rows) < total else ""


def _fields(view: View, rows: Ints) -> list[Field]:
    analysis, listing = view.analysis, view.rows.listing(rows)
    titles = dict(zip(view.names, (group.title for group in clusters_of(view)), strict=True))
    for key in listing.keys() & {"runner_up", "also_joins"}:
        listing[key] = [titles.get(name, "") for name in listing[key]]
    described = (
        ("row", "Row", "d", "Its place in the table, counted from 1"),
        ("id", analysis.selection.id_column or "Id", "", ""),
        ("cluster", "", "", ""),
        ("posterior", "Posterior", ".3f", "The probability of its own cluster"),
        ("uncertainty", "Uncertainty", ".3f", "1 minus the posterior"),
        ("runner_up", "Next likeliest", "", ""),
        ("distance", "Distance", ",.2f", "Mahalanobis distance from its cluster's mean"),
        ("stability", "Stability", ".2f", "The share of its cluster that it stays with under resampling"),
        ("also_joins", "Also joins", "", "The other cluster that it joined most often"),
    )
    fields = [
        cluster_field(view, view.rows.assignments.labels[rows])
        if key == "cluster"
        else Field(key, title, listing[key], style, help)
        for key, title, style, help in described
        if key in listing
    ]
    label = [analysis.selection.label_column] if analysis.selection.label_column else []
    for index, name in enumerate(dict.fromkeys([*label, *analysis.matrix.columns[:MOST_VALUE_COLUMNS]])):
        fields.append(
            Field(f"cell_{index}", name, analysis.table.column(name).texts(analysis.matrix.rows[rows]))
        )
    return fields
