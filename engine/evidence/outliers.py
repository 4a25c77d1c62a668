"""Which rows lie far from every group?"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, chdtri

from ..arrays import Floats, Ints
from .assignments import Assignments

# The chance that a table drawn from the model has any outlying row. It is set low because BIC often picks a
# family a little simpler than the truth, which lengthens the largest distances.
FALSE_ALARMS = 0.002
STRAY_ROWS = 3
STRAY_SHARE = 0.05
STRAY_CHANCE = 0.1  # laxer than FALSE_ALARMS, since the fit has already set these rows apart


@dataclass(frozen=True, eq=False)
class Outliers:
    """Row-level: the outlying rows, farthest first."""

    rows: Ints
    distances: Floats  # Mahalanobis distance to the nearest component that is a group
    nearest: Ints  # that component


def stray_components(assignments: Assignments) -> tuple[int, ...]:
    """Components that hold only a row or three, each beyond the reach of every larger one: not groups."""
    sizes = assignments.sizes[: assignments.k]
    few = (sizes <= STRAY_ROWS) & (sizes <= STRAY_SHARE * len(assignments.labels))
    if few.all():
        return ()
    strays = []
    for component in np.flatnonzero(few & (sizes > 0)):
        rows = np.flatnonzero(assignments.labels == component)
        nearest = assignments.squared_distances[rows][:, ~few].min(axis=1)
        if np.all(nearest > chdtri(assignments.observed[rows], STRAY_CHANCE / len(assignments.labels))):
            strays.append(int(component))
    return tuple(strays)


def prior_inflation(assignments: Assignments) -> Floats:
    """(k,) how much longer squared distances are than a Gaussian's: a prior narrows small components."""
    posteriors = assignments.posteriors[:, : assignments.k]
    found = np.einsum("ik,ik->k", posteriors, assignments.squared_distances)
    inflation: Floats = np.maximum(found / np.maximum(assignments.observed @ posteriors, 1), 1)
    return inflation


def masking(sizes: Floats, p: int) -> Floats:
    """(k,) how much shorter the longest distances are when a full covariance comes from so few rows.

    A far row stretches its own component, and its squared distance cannot pass the component's size.
    """
    chance, freedom = FALSE_ALARMS / sizes.sum(), sizes - p - 1
    longest = (sizes - 1) * betaincinv(p / 2, np.maximum(freedom, 1) / 2, 1 - chance)
    return np.where(sizes >= 4 * (p + 1), np.minimum(longest / chdtri(p, chance), 1), 1)


def find_outliers(assignments: Assignments, strays: tuple[int, ...], allowance: Floats, n: int) -> Outliers:
    """A row with a component to itself is at distance 0 from it, so only the groups count.

    The limit allows for the `n` rows that were fitted, and is scaled by each component's `allowance`.
    """
    limits = chdtri(np.arange(assignments.observed.max() + 1), FALSE_ALARMS / n)[assignments.observed]
    groups = np.setdiff1d(np.arange(assignments.k), strays)
    beyond = np.ones(len(limits), dtype=bool)
    for group in groups:
        beyond &= assignments.squared_distances[:, group] > limits * allowance[group]
    rows = np.flatnonzero(beyond | np.isin(assignments.labels, strays))
    squared = assignments.squared_distances[rows][:, groups]
    order = np.argsort(-squared.min(axis=1), kind="stable")
    return Outliers(rows[order], np.sqrt(squared.min(axis=1))[order], groups[squared.argmin(axis=1)][order])
