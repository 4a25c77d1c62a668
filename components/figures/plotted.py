"""From a candidate's view to what the charts of rows share: its clusters, and the rows to draw."""

from dataclasses import dataclass

import numpy as np

from ...engine.analysis.view import FEWEST_SHARED_ROWS, View
from ...engine.arrays import Ints
from .chart import sentences
from .points import Points, sample_note
from .theme import GREY, Group, Look, cluster_groups, label_groups

MOST_LABELS = 12


@dataclass(frozen=True, eq=False)
class Plotted:
    """`rows` index the matrix, and there are none in a summary-only share."""

    rows: Ints
    points: Points
    note: str


def clusters_of(view: View) -> tuple[Group, ...]:
    """One group for each class: the components, then the noise if there is any."""
    k = view.candidate.k
    return cluster_groups(k, view.names[:k], noise=len(view.names) > k)


def plotted_rows(view: View, look: Look, most: int, uncertainty: bool = False) -> Plotted:
    if view.analysis.summary_only:
        none = np.zeros(0, dtype=np.int64)
        withheld = f"Clusters of fewer than {FEWEST_SHARED_ROWS} rows are left out." if view.withheld else ""
        return Plotted(
            none, Points(none, clusters_of(view)), sentences("Summary only: no rows are drawn.", withheld)
        )
    rows = view.rows.sample(most)
    return Plotted(rows, points_of(view, rows, look, uncertainty), sample_note(len(rows), view.analysis.n))


def points_of(view: View, rows: Ints, look: Look, uncertainty: bool = False) -> Points:
    labels, groups = colouring(view, look)
    return Points(
        labels[rows],
        groups,
        view.rows.assignments.uncertainty[rows] if uncertainty and len(view.names) > 1 else None,
        view.rows.numbers(rows),
        view.rows.ids(rows) if view.analysis.selection.id_column and len(rows) <= 10_000 else None,
    )


def colouring(view: View, look: Look) -> tuple[Ints, tuple[Group, ...]]:
    """Every row's group: its cluster or, if the viewer asks, its known label. Rare labels share a grey."""
    known = view.rows.known_labels(np.arange(view.analysis.n)) if look.by_label else None
    if known is None:
        return view.rows.assignments.labels, clusters_of(view)
    codes, names = known
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    commonest = np.argsort(-counts, kind="stable")[:MOST_LABELS]
    shown = np.sort(commonest[counts[commonest] > 0])
    places = np.full(len(names) + 1, len(shown))  # the last entry serves the code -1
    places[shown] = np.arange(len(shown))
    rest = "Other or no label" if np.count_nonzero(counts) > len(shown) else "No label"
    return places[codes], (*label_groups([names[index] for index in shown]), Group(rest, GREY, "x", "?"))
