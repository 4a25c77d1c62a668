"""The one value that the dashboard, commands, report and store pass around, and the steps that build it.

Fields hold what is slow to compute. What is quick comes from `analysis.view(candidate)`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..caching import remembered
from ..errors import InputError
from ..evidence.contest import MOST_DRAWS, KContest, contenders_of, hold_contest
from ..evidence.draws import OnProgress
from ..evidence.fitted import Fitted
from ..evidence.likelihood_ratio import DEFAULT_DRAWS, KTest, likelihood_ratio_test
from ..evidence.stability import ResamplingSettings, Stability, assess_stability
from ..mixture.criteria import Criterion
from ..mixture.families import families_for, family_named
from ..mixture.model import Candidate
from ..mixture.results import Comparison, Fit, Progress
from ..mixture.runner import Runner
from ..mixture.search import search
from ..mixture.settings import MAX_K, SearchSettings
from ..mixture.ties import tied_values
from ..tables import Matrix, Selection, Table, build_matrix, default_selection

if TYPE_CHECKING:
    from .view import View

MAX_NAME_LENGTH = 60
MAX_REASON_LENGTH = 2000
NOISE_NAME = "Noise"


@dataclass(frozen=True)
class Choice:
    """How the user picks among the candidates."""

    criterion: Criterion = "bic"
    retained: Candidate | None = None  # None: the lowest by the criterion
    reason: str = ""

    def __post_init__(self) -> None:
        if self.criterion not in ("bic", "icl"):
            raise InputError(f"There is no criterion called {self.criterion!r}. Choose bic or icl.")
        if len(self.reason) > MAX_REASON_LENGTH:
            raise InputError(f"The reason is past the limit of {MAX_REASON_LENGTH:,} characters. Shorten it.")


@dataclass(frozen=True, eq=False)
class Analysis:
    """Row-level as a whole. Whoever may see summaries only gets `as_summary_only()`, and reads its views."""

    table: Table
    selection: Selection
    matrix: Matrix
    settings: SearchSettings = field(default_factory=SearchSettings)
    resampling: ResamplingSettings = field(default_factory=ResamplingSettings)
    comparison: Comparison = field(default_factory=Comparison)  # empty until the search has run
    choice: Choice = field(default_factory=Choice)
    names: Mapping[Candidate, tuple[str, ...]] = field(default_factory=dict)  # "" keeps a cluster's default
    stabilities: Mapping[Candidate, Stability] = field(default_factory=dict)
    contest: KContest | None = None
    k_tests: Mapping[Candidate, KTest] = field(default_factory=dict)
    summary_only: bool = False

    def __post_init__(self) -> None:
        for candidate, stability in self.stabilities.items():
            classes = candidate.k + self.settings.noise
            if stability.candidate != candidate or not stability.suits(self.n, self.p, classes):
                raise InputError(f"The resampling results of {candidate} do not belong to this table.")

    @property
    def n(self) -> int:
        return len(self.matrix.X)

    @property
    def p(self) -> int:
        return len(self.matrix.columns)

    @property
    def partial_rows(self) -> int:
        """How many fitted rows have a missing cell."""
        return int(np.isnan(self.matrix.X).any(axis=1).sum())

    @property
    def heavily_tied_columns(self) -> tuple[str, ...]:
        """Columns in which one value holds a fifth of the rows, or whose ties cost a candidate its fit."""
        X = self.matrix.X[:: max(1, self.n // 20_000)]
        costly = any(fit.status in ("tied-values", "below-rounding") for fit in self.comparison.fits)
        return tuple(
            name
            for j, name in enumerate(self.matrix.columns)
            if tied_values(X[:, j])[1].max(initial=0) >= max(10, len(X) / 5)
            or (costly and j in self.comparison.tied_columns)
        )

    @property
    def has_results(self) -> bool:
        return any(fit.ok for fit in self.comparison.fits)

    @property
    def winner(self) -> Candidate:
        """The lowest by the chosen criterion."""
        return self.comparison.best(self.choice.criterion).candidate

    @property
    def selected(self) -> Candidate:
        """The one that the user retained, or else the winner."""
        return self.choice.retained or self.winner

    def view(self, candidate: Candidate | None = None) -> "View":
        """All the evidence on a candidate, by default the selected one."""
        from .view import View

        return View(self, self.fitted(candidate))

    def fitted(self, candidate: Candidate | None = None) -> Fitted:
        fit = self.comparison[candidate or self.selected]
        fit.require_parameters()
        return self._fitted(fit)

    def cluster_names(self, candidate: Candidate | None = None) -> tuple[str, ...]:
        """One name for each component, and one more for the noise if there is any."""
        candidate = candidate or self.selected
        given = dict(enumerate(self.names.get(candidate, ())))
        names = tuple(given.get(index) or f"Cluster {index + 1}" for index in range(candidate.k))
        return (*names, NOISE_NAME) if self.settings.noise else names

    def as_summary_only(self) -> "Analysis":
        """A copy whose views, summary and words give no row, id or single point."""
        return self.changed(summary_only=True)

    def changed(self, **fields: Any) -> "Analysis":
        """Like `dataclasses.replace`, but keeps what the views have computed."""
        new = replace(self, **fields)
        if new.matrix is self.matrix and new.settings.prior == self.settings.prior:
            vars(new)["_fitted"] = self._fitted
        return new

    @remembered
    def _fitted(self) -> Callable[[Fit], Fitted]:
        # Each entry holds two n x K arrays, so a large table keeps just enough for a side-by-side view.
        remember = lru_cache(maxsize=2 if self.n > 50_000 else 8)
        return remember(partial(Fitted, self.matrix.X, prior=self.settings.prior))


def new_analysis(
    table: Table,
    selection: Selection | None = None,
    settings: SearchSettings | None = None,
    resampling: ResamplingSettings | None = None,
) -> Analysis:
    """Check the input and build the matrix. Nothing is fitted yet."""
    selection, settings = selection or default_selection(table), settings or SearchSettings()
    matrix = build_matrix(table, selection)
    families_for(len(matrix.columns), settings.families)
    return Analysis(table, selection, matrix, settings, resampling or ResamplingSettings())


def run_search(analysis: Analysis, runner: Runner | None = None, on_progress: OnProgress = None) -> Analysis:
    """Fit the candidates that the analysis does not have yet."""
    known = analysis.comparison if analysis.comparison.fits else None
    comparison = search(analysis.matrix.X, analysis.settings, runner, on_progress, known)
    return _without_stale_contest(analysis.changed(comparison=comparison))


def extend_search(
    analysis: Analysis,
    k_values: Iterable[int] | None = None,
    runner: Runner | None = None,
    on_progress: OnProgress = None,
) -> Analysis:
    """Add values of K, by default the next three, and keep the fits already made."""
    added = next_k_values(analysis) if k_values is None else tuple(k_values)
    settings = replace(analysis.settings, k_values=(*analysis.settings.k_values, *added))
    return run_search(analysis.changed(settings=settings), runner, on_progress)


def next_k_values(analysis: Analysis) -> tuple[int, ...]:
    """What "extend the range" adds. Empty at the limit of K or of the rows."""
    top = max(analysis.settings.k_values)
    return tuple(range(top + 1, min(top + 3, MAX_K, analysis.n) + 1))


def run_stability(
    analysis: Analysis,
    candidate: Candidate | None = None,
    resampling: ResamplingSettings | None = None,
    runner: Runner | None = None,
    on_progress: OnProgress = None,
) -> Analysis:
    """Refit a candidate on resamples, and hold the contest between the leading K if there is none yet."""
    fitted, resampling = analysis.fitted(candidate), resampling or analysis.resampling
    criterion, contest = analysis.choice.criterion, analysis.contest
    contenders = contenders_of(analysis.comparison, criterion)
    needs_contest = contest is None and len(contenders) > 1
    share = 0.5 if needs_contest else 1.0
    stability = assess_stability(fitted, analysis.settings, resampling, runner, _part(on_progress, 0, share))
    if needs_contest:
        pool, draws = analysis.fitted(analysis.winner).pool, min(resampling.refits, MOST_DRAWS)
        progress = _part(on_progress, share, 1)
        contest = hold_contest(pool, contenders, criterion, analysis.settings, draws, runner, progress)
    stabilities = {**analysis.stabilities, stability.candidate: stability}
    return analysis.changed(resampling=resampling, stabilities=stabilities, contest=contest)


def run_k_test(
    analysis: Analysis,
    candidate: Candidate | None = None,
    draws: int = DEFAULT_DRAWS,
    runner: Runner | None = None,
    on_progress: OnProgress = None,
) -> Analysis:
    """The bootstrap likelihood-ratio test of a candidate against its family with one more component."""
    test = likelihood_ratio_test(analysis.fitted(candidate), analysis.settings, draws, runner, on_progress)
    return analysis.changed(k_tests={**analysis.k_tests, test.candidate: test})


def choose(
    analysis: Analysis, criterion: Criterion = "bic", retained: Candidate | None = None, reason: str = ""
) -> Analysis:
    """Rank by a criterion, or retain a candidate whatever its rank, and record why."""
    if retained is not None:
        analysis.comparison[retained].require_parameters()
    return _without_stale_contest(analysis.changed(choice=Choice(criterion, retained, reason.strip())))


def name_clusters(analysis: Analysis, names: Sequence[str], candidate: Candidate | None = None) -> Analysis:
    """Name a candidate's clusters in order. A blank name keeps the default."""
    candidate, cleaned = candidate or analysis.selected, tuple(" ".join(name.split()) for name in names)
    if len(cleaned) != candidate.k:
        raise InputError(
            f"{candidate} has {candidate.k} clusters, and {len(cleaned)} names are given. Give one for each."
        )
    if any(len(name) > MAX_NAME_LENGTH for name in cleaned):
        raise InputError(f"A cluster's name is past the limit of {MAX_NAME_LENGTH} characters. Shorten it.")
    named = analysis.changed(names={**analysis.names, candidate: cleaned})
    shown = named.cluster_names(candidate)
    if repeated := next((name for name in shown if shown.count(name) > 1), None):
        raise InputError(f"Two clusters would be called “{repeated}”. Give each its own name.")
    return named


def parse_candidate(text: str) -> Candidate:
    """A candidate written as VVV,3."""
    family, _, k = text.partition(",")
    if not k.strip().isdecimal():
        raise InputError(f"{text!r} does not name a candidate. Give a family and a K, such as VVV,3.")
    return Candidate(family_named(family).code, int(k))


def _without_stale_contest(analysis: Analysis) -> Analysis:
    contest, criterion = analysis.contest, analysis.choice.criterion
    current = (criterion, contenders_of(analysis.comparison, criterion))
    stale = contest is not None and (contest.criterion, contest.contenders) != current
    return analysis.changed(contest=None) if stale else analysis


def _part(on_progress: OnProgress, begin: float, end: float) -> OnProgress:
    if on_progress is None:
        return None
    return lambda report: on_progress(Progress(begin + (end - begin) * report.fraction, report.message))
