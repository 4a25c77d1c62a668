"""How sure are the assignments?"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Floats, Ints
from .assignments import Assignments

BINS = 25
DOUBTFUL = 0.2  # a row is in doubt when its largest posterior is under 0.8


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Summary: histograms of uncertainty and the two classification tables, from all the rows.

    Each table's rows sum to 1. The row of a class that holds nothing is NaN.
    """

    AVERAGE_POSTERIORS: ClassVar[str] = (
        "Given the cluster a row is assigned to (down), its average posterior for each component (across)"
    )
    ASSIGNMENT_RATES: ClassVar[str] = (
        "Given the component a row comes from (down), its chance of assignment to each cluster (across)"
    )

    sizes: Ints  # (classes,) rows assigned
    edges: Floats  # (BINS + 1,) from 0 to the largest possible uncertainty
    counts: Ints  # (classes, BINS) by assigned cluster
    mean: float
    mean_by_cluster: Floats  # (classes,)
    doubtful: int  # rows with uncertainty above DOUBTFUL
    average_posteriors: Floats  # (classes, classes)
    assignment_rates: Floats  # (classes, classes)

    @property
    def overall_counts(self) -> Ints:
        counts: Ints = self.counts.sum(axis=0)
        return counts


def summarise_uncertainty(assignments: Assignments) -> Uncertainty:
    labels, classes, sizes = assignments.labels, assignments.classes, assignments.sizes
    top = 1 - 1 / max(classes, 2)
    bins = np.clip((assignments.uncertainty * (BINS / top)).astype(np.int64), 0, BINS - 1)
    # mass[assigned, component]: both tables are this one, divided along one side or the other.
    mass = np.column_stack([np.bincount(labels, column, classes) for column in assignments.posteriors.T])
    with np.errstate(invalid="ignore"):
        return Uncertainty(
            sizes=sizes,
            edges=np.linspace(0, top, BINS + 1),
            counts=np.bincount(labels * BINS + bins, minlength=classes * BINS).reshape(classes, BINS),
            mean=float(assignments.uncertainty.mean()),
            mean_by_cluster=np.bincount(labels, assignments.uncertainty, classes) / sizes,
            doubtful=int(np.count_nonzero(assignments.uncertainty > DOUBTFUL)),
            average_posteriors=mass / sizes[:, None],
            assignment_rates=(mass / mass.sum(axis=0)).T,
        )
