"""Which rows lie far from every group?"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from ..arrays import Floats, Ints
from .assignments import Assignments

FALSE_ALARMS = 0.01  # the chance that a table drawn from the model has any outlying row
STRAY_ROWS = 3
STRAY_SHARE = 0.05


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
        if np.all(nearest > chdtri(assignments.observed[rows], 0.01)):
            strays.append(int(component))
    return tuple(strays)


def find_outliers(
    assignments: Assignments, strays: tuple[int, ...], reference_rows: int | None = None
) -> Outliers:
    """A row with a component to itself is at distance 0 from it, so only the groups count.

    The limit allows for the number of rows. New rows are held to that of the `reference_rows` fitted.
    """
    chance = FALSE_ALARMS / (reference_rows or len(assignments.labels))
    limits = chdtri(np.arange(assignments.observed.max() + 1), chance)[assignments.observed]
    is_group = ~np.isin(np.arange(assignments.k), strays)
    squared = assignments.squared_distances.min(axis=1, where=is_group, initial=np.inf)
    rows = np.flatnonzero((squared > limits) | np.isin(assignments.labels, strays))
    rows = rows[np.argsort(-squared[rows], kind="stable")]
    nearest = np.where(is_group, assignments.squared_distances[rows], np.inf).argmin(axis=1)
    return Outliers(rows, np.sqrt(squared[rows]), nearest)
