"""Columns that add nothing to the others, and so make every full covariance singular.

A column is collinear when other columns give it to within the precision in which the values were
written. That is a statement about each row, so it holds at any offset and scale, and neither an outlier
nor widely separated clusters can produce it.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Bools, Floats, Ints

EPSILON = float(np.finfo(float).eps)
SAMPLE_ROWS = 2000
# Coarse columns such as ratings agree "to within rounding" without being functions of each other.
MAX_RELATIVE_RESIDUAL = 0.1
# Rows beyond those that a relation fits by construction. One that leans on rounding needs more proof.
SPARE_ROWS_EXACT = 3
SPARE_ROWS_ROUNDED = 12
ARITHMETIC_NOISE = 1e-10


@dataclass(frozen=True)
class Redundancy:
    kind: Literal["constant", "collinear"]
    sources: tuple[int, ...] = ()  # the kept columns that it can be computed from


def redundant_columns(X: Floats) -> dict[int, Redundancy]:
    """The columns to leave out, by index. NaN is a missing cell.

    A total or mean goes before its parts and a derived copy before its original. The columns' order
    decides only between exact duplicates.
    """
    low, high = np.fmin.reduce(X, axis=0, initial=np.inf), np.fmax.reduce(X, axis=0, initial=-np.inf)
    varies = high - low > 4 * EPSILON * np.maximum(np.abs(low), np.abs(high))
    found = {int(j): Redundancy("constant") for j in np.flatnonzero(~varies)}
    if varies.sum() > 1:
        columns = _Columns(X, np.flatnonzero(varies))
        sources = _copies(columns)
        sources |= _combinations(columns, [j for j in columns.indexes if j not in sources])
        found |= {j: Redundancy("collinear", tuple(sorted(_kept_sources(j, sources)))) for j in sources}
    return dict(sorted(found.items()))


class _Columns:
    """The varying columns' centres, spreads and precision, and tests of relations among them."""

    def __init__(self, X: Floats, indexes: Ints) -> None:
        self.X, self.indexes = X, [int(j) for j in indexes]
        self.gaps = np.isnan(X)
        self.centre, self.spread = np.zeros(X.shape[1]), np.ones(X.shape[1])
        self.step, self.relative_step = np.zeros(X.shape[1]), np.zeros(X.shape[1])
        self.derivedness: dict[int, tuple[float, ...]] = {}
        for j in self.indexes:
            values = X[:, j][~self.gaps[:, j]]
            sample = values[_evenly(len(values))]
            self.centre[j] = np.median(sample)
            distances = np.abs((sample if np.ptp(sample) else values) - self.centre[j])
            self.spread[j] = np.median(distances[distances > 0])
            self.step[j], self.relative_step[j] = _precision(sample)
            standardised = abs(values.mean()) < 0.02 and abs(values.std() - 1) < 0.03
            # A derived column tends to be standardised, to inherit gaps and to carry more digits.
            digits = round(float(np.log10(self.spread[j] / max(self.step[j], 1e-12 * self.spread[j]))))
            shape = (float(f"{self.spread[j]:.9g}"), float(f"{self.centre[j]:.9g}"))
            self.derivedness[j] = (standardised, len(X) - len(values), digits, *shape, j)

    def complete_rows(self, columns: list[int]) -> Ints:
        return np.flatnonzero(~self.gaps[:, columns].any(axis=1))

    def standardised(self, rows: Ints, columns: list[int]) -> tuple[Floats, Floats]:
        """The cells in units of their column's spread, and the rounding step of each."""
        values = self.X[rows[:, None], columns]
        steps = np.maximum(self.step[columns], self.relative_step[columns] * np.abs(values))
        spread = self.spread[columns]
        return (values - self.centre[columns]) / spread, steps / spread + ARITHMETIC_NOISE

    def design(self, rows: Ints, columns: list[int]) -> tuple[Floats, Floats]:
        """`standardised`, after a column of ones.

        Far rows are shrunk, ones included, which keeps every linear relation and lets no row dominate.
        """
        Z, steps = self.standardised(rows, columns)
        shrink = 1 / np.maximum(np.abs(Z).max(axis=1, keepdims=True, initial=0) / 5, 1)
        return np.hstack([shrink, Z * shrink]), steps * shrink

    def relation(self, columns: list[int]) -> Floats | None:
        """Weights, in the columns' own units, that sum them to a constant on every complete row."""
        rows = self.complete_rows(columns)
        spare = min(len(rows), SAMPLE_ROWS) - len(columns)
        if spare < SPARE_ROWS_EXACT:
            return None
        Z, steps = self.design(rows[_evenly(len(rows))], columns)
        weights = np.append(-np.linalg.lstsq(Z[:, :-1], Z[:, -1])[0], 1.0)
        residual = np.linalg.norm(Z @ weights) / np.sqrt(spare)
        size = _residual_norm(Z[:, :1], Z[:, -1]) / np.sqrt(len(Z))
        rounding = np.sqrt(np.mean(steps**2 @ weights[1:] ** 2) / 12)
        allowed = rounding * (1.1 + 3 / np.sqrt(spare)) if spare >= SPARE_ROWS_ROUNDED else 1e-7 * size
        if size < ARITHMETIC_NOISE or residual > min(allowed, MAX_RELATIVE_RESIDUAL * size):
            return None
        for start in range(0, len(rows), 50_000):
            Z, steps = self.design(rows[start : start + 50_000], columns)
            if (np.abs(Z @ weights) > steps @ np.abs(weights[1:]) + 3 * residual).any():
                return None
        return np.asarray(weights[1:] / self.spread[columns])


def _evenly(n: int) -> Ints:
    return np.linspace(0, n - 1, min(n, SAMPLE_ROWS)).round().astype(np.int64)


def _triangle(Z: Floats) -> Floats:
    return np.asarray(np.linalg.qr(Z, mode="r"))


def _residual_norm(basis: Floats, column: Floats) -> float:
    return float(np.linalg.norm(column - basis @ np.linalg.lstsq(basis, column)[0]))


def _precision(values: Floats) -> tuple[float, float]:
    """The step of a fixed number of decimals, and the relative step of a fixed number of digits."""
    sizes = np.abs(values[np.abs(values) > 1e-290])
    if not len(sizes):
        return 0.0, 4 * EPSILON

    def on_grid(steps: Floats | float) -> Bools:
        multiples = sizes / steps
        return np.abs(multiples - multiples.round()) <= 8 * EPSILON * multiples

    leading = 10.0 ** np.floor(np.log10(sizes))
    digits = next((d for d in range(1, 14) if on_grid(leading * 10.0 ** (1 - d)).all()), None)
    if digits is None:
        single = sizes.max() < 1e38 and (sizes.astype(np.float32) == sizes).all()
        return 0.0, 2.0**-22 if single else 64 * EPSILON
    candidates = np.unique(leading)[::-1] * 10.0 ** (1 - digits)
    step = next((float(step) for step in candidates if on_grid(step).all()), 0.0)
    # With fixed decimals, only the largest values use all the digits.
    fixed = step >= candidates[0] or digits < 3
    return step, 4 * EPSILON if fixed else 10.0 ** (1 - digits) / 2


def _copies(columns: _Columns) -> dict[int, tuple[int, ...]]:
    """Columns that are a rescaling of one other, judged on the rows that hold both."""
    order = sorted(columns.indexes, key=columns.derivedness.__getitem__)
    Z, steps = columns.standardised(_evenly(len(columns.X)), order)
    seen = (~np.isnan(Z)).astype(float)
    largest = np.fmax.reduce(np.abs(Z), axis=0, initial=1.0)
    Z, steps = np.nan_to_num(Z / largest), np.nan_to_num(steps / largest)
    # A generous screen of all pairs at once: the share of variance left over against that of rounding.
    counts, sums = np.maximum(seen.T @ seen, 1), Z.T @ seen
    squares = np.maximum((Z**2).T @ seen - sums**2 / counts, 1e-100)
    unexplained = 1 - (Z.T @ Z - sums * sums.T / counts) ** 2 / (squares * squares.T)
    rounding = (steps**2).T @ seen / squares
    close = unexplained < np.minimum(rounding + rounding.T + 1e-9, 0.05)
    sources: dict[int, tuple[int, ...]] = {}
    for later, earlier in np.argwhere(np.tril(close, -1)):
        copy, original = order[later], order[earlier]
        if copy not in sources and original not in sources and columns.relation([original, copy]) is not None:
            sources[copy] = (original,)
    return sources


def _combinations(columns: _Columns, candidates: list[int]) -> dict[int, tuple[int, ...]]:
    """Columns that are a weighted sum of several others."""
    # Narrow columns first: the widest column of a relation is the one that rounding blurs least.
    order = sorted(candidates, key=lambda j: columns.derivedness[j][3:])
    needed = SPARE_ROWS_EXACT + 1
    while len(rows := columns.complete_rows(order)) < len(order) + needed:
        gappiest = max(order, key=lambda j: columns.derivedness[j][1:], default=None)
        if gappiest is None or not columns.gaps[:, gappiest].any():
            return {}  # With so few rows, any columns are collinear.
        order.remove(gappiest)
    Z = columns.design(rows[_evenly(len(rows))], order)[0]
    R = _triangle(Z)  # It has the inner products of Z's columns, in far fewer rows.
    position = {j: i + 1 for i, j in enumerate(order)}
    sources: dict[int, tuple[int, ...]] = {}
    basis: list[int] = []
    for j in order:
        block = R[:, [0, *(position[i] for i in basis), position[j]]]
        support, exact = _support(block, len(Z))
        members = [*(basis[i] for i in support), j]
        weights = columns.relation(members) if len(members) > 1 else None
        if weights is not None:
            derived = _derived_member(columns, members, weights)
            sources[derived] = tuple(i for i in members if i != derived)
            basis = [i for i in (*basis, j) if i != derived]
        elif not exact:
            basis.append(j)
    return sources


def _support(block: Floats, n_rows: int) -> tuple[list[int], bool]:
    """Which middle columns of [ones, basis, target] give the target, if any do; and whether exactly."""
    R = _triangle(block)
    size, residual = np.linalg.norm(R[1:, -1]), abs(R[-1, -1])
    exact = bool(residual <= ARITHMETIC_NOISE * np.linalg.norm(R[:, -1]))
    if residual > MAX_RELATIVE_RESIDUAL * size:
        return [], exact
    noise = max(residual / np.sqrt(n_rows - len(R) + 1), ARITHMETIC_NOISE * size)
    inverse = np.linalg.inv(R[:-1, :-1])
    weights, covariance = inverse @ R[:-1, -1], inverse @ inverse.T
    kept = np.arange(len(weights)) > 0
    # Backward elimination, by the sweep operator: drop the least significant weight until all matter.
    while kept.any():
        scores = np.full(len(weights), np.inf)
        scores[kept] = weights[kept] ** 2 / np.maximum(covariance.diagonal()[kept], 1e-300)
        if scores[weakest := scores.argmin()] > (5 * noise) ** 2:
            break
        pivot = covariance[:, weakest] / covariance[weakest, weakest]
        weights, covariance = (
            weights - pivot * weights[weakest],
            covariance - np.outer(pivot, covariance[weakest]),
        )
        kept[weakest] = False
    return [int(i) - 1 for i in np.flatnonzero(kept)], exact


def _derived_member(columns: _Columns, members: list[int], weights: Floats) -> int:
    """A total or mean stands alone on its side of the equation."""
    if len(members) > 2:
        for side in (weights > 0, weights < 0):
            if side.sum() == 1:
                return members[int(side.argmax())]
    return max(members, key=columns.derivedness.__getitem__)


def _kept_sources(j: int, sources: dict[int, tuple[int, ...]]) -> set[int]:
    return {k for i in sources[j] for k in (_kept_sources(i, sources) if i in sources else (i,))}
