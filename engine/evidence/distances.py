"""Are a component's squared Mahalanobis distances those of a Gaussian?

Every row counts by its posterior. The assigned rows alone would lack the tail that a neighbour takes over.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaincinv, chdtr, chdtrc, chdtri, gammainc

from ..arrays import Floats, Ints
from .assignments import Assignments

LEAST_POSTERIOR = 1e-3
QQ_POINTS = 300
TAIL = 0.01


@dataclass(frozen=True, eq=False)
class Distances:
    """Row-level: a component's rows by rising distance."""

    rows: Ints
    weights: Floats
    squared: Floats  # for a row with missing cells, the value that is as rare with all p columns
    p: int

    @property
    def shares(self) -> Floats:
        """The weighted distribution function, at the middle of each row's step."""
        shares: Floats = (np.cumsum(self.weights) - self.weights / 2) / self.weights.sum()
        return shares


@dataclass(frozen=True, eq=False)
class QQ:
    """Row-level: a Q-Q plot of squared distances against chi-square. Each point is an assigned row."""

    component: int
    rows: Ints
    expected: Floats
    observed: Floats
    lower: Floats  # a pointwise 95% band around `expected`
    upper: Floats
    assigned: int  # rows in the cluster; with more than are shown, the middle is thinned and the tail kept


@dataclass(frozen=True)
class Misfit:
    """Summary: how far the distances are from chi-square."""

    gap: float  # the largest difference between the distribution functions
    gap_p: float
    tail_share: float  # rows beyond the 99% ellipse; 0.01 is expected
    tail_p: float


def component_distances(assignments: Assignments, component: int, p: int) -> Distances:
    rows = np.flatnonzero(assignments.posteriors[:, component] > LEAST_POSTERIOR)
    squared, observed = assignments.squared_distances[rows, component], assignments.observed[rows]
    partial = np.flatnonzero(observed < p)
    tails = chdtrc(observed[partial], squared[partial])
    squared[partial] = np.where(tails > 1e-300, chdtri(p, tails), squared[partial])
    order = np.argsort(squared)
    return Distances(rows[order], assignments.posteriors[rows[order], component], squared[order], p)


def qq_plot(distances: Distances, labels: Ints, component: int) -> QQ:
    own = np.flatnonzero(labels[distances.rows] == component)
    assigned = len(own)
    if assigned > QQ_POINTS:
        even = np.linspace(0, assigned - 1, QQ_POINTS // 2)
        towards_tail = assigned - np.geomspace(1, assigned, QQ_POINTS // 2)
        own = own[np.unique(np.concatenate([even, towards_tail]).round().astype(np.int64))]
    shares, size = distances.shares[own], distances.weights.sum()
    rank = shares * size + 0.5
    lower, upper = (chdtri(distances.p, betaincinv(size + 1 - rank, rank, q)) for q in (0.975, 0.025))
    expected = chdtri(distances.p, 1 - shares)
    return QQ(component, distances.rows[own], expected, distances.squared[own], lower, upper, assigned)


def measure_misfit(distances: Distances, rescale: bool) -> Misfit:
    """`rescale` checks the shape alone, for a covariance whose size is known to be biased."""
    weights, p = distances.weights, distances.p
    size = float(weights.sum())
    if size < 5:
        return Misfit(0.0, 1.0, 0.0, 1.0)
    mean = float(weights @ distances.squared) / size
    squared = distances.squared * (p / mean if rescale and mean > 0 else 1)
    tail = float(weights[squared > chdtri(p, TAIL)].sum())

    step = max(len(squared) // 2000, 1)
    shares, squared = distances.shares[::step], squared[::step]
    # Distances are chi-square if the covariance is known, and a scaled beta if these rows alone gave it.
    # Each family lies between the two, so only what falls outside both counts.
    known = chdtr(p, squared)
    own = betainc(p / 2, max(size - p - 1, 1e-3) / 2, np.minimum(squared / (size - 1), 1))
    outside = np.maximum(shares - np.maximum(known, own), np.minimum(known, own) - shares)
    gap = max(float(outside.max()), 0.0)
    return Misfit(
        gap=gap,
        gap_p=min(2 * float(np.exp(-2 * size * gap**2)), 1.0),  # Dvoretzky, Kiefer and Wolfowitz's bound
        tail_share=tail / size,
        tail_p=float(gammainc(tail, TAIL * size)) if tail > 0 else 1.0,  # Poisson's upper tail
    )
