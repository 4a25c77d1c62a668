"""One candidate of an analysis, as the page, the report and the commands read it.

Everything on a `View` is a summary, apart from `view.rows`, which a summary-only analysis refuses.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..caching import remembered
from ..errors import InputError
from ..evidence.agreement import LabelTable, label_table
from ..evidence.alternatives import SideBySide, close_rivals, side_by_side
from ..evidence.components import ComponentCheck
from ..evidence.contest import KContest
from ..evidence.fitted import Fitted
from ..evidence.likelihood_ratio import KTest
from ..evidence.merging import Merging
from ..evidence.outliers import STRAY_ROWS
from ..evidence.profiles import Description, Intervals, Profile, describe, in_original_units, traits
from ..evidence.projection import (
    DEFAULT_LAMBDA,
    Projection,
    mixture_moments,
    model_projection,
    parameters_of,
    pca_projection,
)
from ..evidence.reasons import Case
from ..evidence.separation import Separation
from ..evidence.stability import ClusterStability
from ..evidence.uncertainty import Uncertainty
from ..evidence.verdict import Verdict, judge
from ..mixture.model import Candidate, Parameters
from ..mixture.results import Fit
from . import Analysis
from .rows import Rows

# A figure for fewer rows than this is as good as the rows themselves, so a summary-only share withholds it.
FEWEST_SHARED_ROWS = 5


@dataclass(frozen=True, eq=False)
class View:
    analysis: Analysis
    _fitted: Fitted

    @property
    def fit(self) -> Fit:
        """Its `parameters` are never withheld: draw from `view.parameters`."""
        return self._fitted.fit

    @property
    def candidate(self) -> Candidate:
        return self.fit.candidate

    @property
    def names(self) -> tuple[str, ...]:
        """One for each class: the components, then the noise if there is any."""
        return self.analysis.cluster_names(self.candidate)

    @property
    def rows(self) -> Rows:
        """The only door to row-level results."""
        if self.analysis.summary_only:
            raise InputError(
                "This is shared as a summary only, without its rows. Ask its owner for a full link."
            )
        return Rows(self.analysis, self._fitted)

    @remembered
    def withheld(self) -> tuple[int, ...]:
        """Components too small to show in a summary-only share. Their means and covariances read as NaN."""
        if not self.analysis.summary_only:
            return ()
        rows = np.minimum(
            self.uncertainty.sizes[: self.candidate.k], self._fitted.parameters.weights * self.fit.n + 0.5
        )
        return tuple(np.flatnonzero(rows < FEWEST_SHARED_ROWS).tolist())

    @property
    def parameters(self) -> Parameters:
        """On the fitted scale."""
        return self._screened(self._fitted.parameters)

    @remembered
    def verdict(self) -> Verdict:
        analysis, criterion = self.analysis, self.analysis.choice.criterion
        winner = analysis.comparison.best(criterion)
        groups = (
            len(analysis.fitted(winner.candidate).groups) if winner.smallest_cluster <= STRAY_ROWS else None
        )
        evidence = (self.stability, self.contest, groups, self.k_test)
        return judge(Case(self._fitted, analysis.comparison, self.names, criterion, *evidence))

    @property
    def uncertainty(self) -> Uncertainty:
        return self._fitted.uncertainty

    @property
    def checks(self) -> tuple[ComponentCheck, ...]:
        return self._fitted.checks

    @property
    def groups(self) -> tuple[int, ...]:
        """The components that are more than a few outlying rows."""
        return self._fitted.groups

    @property
    def outlying_count(self) -> int:
        return len(self._fitted.outliers.rows)

    @property
    def separation(self) -> Separation:
        return self._fitted.separation

    @property
    def merging(self) -> Merging:
        return self._fitted.merging

    @property
    def stability(self) -> ClusterStability | None:
        known = self.analysis.stabilities.get(self.candidate)
        return known.clusters if known else None

    @property
    def contest(self) -> KContest | None:
        contest = self.analysis.contest
        return contest if contest and contest.criterion == self.analysis.choice.criterion else None

    @property
    def k_test(self) -> KTest | None:
        return self.analysis.k_tests.get(self.candidate)

    @property
    def rivals(self) -> tuple[Fit, ...]:
        return close_rivals(self.analysis.comparison, self.fit, self.analysis.choice.criterion)

    @remembered
    def profile(self) -> Profile:
        """On the fitted scale, whose axes are `matrix.labels`."""
        known = self.analysis.stabilities.get(self.candidate)
        intervals = known.intervals if known else None
        if intervals:
            intervals = Intervals(
                self._screened_part(intervals.lower), self._screened_part(intervals.upper), intervals.refits
            )
        return Profile(self.uncertainty.sizes[: self.candidate.k], describe(self.parameters), intervals)

    @property
    def profile_in_units(self) -> Profile:
        """In the units of the user's own columns, `matrix.columns`. Show `units_note` with it."""
        transforms = self.analysis.matrix.transforms

        def undo(values: Floats) -> Floats:
            return np.column_stack([t.invert(column) for t, column in zip(transforms, values.T, strict=True)])

        return in_original_units(self.profile, undo)

    @property
    def traits(self) -> tuple[str, ...]:
        """For each component, what sets it apart, such as "high mass, low depth"; it may be empty."""
        shown = [group for group in self.groups if group not in self.withheld]
        return traits(self.parameters, shown, self.analysis.matrix.columns)

    @property
    def units_note(self) -> str:
        if not any(t.kind.startswith(("log", "arcsinh")) for t in self.analysis.matrix.transforms):
            return ""
        return (
            "For a column fitted on a log or arcsinh scale, the mean is carried back to the column's own "
            "units, where it is the component's median (after a log, its geometric mean). The spread is half "
            "the width of the central 68%, and correlations are those of the fitted scale."
        )

    def projection(self, lam: float = DEFAULT_LAMBDA) -> Projection:
        shown, centre, covariance = self._for_projection()
        return self._with_all_components(model_projection(shown, centre, covariance, lam))

    def pca(self) -> Projection:
        return self._with_all_components(pca_projection(*self._for_projection()))

    def label_table(self, column: str | None = None) -> LabelTable | None:
        """A known label against the clusters: by default the selection's, and None if it has none."""
        analysis, assignments = self.analysis, self._fitted.assignments
        column = column or analysis.selection.label_column
        if column is None:
            return None
        if analysis.summary_only and column != analysis.selection.label_column:
            raise InputError("This is shared as a summary only, so no other column can be tabulated.")
        codes, names = analysis.table.column(column).categories()
        # A withheld cluster's line of the table would give its rows' labels.
        codes = np.where(np.isin(assignments.labels, self.withheld), -1, codes[analysis.matrix.rows])
        fewest = FEWEST_SHARED_ROWS if analysis.summary_only else 1
        return label_table(codes, names, assignments.labels, assignments.classes, fewest)

    def beside(self, other: Candidate) -> SideBySide:
        return side_by_side(self._fitted, self.analysis.fitted(other))

    def _blanked(self, values: Floats) -> Floats:
        values = values.copy()
        values[list(self.withheld)] = np.nan
        return values

    def _screened(self, parameters: Parameters) -> Parameters:
        if not self.analysis.summary_only:
            return parameters
        means, covariances = self._blanked(parameters.means), self._blanked(parameters.covariances)
        # The noise's box reaches exactly to the farthest rows.
        widths = np.full(parameters.p, np.nan) if parameters.has_noise else None
        return replace(parameters, means=means, covariances=covariances, noise_log_widths=widths)

    def _screened_part(self, part: Description) -> Description:
        return Description(part.weights, *map(self._blanked, (part.means, part.spreads, part.correlations)))

    def _for_projection(self) -> tuple[Parameters, Floats, Floats]:
        parameters = self._fitted.parameters
        if not self.withheld:
            return parameters, *self._fitted.moments
        # The data's mean and the other components would give a withheld point away, so it is left out.
        kept = [index for index in range(parameters.k) if index not in self.withheld]
        if not kept:
            raise InputError("Every cluster is too small to draw in a summary-only share.")
        shown = parameters_of(parameters, kept)
        return shown, *mixture_moments(shown)

    def _with_all_components(self, projection: Projection) -> Projection:
        if not self.withheld:
            return projection
        parameters, directions = self.parameters, projection.directions
        means, covariances = (
            projection.coordinates(parameters.means),
            directions.T @ parameters.covariances @ directions,
        )
        return replace(projection, parameters=Parameters(parameters.weights, means, covariances))
