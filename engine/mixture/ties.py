"""Tied values and repeated rows, on which a component can collapse."""

import numpy as np

from ..arrays import Floats, Ints


def tied_values(column: Floats) -> tuple[Floats, Ints]:
    """The values that occur more than once and their counts, most frequent first. NaN is no value."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    values, counts = values[counts > 1], counts[counts > 1]
    order = np.argsort(-counts, kind="stable")
    return values[order], counts[order]


def repeated_rows(X: Floats) -> int:
    """How many rows equal an earlier row, missing cells included."""
    # Refining the groups a column at a time ends early, since most rows soon stand alone.
    rows, groups = np.arange(len(X)), np.zeros(len(X), np.int64)
    for column in X.T:
        levels = np.unique(column[rows], return_inverse=True)[1]
        _, groups, sizes = np.unique(groups * len(X) + levels, return_inverse=True, return_counts=True)
        shared = sizes[groups] > 1
        rows, groups = rows[shared], groups[shared]
    return len(rows) - len(np.unique(groups))
