"""A fit together with its rows: each piece of quick evidence, computed once and on demand."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..caching import remembered
from ..mixture.model import Parameters
from ..mixture.results import Fit
from ..mixture.scoring import moments
from .assignments import Assignments, assign
from .components import ComponentCheck, check_components
from .distances import QQ, component_distances, qq_plot
from .draws import sample_limit
from .merging import Merging, merge_by_entropy
from .outliers import Outliers, find_outliers, masking, prior_inflation, stray_components
from .separation import Separation, measure_separation
from .uncertainty import Uncertainty, summarise_uncertainty


@dataclass(frozen=True, eq=False)
class RowPool:
    """Row-level: the rows that resamples are drawn from."""

    X: Floats
    free: Ints  # ordered by density, so that the order of the file does not change the draws
    # Rows of stray components. A resample without them would spend that component on splitting a real group.
    pinned: Ints
    limit: int

    def draw(
        self, count: int, rng: np.random.Generator, with_replacement: bool = False
    ) -> tuple[Ints, Floats]:
        """The distinct rows drawn, and how often each was."""
        picks, counts = np.unique(rng.choice(len(self.free), count, with_replacement), return_counts=True)
        return np.concatenate([self.free[picks], self.pinned]), np.concatenate(
            [counts, np.ones(len(self.pinned))]
        )


@dataclass(frozen=True, eq=False)
class Fitted:
    """Row-level, since it holds `X`. Each property's type says what it is itself."""

    X: Floats
    fit: Fit
    prior: bool = False

    @property
    def parameters(self) -> Parameters:
        return self.fit.require_parameters()

    @remembered
    def assignments(self) -> Assignments:
        return assign(self.X, self.parameters)

    @remembered
    def uncertainty(self) -> Uncertainty:
        return summarise_uncertainty(self.assignments)

    @remembered
    def moments(self) -> tuple[Floats, Floats]:
        return moments(self.X, self.parameters)

    @remembered
    def separation(self) -> Separation:
        return measure_separation(self.parameters)

    @remembered
    def strays(self) -> tuple[int, ...]:
        return stray_components(self.assignments)

    @property
    def groups(self) -> tuple[int, ...]:
        """The components that are more than a few outlying rows."""
        return tuple(index for index in range(self.parameters.k) if index not in self.strays)

    @remembered
    def outliers(self) -> Outliers:
        return self.outliers_among(self.assignments)

    def outliers_among(self, assignments: Assignments) -> Outliers:
        """Judge this fit's own rows or new ones."""
        (family, k), (n, p) = self.fit.candidate, self.X.shape
        allowance = np.ones(k)
        if self.prior:
            allowance = prior_inflation(self.assignments)
        elif assignments is self.assignments and (family in ("VVV", "V") or (k == 1 and family[-1] != "I")):
            # With missing cells the covariance is not the rows' own, and the bound does not hold.
            allowance = (
                masking(self.parameters.weights * n, p) if assignments.observed.min() == p else allowance
            )
        return find_outliers(assignments, self.strays, allowance, n)

    @remembered
    def checks(self) -> tuple[ComponentCheck, ...]:
        family = self.fit.candidate.family
        return check_components(
            self.parameters, family, self.assignments, self.separation, self.outliers, self.strays, self.prior
        )

    @remembered
    def qq_plots(self) -> tuple[QQ, ...]:
        assignments, p = self.assignments, self.parameters.p
        return tuple(
            qq_plot(component_distances(assignments, index, p), assignments.labels, index)
            for index in range(self.parameters.k)
        )

    @remembered
    def merging(self) -> Merging:
        return merge_by_entropy(self.assignments.posteriors, self.parameters.k)

    @remembered
    def pool(self) -> RowPool:
        order = np.argsort(self.assignments.log_density)
        stray = np.isin(self.assignments.labels[order], self.strays)
        sizes = self.assignments.sizes[list(self.groups)]
        return RowPool(self.X, order[~stray], order[stray], sample_limit(sizes[sizes > 0], len(order)))
