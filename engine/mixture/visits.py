"""A visit: one race for one candidate. This is the work that runs on threads or on a cluster."""

from collections.abc import Sequence
from typing import NamedTuple

from ..arrays import Floats
from .kernels.race import Plan
from .packing import empty_runs
from .problem import Problem
from .results import Fit
from .runner import Stop
from .standing import Bench, Standing
from .starts import random_state, write_variations


class Source(NamedTuple):
    """A run to split, merge or both."""

    run: Floats
    k: int
    variations: int


class Visit(NamedTuple):
    standing: Standing
    plan: Plan
    moments: Sequence[Floats] = ()
    sources: Sequence[Source] = ()
    wave: int = 0
    rerun_on: int | None = None  # the tier on which the podium's own runs race again
    report: bool = False


class Outcome(NamedTuple):
    standings: list[Standing]
    fits: list[Fit]
    tied_columns: list[int]


def run_visit(bench: Bench, visit: Visit) -> Standing:
    problem, before = bench.problem, visit.standing
    family, k = before.candidate
    own = 0 if visit.rerun_on is None else before.placed
    standing = before.copy() if visit.rerun_on is None else before.emptied(visit.rerun_on)
    filled = own + len(visit.moments)
    runs = empty_runs(filled + sum(source.variations for source in visit.sources), problem.p, k)
    runs[:own] = before.podium.runs[:own]
    for index, block in enumerate(visit.moments, own):
        runs[index, 0] = block
    state = random_state(problem.settings.seed, k, int.from_bytes(family.encode()), visit.wave)
    for source in visit.sources:
        write_variations(
            runs[filled : filled + source.variations],
            before.candidate,
            source.run,
            source.k,
            problem.points,
            state,
        )
        filled += source.variations
    bench.race(standing, runs, visit.plan, before.podium.records[:own])
    if own and not standing.placed:
        # Each run had paused on a sound plateau and collapsed beyond it. Keep the plateau, as not converged.
        runs[:own] = before.podium.runs[:own]
        bench.race(standing, runs[:own], Plan(most_steps=1, attempts=own), before.podium.records[:own])
    standing.starts_tried += filled - own
    return standing


def run_visits(problem: Problem, visits: Sequence[Visit], stop: Stop) -> Outcome:
    """Visits to candidates of one K."""
    bench = Bench(problem, visits[0].standing.candidate.k, stop)
    standings = [run_visit(bench, visit) for visit in visits]
    fits = [bench.fit(standing) for standing, visit in zip(standings, visits, strict=True) if visit.report]
    return Outcome(standings, fits, bench.tied_columns.tolist())
