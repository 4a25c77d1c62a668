"""Starting moments: from partitions of the rows, and from the fits of neighbouring candidates.

`points` is (p, m): complete rows, a column of the array each. Moments are indexed here as plain arrays.
"""

import math

import numpy as np

from ...arrays import Floats, Ints
from .compiled import brief_entry_point, inner_loop, kernel

LLOYD_STEPS = 3


@inner_loop
def uniform(state: Ints) -> float:
    """SplitMix64: a generator whose whole state is one integer, so a seed costs nothing to set."""
    state[0] += np.int64(-0x61C8864680B583EB)
    z = np.uint64(state[0])
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@kernel
def label_moments(points: Floats, weights: Floats, labels: Ints, k: int, shrink: float, out: Floats) -> None:
    """Add `shrink` rows' worth of the pooled covariance to each, so that a tiny part can still start."""
    p, m, total = len(points), points.shape[1], 0.0
    for row in range(m):
        g, lane = labels[row] >> 3, labels[row] & 7
        total += weights[row]
        out[g, p, p, lane] += weights[row]
        out[g, 0, p, lane] += weights[row] > 0
        for i in range(p):
            out[g, p, i, lane] += weights[row] * points[i, row]
    for c in range(k):
        for i in range(p):
            out[c >> 3, p, i, c & 7] /= max(out[c >> 3, p, p, c & 7], 1e-300)
    for row in range(m):
        g, lane = labels[row] >> 3, labels[row] & 7
        for i in range(p):
            weighted = weights[row] * (points[i, row] - out[g, p, i, lane])
            for j in range(i + 1):
                out[g, i, j, lane] += weighted * (points[j, row] - out[g, p, j, lane])
    for i in range(p):
        for j in range(i + 1):
            pooled = 0.0
            for c in range(k):
                pooled += out[c >> 3, i, j, c & 7] / total
            for c in range(k):
                weight = max(out[c >> 3, p, p, c & 7] + shrink, 1e-300)
                out[c >> 3, i, j, c & 7] = (out[c >> 3, i, j, c & 7] + shrink * pooled) / weight
    for c in range(k):
        out[c >> 3, p, p, c & 7] /= total


@brief_entry_point
def moments_of_labels(
    points: Floats, weights: Floats, labels: Ints, k: int, shrink: float, out: Floats
) -> None:
    """For each partition in `labels`, moments into a zeroed block of `out`."""
    for index in range(len(labels)):
        label_moments(points, weights, labels[index], k, shrink, out[index])


@kernel
def claim_nearer(
    space: Floats, centre: Floats, label: int, labels: Ints, nearest: Floats, distance: Floats
) -> None:
    for row in range(len(labels)):
        distance[row] = 0.0
    for j in range(len(space)):
        column, at = space[j], centre[j]
        for row in range(len(labels)):
            distance[row] += (column[row] - at) * (column[row] - at)
    for row in range(len(labels)):
        labels[row] = label if distance[row] < nearest[row] or label == 0 else labels[row]
        nearest[row] = distance[row] if distance[row] < nearest[row] or label == 0 else nearest[row]


@brief_entry_point
def k_means(
    spaces: Floats, weights: Floats, centres: Floats, state: Ints, scratch: Floats, labels: Ints
) -> None:
    """A partition for each row of `labels`, cycling through the spaces and three ways to draw centres.

    Centres are drawn by squared distance (k-means++), by distance, or at random. Only the first kind is
    refined by Lloyd's steps, which would make all of them alike. `centres` is (k, p + 1) scratch.
    """
    p, m, k = spaces.shape[1], spaces.shape[2], len(centres)
    nearest, chance = scratch[0], scratch[1]
    for index in range(len(labels)):
        space, kind, found = spaces[index % len(spaces)], index // len(spaces) % 3, labels[index]
        for c in range(k):
            total = 0.0
            for row in range(m):
                pull = nearest[row] if kind == 0 else math.sqrt(nearest[row]) if kind == 1 else 1.0
                total += weights[row] * (1.0 if c == 0 else pull if nearest[row] > 0 else 0.0)
                chance[row] = total
            drawn, row = uniform(state) * total, 0
            while row < m - 1 and chance[row] <= drawn:
                row += 1
            for j in range(p):
                centres[c, j] = space[j, row]
            claim_nearer(space, centres[c], c, found, nearest, chance)
        for _ in range(LLOYD_STEPS if kind == 0 else 1 if kind == 1 else 0):
            for c in range(k):
                for j in range(p + 1):
                    centres[c, j] = 0.0
            for row in range(m):
                centres[found[row], p] += weights[row]
                for j in range(p):
                    centres[found[row], j] += weights[row] * space[j, row]
            for c in range(k):
                for j in range(p):
                    centres[c, j] /= max(centres[c, p], 1e-300)
                claim_nearer(space, centres[c], c, found, nearest, chance)


@brief_entry_point
def ward_merges(centroids: Floats, sizes: Floats, chain: Ints, merges: Ints, costs: Floats) -> None:
    """Ward's agglomeration by nearest-neighbour chains, using up `centroids` (m, p) and `sizes`.

    Merge t joins cluster `merges[t, 1]` to `merges[t, 0]`; they come unsorted.
    """
    m, p = centroids.shape
    length, done = 0, 0
    while done < m - 1:
        if length == 0:
            chain[0], length = 0, 1
        a, behind = chain[length - 1], chain[length - 2] if length > 1 else -1
        b, least = -1, math.inf
        for other in range(m):
            if sizes[other] > 0 and other != a:
                cost = 0.0
                for j in range(p):
                    cost += (centroids[a, j] - centroids[other, j]) * (centroids[a, j] - centroids[other, j])
                cost *= sizes[a] * sizes[other] / (sizes[a] + sizes[other])
                if b < 0 or cost < least or (cost == least and other == behind):
                    b, least = other, cost
        if b != behind:
            chain[length] = b
            length += 1
            continue
        a, b = min(a, b), max(a, b)
        for j in range(p):
            centroids[a, j] += (centroids[b, j] - centroids[a, j]) * sizes[b] / (sizes[a] + sizes[b])
        sizes[a] += sizes[b]
        sizes[b] = 0.0
        merges[done, 0], merges[done, 1], costs[done] = a, b, least
        length, done = length - 2, done + 1
