"""Starts for EM: fresh ones from partitions of the rows, and variations of finished fits."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .kernels.layout import block_shape
from .kernels.moves import vary
from .kernels.seeds import k_means, moments_of_labels, ward_merges

_WARD_ROWS = 300
_START_NOISE = 0.05


@dataclass(frozen=True, eq=False)
class Points:
    """The rows from which starts are made, with missing cells at the column's centre."""

    values: Floats  # (p, m)
    weights: Floats
    spreads: Floats  # (p,)
    spaces: Floats  # (3, p, m): standardised, whitened, and in the data's own units
    crowding: Floats  # distance to near neighbours, relative to the usual one
    noise: bool


def random_state(*keys: int) -> Ints:
    """A generator state that depends on what it is for, never on when it is asked for."""
    state = 0
    for key in keys:
        state = (state ^ key ^ state >> 29) * 0x9E3779B97F4A7C15 + 0x632BE59BD9B4E019 & 2**63 - 1
    return np.array([state], dtype=np.int64)


def k_means_labels(spaces: Floats, weights: Floats, k: int, count: int, seed: int) -> Ints:
    _, p, m = spaces.shape
    labels = np.zeros((count, m), dtype=np.int64)
    k_means(spaces, weights, np.empty((k, p + 1)), random_state(seed, k), np.zeros((2, m)), labels)
    return labels


def ward_centres(points: Points, space: int, k_values: tuple[int, ...]) -> dict[int, tuple[Ints, Ints]]:
    """For each K, some rows and their clusters in Ward's hierarchy."""
    kept = np.flatnonzero(points.weights)
    kept = kept[:: -(-len(kept) // _WARD_ROWS)]
    m = len(kept)
    merges, costs = np.zeros((m - 1, 2), dtype=np.int64), np.zeros(m - 1)
    centroids = np.ascontiguousarray(points.spaces[space][:, kept].T)
    ward_merges(centroids, points.weights[kept], np.zeros(m + 1, dtype=np.int64), merges, costs)
    merges = merges[np.argsort(costs, kind="stable")]
    cuts = {}
    for k in k_values:
        if k <= m:
            parent = np.arange(m)
            parent[merges[: m - k, 1]] = merges[: m - k, 0]
            for _ in range(m.bit_length()):
                parent = parent[parent]
            cuts[k] = kept, np.cumsum(parent == np.arange(m))[parent] - 1
    return cuts


def label_starts(values: Floats, weights: Floats, labels: Ints, k: int, shrink: float, noise: bool) -> Floats:
    """A block of moments for each partition in `labels`."""
    p = len(values)
    blocks = np.zeros((len(labels), *block_shape(p, k)))
    moments_of_labels(np.ascontiguousarray(values), weights, labels, k, shrink, blocks)
    if noise:
        blocks[:, :, p, p] *= 1 - _START_NOISE
    return blocks


def fresh_starts(points: Points, k_values: tuple[int, ...], count: int, seed: int) -> dict[int, Floats]:
    """`count` blocks of moments for each K, which all families share."""
    hierarchies = [ward_centres(points, space, k_values) for space in range(min(2, count // 4))]
    starts = {}
    for k in k_values:
        cuts = [hierarchy[k] for hierarchy in hierarchies if k in hierarchy and k > 1]
        labels = k_means_labels(points.spaces, points.weights, k, count - len(cuts) if k > 1 else 1, seed)
        blocks = [label_starts(points.values, points.weights, labels, k, 1.0, points.noise)]
        for rows, cut in cuts:
            blocks.append(
                label_starts(points.values[:, rows], points.weights[rows], cut[None], k, 1.0, points.noise)
            )
        starts[k] = np.concatenate(blocks)
    return starts


def write_variations(
    runs: Floats, k: int, source: Floats, source_k: int, points: Points, state: Ints
) -> None:
    p = len(points.spreads)
    parts = np.zeros((k + 2, p + 1, p + 1))
    vary(source, source_k, k, points.values, points.spreads, points.crowding, state, parts, runs)
