"""Which rows stay together from one partition to the next? Labels and contingency tables, nothing n x n."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from .agreement import jaccard_table

Labels = NDArray[np.int8]  # K is at most 50


def coclustering(partitions: Labels | Ints) -> Floats:
    """For (refits, m) labels, the (m, m) share of refits that put each pair together. For small m only."""
    together = np.zeros((partitions.shape[1],) * 2, dtype=np.int32)
    for labels in partitions:
        together += labels[:, None] == labels
    return together / max(len(partitions), 1)


def block_means(tables: Ints) -> Floats:
    """Mean co-clustering of two different rows, by their clusters, from (refits, classes, classes) tables.

    NaN where there is no such pair.
    """
    sizes = tables[0].sum(axis=1)
    together = np.einsum("raj,rbj->ab", tables, tables) / len(tables) - np.diag(sizes)
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    means: Floats = np.divide(together, pairs, out=np.full(pairs.shape, np.nan), where=pairs > 0)
    return means


def best_jaccards(table: Ints, k: int) -> Floats:
    """Each cluster's Jaccard with the most similar cluster of a refit (Hennig 2007). Noise is no cluster."""
    best: Floats = jaccard_table(table)[:k, :k].max(axis=1)
    return best


def partners_kept(table: Ints) -> Floats:
    """For a row in each cell of the table, the share of its cluster's other rows that are still with it.

    A row that has its cluster to itself keeps its place by staying alone.
    """
    sizes = table.sum(axis=1, keepdims=True)
    kept: Floats = np.where(sizes > 1, (table - 1) / np.maximum(sizes - 1, 1), table.sum(axis=0) == 1)
    return kept
