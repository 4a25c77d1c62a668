"""New starts from a finished run: merge two components, split one, or plant one on a row.

Moves work on a plain copy of the moments, (components, p + 1, p + 1), with one spare component.
"""

import math

from ...arrays import Floats, Ints
from .compiled import brief_entry_point, kernel
from .seeds import uniform

# Halving a Gaussian moves each half's mean by this many standard deviations.
HALF_OFFSET = 0.8
PLANTED_SHARE = 0.2


@kernel
def copy_component(parts: Floats, source: int, target: int) -> None:
    for i in range(parts.shape[1]):
        for j in range(parts.shape[1]):
            parts[target, i, j] = parts[source, i, j]


@kernel
def merge(parts: Floats, k: int, a: int, state: Ints) -> None:
    """Join component `a` to one near it, or drop it. The last component fills the hole."""
    p = parts.shape[1] - 1
    b, least = 0, math.inf
    for other in range(k):
        distance = 0.0
        for j in range(p):
            distance += (parts[a, p, j] - parts[other, p, j]) ** 2 / (parts[a, j, j] + parts[other, j, j])
        distance *= 0.5 + uniform(state)
        if other != a and not distance >= least:
            b, least = other, distance
    weight = parts[a, p, p] + parts[b, p, p]
    share = parts[a, p, p] / weight if uniform(state) < 0.7 else 0.0
    for i in range(p):
        for j in range(p):
            between = (parts[a, p, i] - parts[b, p, i]) * (parts[a, p, j] - parts[b, p, j])
            parts[b, i, j] += share * (parts[a, i, j] - parts[b, i, j] + (1 - share) * between)
    for i in range(p):
        parts[b, p, i] += share * (parts[a, p, i] - parts[b, p, i])
    parts[b, p, p] = weight
    copy_component(parts, k - 1, a)


@kernel
def split(parts: Floats, k: int, a: int, spreads: Floats, state: Ints, scratch: Floats) -> None:
    """Cut component `a` across a random direction that leans towards its long axes; add the other half."""
    p = parts.shape[1] - 1
    normal, offset = scratch[0], scratch[1]
    one_column = int(uniform(state) * p) if uniform(state) < 0.25 else -1
    for j in range(p):
        drawn = (uniform(state) + uniform(state) - 1) / math.sqrt(parts[a, j, j])
        normal[j] = drawn if one_column < 0 or j == one_column else 0.0
    for step in range(1 if one_column >= 0 else 1 + int(4 * uniform(state))):
        for j in range(p if step else 0):
            normal[j] = offset[j] / (spreads[j] * spreads[j])
        variance = 0.0
        for i in range(p):
            offset[i] = 0.0
            for j in range(p):
                offset[i] += parts[a, i, j] * normal[j]
            variance += offset[i] * normal[i]
        for i in range(p):
            offset[i] *= HALF_OFFSET / math.sqrt(variance)
    share = 0.15 + 0.7 * uniform(state)
    for i in range(p):
        for j in range(p):
            parts[a, i, j] -= offset[i] * offset[j]
    copy_component(parts, a, k)
    for i in range(p):
        parts[a, p, i] -= offset[i] * math.sqrt(share / (1 - share))
        parts[k, p, i] += offset[i] * math.sqrt((1 - share) / share)
    parts[a, p, p] *= 1 - share
    parts[k, p, p] *= share


@kernel
def plant(parts: Floats, k: int, points: Floats, crowding: Floats, state: Ints) -> None:
    """Add a small component on a row that the others explain badly, or that is oddly crowded."""
    p, m = points.shape
    crowded = uniform(state) < 0.4
    chosen, host, worst = 0, 0, -math.inf
    draws = int(m ** (uniform(state) * 1.2))
    for draw in range(min(draws, m)):
        row = draw if draws >= m else int(uniform(state) * m)
        nearest, least = 0, math.inf
        for c in range(k):
            distance = 0.0
            for j in range(p):
                distance += (points[j, row] - parts[c, p, j]) ** 2 / parts[c, j, j]
            if distance < least:
                nearest, least = c, distance
        surprise = 0.5 * least - (p * math.log(crowding[row]) if crowded else 0.0)
        if surprise > worst:
            chosen, host, worst = row, nearest, surprise
    copy_component(parts, host, k)
    narrowing = 0.1 + 0.7 * uniform(state)
    if crowded:
        narrowing = min(1.0, max(crowding[chosen] ** 2, 1e-4)) ** uniform(state) * narrowing
    for i in range(p):
        parts[k, p, i] = points[i, chosen]
        for j in range(p):
            parts[k, i, j] *= narrowing
    parts[k, p, p] *= 0.2
    parts[host, p, p] *= 0.8


@kernel
def draw_by_weight(parts: Floats, k: int, state: Ints) -> int:
    p, drawn = parts.shape[1] - 1, uniform(state)
    for c in range(k):
        drawn -= parts[c, p, p]
        if drawn < 0:
            return c
    return int(uniform(state) * k)


@kernel
def choose_axes(source: Floats, run: Floats, k: int, afresh: bool, state: Ints) -> None:
    """Shared axes have local optima of their own: keep the source's, or begin from one component's."""
    p, leader = run.shape[2] - 1, int(uniform(state) * k)
    run[1, leader >> 3, 0, p, leader & 7] = 1e3
    for lane in range(0 if afresh else 8 * run.shape[1]):
        for i in range(p):
            for j in range(p):
                run[1, lane >> 3, i, j, lane & 7] = source[1, 0, i, j, 0]


@brief_entry_point
def vary(
    source: Floats,
    source_k: int,
    k: int,
    shared_axes: bool,
    points: Floats,
    spreads: Floats,
    crowding: Floats,
    state: Ints,
    parts: Floats,
    runs: Floats,
) -> None:
    """Fill zeroed `runs` with variations of a run of k - 1, k or k + 1 components.

    `parts` is (k + 2, p + 1, p + 1) scratch.
    """
    p, turn = len(points), int(uniform(state) * source_k)
    for index in range(len(runs)):
        for c in range(source_k):
            for i in range(p + 1):
                for j in range(i + 1):
                    parts[c, i, j] = parts[c, j, i] = source[0, c >> 3, i, j, c & 7]
            for i in range(p):
                parts[c, i, i] += 1e-10 * spreads[i] * spreads[i]  # a component of one row has no spread
        turned_only = shared_axes and source_k == k and index % 2 == 0
        if shared_axes:
            choose_axes(source, runs[index], k, turned_only or uniform(state) < 0.3, state)
        if source_k >= k and not turned_only:
            merge(parts, source_k, (turn + index) % source_k, state)
        if source_k <= k and not turned_only:
            if uniform(state) < PLANTED_SHARE:
                plant(parts, k - 1, points, crowding, state)
            else:
                part = (turn + index) % (k - 1) if index % 3 == 0 else draw_by_weight(parts, k - 1, state)
                split(parts, k - 1, part, spreads, state, parts[k + 1])
        for c in range(k):
            for i in range(p + 1):
                for j in range(i + 1):
                    runs[index, 0, c >> 3, i, j, c & 7] = parts[c, i, j]
            runs[index, 0, c >> 3, 0, p, c & 7] = parts[c, p, p] * points.shape[1]
