"""How alike are two partitions of the same rows?"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints

MAX_LABELS_SHOWN = 30


@dataclass(frozen=True, eq=False)
class LabelTable:
    """Summary: a known label against the clusters."""

    labels: tuple[str, ...]
    counts: Ints  # (labels, classes)
    adjusted_rand: float  # over the rows that have a label, before any labels are pooled
    unlabelled: int
    pooled: int  # how many rare labels share the last line of the table


def cross_table(first: Ints, second: Ints, shape: tuple[int, int]) -> Ints:
    return np.bincount(first * shape[1] + second, minlength=shape[0] * shape[1]).reshape(shape)


def adjusted_rand(table: Ints) -> float:
    """1 for the same partition, about 0 for unrelated ones (Hubert and Arabie 1985)."""

    def pairs(counts: Ints) -> int:
        return int(np.sum(counts * (counts - 1) // 2))

    both, first, second, every = (pairs(c) for c in (table, table.sum(1), table.sum(0), table.sum()))
    # Python's integers: these products pass 2**63 from about 100,000 rows.
    room = (first + second) * every - 2 * first * second
    return 2 * (both * every - first * second) / room if room else 1.0


def jaccard_table(table: Ints) -> Floats:
    """For each pair of clusters, the rows in both as a share of the rows in either."""
    either = table.sum(axis=1)[:, None] + table.sum(axis=0) - table
    shares: Floats = table / np.maximum(either, 1)
    return shares


def match_clusters(table: Ints) -> Ints:
    """For each cluster of the first partition, its own partner in the second."""
    from scipy.optimize import linear_sum_assignment

    partners: Ints = linear_sum_assignment(jaccard_table(table), maximize=True)[1]
    return partners


def label_table(
    codes: Ints, names: tuple[str, ...], labels: Ints, classes: int, fewest_rows: int = 1
) -> LabelTable:
    """`codes` index `names`; -1 is no label. Labels of fewer than `fewest_rows` rows are pooled, unnamed."""
    known = codes >= 0
    counts = cross_table(codes[known], labels[known], (len(names), classes))
    totals = counts.sum(axis=1)
    commonest = np.argsort(-totals, kind="stable")[:MAX_LABELS_SHOWN]
    shown = np.sort(commonest[totals[commonest] >= fewest_rows])
    pooled = int(np.count_nonzero(totals)) - len(shown)
    rest = [counts.sum(axis=0) - counts[shown].sum(axis=0)] if pooled else []
    return LabelTable(
        labels=tuple(names[index] for index in shown) + (("(other labels)",) if pooled else ()),
        counts=np.vstack([counts[shown], *rest]),
        adjusted_rand=adjusted_rand(counts) if known.any() else float("nan"),
        unlabelled=int(np.count_nonzero(~known)),
        pooled=pooled,
    )
