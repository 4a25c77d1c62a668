"""The search over candidates.

Work goes in waves of visits. A visit sees only what earlier waves found, and its random numbers depend on
the candidate and the wave, so no result depends on the number of workers or on who finishes first.
"""

import time
from collections.abc import Callable, Sequence
from itertools import groupby

from ..arrays import Floats
from ..errors import InputError
from .board import Board
from .effort import CONTENDING_GAP, MOST_ROWS_REFINED, T, polishing_plan
from .families import FAMILIES, families_for
from .model import Candidate
from .problem import Problem, checked, prepare
from .results import Comparison, Fit, Progress
from .runner import Runner, ThreadRunner
from .settings import SearchSettings
from .soundness import shortage
from .standing import Bench
from .visits import Visit, run_visits

Listener = Callable[[Progress], None]

# Multiplications in one pass, summed over a task's visits, from which a task is worth handing over.
_TASK_WORK = 400_000
_PREVIEW_SECONDS = 0.3


def _work(problem: Problem, visit: Visit) -> int:
    """About the multiplications in one pass of this visit."""
    (family, k), p = visit.standing.candidate, problem.p
    rows = problem.tiers[visit.rerun_on or visit.standing.tier].weights.size
    return rows * k * (20 + 6 * p + (0 if FAMILIES[family].is_diagonal else p * p))


def _tasks(problem: Problem, visits: Sequence[Visit]) -> list[list[Visit]]:
    """Visits of one K, bundled when they are small. How they are bundled changes no result."""
    tasks = []
    levels = [list(level) for _, level in groupby(visits, lambda visit: visit.standing.candidate.k)]
    for level in reversed(levels):
        parts = max(sum(_work(problem, visit) for visit in level) // _TASK_WORK, 2 if len(levels) == 1 else 1)
        parts = min(parts, len(level))
        tasks += [level[::-1][first::parts] for first in range(parts)]
    return tasks


class _Search:
    def __init__(
        self, board: Board, runner: Runner, settled: Sequence[Fit], listener: Listener | None
    ) -> None:
        self.board, self.problem, self.runner, self.listener = board, board.problem, runner, listener
        self.fits = {fit.candidate: fit for fit in settled}
        self.tied_columns: set[int] = set()
        self.next_preview = time.monotonic() + _PREVIEW_SECONDS

    def comparison(self) -> Comparison:
        return Comparison(
            tuple(self.fits.values()), self.problem.sample_rows, tuple(sorted(self.tied_columns))
        )

    def run(self) -> Comparison:
        board, tiers = self.board, self.problem.tiers
        # Shares of the progress bar: rows times the passes that a stage usually takes.
        waves = board.exploring_waves()
        costs = [300 * tiers[0].total_weight] + [20 * rows.total_weight for rows in tiers[1:]]
        marks = [0.97 * sum(costs[:stage]) / sum(costs) for stage in range(len(costs) + 1)]
        sizes = [
            sum(wave.k_values) / (1 + index / len(board.k_values)) ** 2 for index, wave in enumerate(waves)
        ]
        for index, wave in enumerate(waves):
            span = (marks[1] * sum(sizes[:end]) / sum(sizes) for end in (index, index + 1))
            self.run_wave(board.exploring_visits(wave), "Trying starts", *span)
        last, lone = len(tiers) - 1, len(board.standings) == 1
        for tier in range(1, last + 1) if self.problem.sample_rows else [] if lone else [last]:
            self.promote(tier, marks[tier], marks[tier + 1])
        self.run_wave(self.polishing_visits(), "Polishing the contenders", marks[-1], 1.0)
        return self.comparison()

    def promote(self, tier: int, begin: float, end: float) -> None:
        board, sampled = self.board, self.problem.sample_rows
        message = (
            "Finishing on all the rows" if tier == len(self.problem.tiers) - 1 else "Checking on more rows"
        )
        refined = sampled and self.problem.tiers[tier].total_weight <= T("refine", MOST_ROWS_REFINED)
        middle = (begin + end) / 2 if refined else end
        self.run_wave(board.promoting_visits(tier), message, begin, middle)
        if refined:
            self.run_wave(board.refining_visits(tier), message, middle, end)
        for _ in range(2 if sampled else 0):
            self.run_wave(board.mending_visits(tier), message, end, end)

    def polishing_visits(self) -> list[Visit]:
        sound = [fit for fit in self.fits.values() if fit.ok]
        bic, icl = min((fit.bic for fit in sound), default=0), min((fit.icl for fit in sound), default=0)
        gap, plan = CONTENDING_GAP + 1e-3 * self.problem.n, polishing_plan(self.problem)
        return [
            Visit(standing, plan, rerun_on=len(self.problem.tiers) - 1, report=True)
            for candidate, standing in self.board.standings.items()
            if len(self.board.standings) == 1
            or self.fits[candidate].bic < bic + gap
            or self.fits[candidate].icl < icl + gap
        ]

    def run_wave(self, visits: Sequence[Visit], message: str, begin: float, end: float) -> None:
        tasks = _tasks(self.problem, visits)
        for done, outcome in enumerate(self.runner.map(run_visits, self.problem, tasks), 1):
            for standing in outcome.standings:
                self.board.record(standing)
            self.fits.update((fit.candidate, fit) for fit in outcome.fits)
            self.tied_columns.update(outcome.tied_columns)
            if self.listener:
                news = self.preview() if not outcome.fits else True
                fraction = begin + (end - begin) * done / len(tasks)
                self.listener(Progress(fraction, message, self.comparison() if news else None))

    def preview(self) -> bool:
        """Score a few candidates' fits so far on all the rows, spending a small share of the time on it."""
        began, scored = time.monotonic(), False
        for candidate, standing in self.board.standings.items():
            if began >= self.next_preview and candidate not in self.fits and standing.placed:
                self.fits[candidate], scored = (
                    Bench(self.problem, candidate.k, self.runner.stop).fit(standing),
                    True,
                )
                if time.monotonic() > began + 0.02:
                    break
        if scored:
            self.next_preview = began + max(_PREVIEW_SECONDS, 20 * (time.monotonic() - began))
        return scored


def fit_all(
    problem: Problem,
    candidates: Sequence[Candidate],
    runner: Runner,
    settled: Sequence[Fit] = (),
    on_progress: Listener | None = None,
) -> Comparison:
    """Fit the candidates, given in order of K. `settled` fits join the result and lend starts."""
    s = _Search(Board(problem, candidates, settled), runner, settled, on_progress)
    result = s.run()
    search.passes = s.passes = sum(x.podium.tally[0] for x in s.board.standings.values())
    return result


def search(
    X: Floats,
    settings: SearchSettings | None = None,
    runner: Runner | None = None,
    on_progress: Listener | None = None,
    known: Comparison | None = None,
) -> Comparison:
    """Fit every candidate that the settings name. NaN is a missing cell.

    The fits of `known`, a finished search of the same rows, are kept as they are.
    """
    X, settings, known = checked(X), settings or SearchSettings(), known or Comparison()
    (n, p), k_values = X.shape, settings.k_values
    if k_values[0] > n:
        raise InputError(f"K = {k_values[0]} is more than the {n} rows. Choose a smaller K.")
    families, settled, candidates = families_for(p, settings.families), list(known.fits), []
    for candidate in (Candidate(family, k) for k in k_values for family in families):
        if candidate in known:
            continue
        if failed := shortage(candidate, n, p, settings):
            settled.append(failed)
        else:
            candidates.append(candidate)
    if not candidates:
        return Comparison(tuple(settled), known.sample_rows, known.tied_columns)
    problem = prepare(X, settings, candidates[-1].k)
    found = fit_all(problem, candidates, runner or ThreadRunner(), settled, on_progress)
    return Comparison(
        found.fits, found.sample_rows, tuple(sorted({*found.tied_columns, *known.tied_columns}))
    )
