"""What changes if another candidate is taken?"""

import math
from dataclasses import dataclass

from ..arrays import Ints
from ..mixture.criteria import Criterion
from ..mixture.model import Candidate
from ..mixture.results import Comparison, Fit, model_identity
from .agreement import adjusted_rand, cross_table
from .fitted import Fitted

CLOSE = 6.0  # a smaller gap in the criterion does not settle the choice


@dataclass(frozen=True, eq=False)
class SideBySide:
    """Summary: two candidates. Gaps are the second's value minus the first's: positive favours the first."""

    first: Candidate
    second: Candidate
    fit_gap: float  # in -2 log-likelihood
    penalty_gap: float  # in parameters x ln n
    extra_parameters: int
    flows: Ints  # (first's classes, second's classes) rows
    adjusted_rand: float

    @property
    def bic_gap(self) -> float:
        return self.fit_gap + self.penalty_gap


def side_by_side(first: Fitted, second: Fitted) -> SideBySide:
    ours, theirs = first.assignments, second.assignments
    flows = cross_table(ours.labels, theirs.labels, (ours.classes, theirs.classes))
    extra = second.fit.n_parameters - first.fit.n_parameters
    return SideBySide(
        first=first.fit.candidate,
        second=second.fit.candidate,
        fit_gap=-2 * (second.fit.loglik - first.fit.loglik),
        penalty_gap=extra * math.log(first.fit.n),
        extra_parameters=extra,
        flows=flows,
        adjusted_rand=adjusted_rand(flows),
    )


def close_rivals(comparison: Comparison, fit: Fit, criterion: Criterion = "bic") -> tuple[Fit, ...]:
    """The other models that do better than `fit`, or worse by no more than CLOSE, best first."""
    return tuple(
        other
        for other in comparison.ranked(criterion)
        if model_identity(other.candidate) != model_identity(fit.candidate)
        and other.score(criterion) - fit.score(criterion) <= CLOSE
    )


def best_other_k(comparison: Comparison, k: int, criterion: Criterion = "bic") -> Fit | None:
    return next((fit for fit in comparison.ranked(criterion) if fit.candidate.k != k), None)
