"""A fit together with its rows: each piece of quick evidence, computed once and on demand."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..mixture.model import Parameters
from ..mixture.results import Fit
from ..mixture.scoring import moments
from .assignments import Assignments, assign
from .components import ComponentCheck, check_components
from .distances import QQ, component_distances, qq_plot
from .draws import sample_limit
from .merging import Merging, merge_by_entropy
from .outliers import Outliers, find_outliers, stray_components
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

    @cached_property
    def assignments(self) -> Assignments:
        return assign(self.X, self.parameters)

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return summarise_uncertainty(self.assignments)

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        return moments(self.X, self.parameters)

    @cached_property
    def separation(self) -> Separation:
        return measure_separation(self.parameters)

    @cached_property
    def strays(self) -> tuple[int, ...]:
        return stray_components(self.assignments)

    @property
    def groups(self) -> tuple[int, ...]:
        """The components that are more than a few outlying rows."""
        return tuple(index for index in range(self.parameters.k) if index not in self.strays)

    @cached_property
    def outliers(self) -> Outliers:
        return find_outliers(self.assignments, self.strays)

    @cached_property
    def checks(self) -> tuple[ComponentCheck, ...]:
        family = self.fit.candidate.family
        return check_components(
            self.parameters, family, self.assignments, self.separation, self.outliers, self.strays, self.prior
        )

    @cached_property
    def qq_plots(self) -> tuple[QQ, ...]:
        assignments, p = self.assignments, self.parameters.p
        return tuple(
            qq_plot(component_distances(assignments, index, p), assignments.labels, index)
            for index in range(self.parameters.k)
        )

    @cached_property
    def merging(self) -> Merging:
        return merge_by_entropy(self.assignments.posteriors, self.parameters.k)

    @cached_property
    def pool(self) -> RowPool:
        order = np.argsort(self.assignments.log_density)
        stray = np.isin(self.assignments.labels[order], self.strays)
        sizes = self.assignments.sizes[list(self.groups)]
        return RowPool(self.X, order[~stray], order[stray], sample_limit(sizes[sizes > 0], len(order)))
