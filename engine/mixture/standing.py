"""One candidate's progress in a search, and the races that advance it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from . import criteria
from .families import FAMILIES
from .kernels.layout import (
    CONVERGED,
    HITS,
    ITERATIONS,
    RECORD_FIELDS,
    SINGULAR,
    SOUND,
    VALUE,
    Memory,
    allocate,
    block_shape,
)
from .kernels.race import FAILURES, TALLY_FIELDS, Plan, Podium, race
from .kernels.scores import ENTROPY, LOG_LARGEST, LOGLIK, SIZES, score
from .model import Candidate
from .packing import unpack_block
from .problem import Problem
from .results import Fit
from .runner import Stop
from .scoring import outputs
from .soundness import explain_failure


class Standing(NamedTuple):
    candidate: Candidate
    podium: Podium
    tier: int = 0  # the rows on which the podium's values were found
    starts_tried: int = 0
    value: float = -math.inf  # the leader's

    @property
    def hits(self) -> float:
        return float(self.podium.records[0, HITS])

    @property
    def placed(self) -> int:
        return int(np.count_nonzero(self.podium.records[:, VALUE] > -math.inf))


def empty_podium(p: int, k: int, places: int) -> Podium:
    records = np.full((places, RECORD_FIELDS), -math.inf)
    return Podium(np.zeros((places, 2, *block_shape(p, k))), records, np.zeros(TALLY_FIELDS, dtype=np.int64))


def stacked(podiums: Sequence[Podium]) -> Podium:
    return Podium(*map(np.array, zip(*podiums, strict=True)))


def new_records(count: int) -> Floats:
    records = np.zeros((count, RECORD_FIELDS))
    records[:, HITS] = 1
    return records


class Bench:
    """Scratch memory for races at one K. One thread uses it at a time."""

    def __init__(self, problem: Problem, k: int, stop: Stop) -> None:
        self.problem, self.k, self.stop = problem, k, stop
        self.limits = problem.limits(k)
        self.memory: Memory = allocate(problem.p, k, problem.has_gaps, stop.flag)

    @property
    def tied_columns(self) -> Ints:
        return self.problem.frame.columns[self.memory.tied.nonzero()]

    def race(
        self, standings: Sequence[Standing], runs: Floats, records: Floats, bounds: Sequence[int], plan: Plan
    ) -> list[Standing]:
        """New standings, after each has raced the runs between its bounds. All are on one tier."""
        podiums = stacked([standing.podium for standing in standings])
        specs = np.array([self.problem.spec(standing.candidate) for standing in standings])
        rows = self.problem.tiers[standings[0].tier]
        race(rows, runs, records, np.array(bounds), specs, plan, podiums, self.limits, self.memory)
        self.stop.check()
        values = podiums.records[:, 0, VALUE].tolist()
        return [
            Standing(old.candidate, Podium(*podium), old.tier, old.starts_tried, value)
            for old, value, *podium in zip(standings, values, *podiums, strict=True)
        ]

    def climb(self, candidate: Candidate, runs: Floats, plan: Plan) -> Standing:
        """Advance an array of one run on the exact rows, in place."""
        podium = empty_podium(self.problem.p, self.k, 1)
        standing = Standing(candidate, podium, len(self.problem.tiers) - 1, 1)
        return self.race([standing], runs, new_records(1), (0, 1), plan)[0]

    def fit(self, standing: Standing, renumber: bool = True) -> Fit:
        """The leader's parameters in the data's units, scored on all the rows."""
        problem, candidate, (runs, records, tally) = self.problem, standing.candidate, standing.podium
        k, noise = candidate.k, problem.settings.noise
        n_parameters = FAMILIES[candidate.family].n_parameters(k, problem.p, noise)
        totals, rows = np.zeros(SIZES + k + 1), problem.tiers[-1]
        if standing.value > -math.inf:
            code = score(
                rows, runs[0].copy(), 1, self.limits, problem.spec(candidate), self.memory, totals, outputs(0)
            )
        else:
            code = int(tally[FAILURES:].argmax()) or SINGULAR
        if code != SOUND:
            status, reason = explain_failure(code, candidate, problem.p, problem.settings.prior)
            return Fit(candidate, problem.n, n_parameters, status, reason, starts_tried=standing.starts_tried)
        weights, means, covariances = unpack_block(self.memory.blocks[0], k)
        if renumber:
            order = np.lexsort((means[:, 0], -weights.round(7)))
            weights, means, covariances = weights[order], means[order], covariances[order]
        sums = totals.tolist()
        loglik = sums[LOGLIK] + problem.log_jacobian
        return Fit(
            candidate=candidate,
            n=problem.n,
            n_parameters=n_parameters,
            parameters=problem.frame.from_standard(weights, means, covariances, problem.noise_log_widths),
            loglik=loglik,
            icl=criteria.icl(loglik, n_parameters, problem.n, sums[LOG_LARGEST]),
            entropy=criteria.relative_entropy(sums[ENTROPY], rows.total_weight, k + noise),
            smallest_cluster=round(min(sums[SIZES : SIZES + k])),
            starts_tried=standing.starts_tried,
            starts_at_best=int(records[0, HITS]),
            iterations=int(records[0, ITERATIONS]),
            converged=bool(records[0, CONVERGED]),
        )
