"""Where does each row go?"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..mixture.model import Parameters
from ..mixture.scoring import score_rows


@dataclass(frozen=True, eq=False)
class Assignments:
    """Row-level: one entry for each fitted row."""

    labels: Ints  # (n,) the most probable class; k is the noise
    posteriors: Floats  # (n, classes)
    uncertainty: Floats  # (n,) 1 minus the largest posterior
    squared_distances: Floats  # (n, k) Mahalanobis, over the observed cells
    observed: Ints  # (n,) cells with a value: the distances' degrees of freedom
    log_density: Floats  # (n,)

    @property
    def k(self) -> int:
        return int(self.squared_distances.shape[1])

    @property
    def classes(self) -> int:
        return int(self.posteriors.shape[1])

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=self.classes)

    def distances(self, rows: Ints | slice = slice(None)) -> Floats:
        """Mahalanobis distance to the row's own component; for a noise row, to the nearest one."""
        squared, labels = self.squared_distances[rows], self.labels[rows]
        own = squared[np.arange(len(labels)), np.minimum(labels, self.k - 1)]
        noise = labels == self.k
        own[noise] = squared[noise].min(axis=1)
        distances: Floats = np.sqrt(own)
        return distances


def assign(X: Floats, parameters: Parameters) -> Assignments:
    scores = score_rows(X, parameters)
    return Assignments(
        labels=scores.labels,
        posteriors=scores.posteriors,
        uncertainty=scores.uncertainty,
        squared_distances=scores.squared_distances,
        observed=np.count_nonzero(~np.isnan(X), axis=1),
        log_density=scores.log_density,
    )
