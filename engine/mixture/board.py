"""The state of a search, and which starts each candidate should try next.

Candidates lend each other starts: the other families' fits at the same K, and splits and merges of the
family's own fits at K - 1 and K + 1.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..arrays import Floats
from .effort import MOST_AT_ONCE, T, effort_for, promotion_plan
from .families import FAMILIES
from .model import Candidate
from .packing import pack_run
from .problem import Problem
from .results import Fit
from .standing import Standing
from .starts import FreshStarts
from .visits import Source, Visit


class Wave(NamedTuple):
    k_values: tuple[int, ...]
    fresh_starts: int = 0


class Board:
    def __init__(self, problem: Problem, candidates: Sequence[Candidate], known: Iterable[Fit] = ()) -> None:
        self.problem, self.effort = problem, effort_for(problem)
        self.standings = {c: Standing.empty(c, problem.p, self.effort.places) for c in candidates}
        self.k_values = tuple(sorted({candidate.k for candidate in candidates}))
        self._wave = 0
        self._fresh = FreshStarts(problem.points, problem.settings.seed)
        self._last_visit: dict[Candidate, int] = {}
        # For each K and family: the best run, and the wave that found it.
        self._leaders: dict[int, dict[str, tuple[Floats, int]]] = {}
        for fit in known:
            if fit.parameters is not None:
                self._lead(fit.candidate, pack_run(problem.frame.to_standard(fit.parameters)))

    def _lead(self, candidate: Candidate, run: Floats) -> None:
        self._leaders.setdefault(candidate.k, {})[candidate.family] = run, self._wave

    def record(self, standing: Standing) -> None:
        before = self.standings[standing.candidate]
        if standing.value > (before.value if before.tier == standing.tier else -math.inf):
            self._lead(standing.candidate, standing.podium.runs[0])
        self.standings[standing.candidate] = standing

    def exploring_waves(self) -> list[Wave]:
        """Upwards first, so that each K can split the one below; then odd and even K take turns."""
        ks, starts = self.k_values, self.effort.fresh_starts
        batches = [min(MOST_AT_ONCE, starts - done) for done in range(0, starts, MOST_AT_ONCE)]
        upwards = [Wave((k,), count) for k in ks for count in (batches if k > 1 else [1])]
        return upwards + [Wave(turn) for turn in (ks[-1::-2], ks[-2::-2]) if turn] * self.effort.rounds

    def exploring_visits(self, wave: Wave) -> list[Visit]:
        self._wave += 1
        standings = [
            standing for standing in self.standings.values() if standing.candidate.k in wave.k_values
        ]
        fresh = self._fresh.draw(wave.k_values[0], wave.fresh_starts) if wave.fresh_starts else []
        visits = (self._explore(standing, fresh) for standing in standings)
        return [visit for visit in visits if visit.moments or visit.sources]

    def _explore(self, standing: Standing, fresh: list[Floats]) -> Visit:
        candidate, effort = standing.candidate, self.effort
        (family, k), since = candidate, self._last_visit.get(candidate, 0)
        self._last_visit[candidate] = self._wave
        if k == 1:
            return Visit(standing, effort.race, fresh)
        lent = [
            run[0]
            for other, (run, wave) in self._leaders.get(k, {}).items()
            if wave >= since and other != family
        ]
        unsettled, sources = standing.hits < effort.settled_hits, []
        for source_k in (k - 1, k + 1, k):
            run, wave = self._leaders.get(source_k, {}).get(family, (None, 0))
            if run is not None and (unsettled or wave >= since):
                sources.append(Source(run, source_k, effort.variations))
        return Visit(standing, effort.race, fresh + lent, sources, self._wave)

    def promoting_visits(self, tier: int) -> list[Visit]:
        """Each candidate's optima race again on more rows."""
        self._wave += 1
        plan, last = promotion_plan(self.problem, tier), tier == len(self.problem.tiers) - 1
        return [Visit(standing, plan, rerun_on=tier, report=last) for standing in self.standings.values()]

    def refining_visits(self, tier: int) -> list[Visit]:
        self._wave += 1
        plan, last, visits = promotion_plan(self.problem, tier), tier == len(self.problem.tiers) - 1, []
        plan = plan._replace(
            first_steps=T("rfirst", 2),
            semifinalists=T("rsemi", 3),
            second_steps=T("rsecond", 0),
            for_neighbours=True,
        )
        for (family, k), standing in self.standings.items():
            if k > 1:
                lent = [
                    run[0]
                    for other, (run, _) in self._leaders.get(k, {}).items()
                    if other != family and sum(a != b for a, b in zip(other, family)) <= T("near", 1)
                ]
                sources = [
                    Source(self._leaders[j][family][0], j, T("rvary", 2))
                    for j in (k - 1, k + 1)
                    if family in self._leaders.get(j, {})
                ]
                visits.append(Visit(standing, plan, lent, sources, self._wave, report=last))
        return visits

    def mending_visits(self, tier: int) -> list[Visit]:
        """A sample can mislead. A candidate that now trails a model nested in it starts again from that one."""
        self._wave += 1
        plan, last, visits = promotion_plan(self.problem, tier), tier == len(self.problem.tiers) - 1, []
        for (family, k), standing in self.standings.items():
            ahead = [
                other
                for other in self.standings.values()
                if other.value > standing.value + plan.margin
                and (other.candidate == (family, k - 1) or other.candidate.k == k)
                and FAMILIES[family].contains(FAMILIES[other.candidate.family])
            ]
            if ahead:
                best = sorted(ahead, key=lambda other: -other.value)[:2]
                moments = [other.podium.runs[0, 0] for other in best if other.candidate.k == k]
                sources = [Source(o.podium.runs[0], k - 1, 3) for o in best if o.candidate.k < k]
                visits.append(Visit(standing, plan, moments, sources, self._wave, report=last))
        return visits
