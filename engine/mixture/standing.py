"""One candidate's progress in a search, and the races that advance it."""

import math
from dataclasses import dataclass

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


@dataclass(eq=False)
class Standing:
    candidate: Candidate
    podium: Podium
    tier: int = 0  # the rows on which the podium's values were found
    starts_tried: int = 0

    @classmethod
    def empty(cls, candidate: Candidate, p: int, places: int) -> "Standing":
        runs = np.zeros((places, 2, *block_shape(p, candidate.k)))
        records = np.full((places, RECORD_FIELDS), -math.inf)
        return cls(candidate, Podium(runs, records, np.zeros(TALLY_FIELDS, dtype=np.int64)))

    def copy(self) -> "Standing":
        runs, records, tally = self.podium
        return Standing(
            self.candidate, Podium(runs.copy(), records.copy(), tally.copy()), self.tier, self.starts_tried
        )

    def emptied(self, tier: int) -> "Standing":
        standing = self.copy()
        standing.tier, standing.podium.records[:] = tier, -math.inf
        return standing

    @property
    def hits(self) -> float:
        return float(self.podium.records[0, HITS])

    @property
    def value(self) -> float:
        return float(self.podium.records[0, VALUE])

    @property
    def placed(self) -> int:
        return int(np.count_nonzero(self.podium.records[:, VALUE] > -math.inf))


class Bench:
    """Scratch memory for races at one K. One thread uses it at a time."""

    def __init__(self, problem: Problem, k: int, stop: Stop) -> None:
        self.problem, self.stop = problem, stop
        self.limits = problem.limits(k)
        self.memory: Memory = allocate(problem.p, k, problem.has_gaps, stop.flag)

    @property
    def tied_columns(self) -> Ints:
        return self.problem.frame.columns[np.flatnonzero(self.memory.tied)]

    def race(self, standing: Standing, runs: Floats, plan: Plan, history: Floats | None = None) -> None:
        """Race `runs` for places on the standing's podium. The first runs may have records as `history`."""
        records = np.zeros((len(runs), RECORD_FIELDS))
        records[:, HITS] = 1
        if history is not None:
            records[: len(history)] = history
        spec, rows = self.problem.spec(standing.candidate), self.problem.tiers[standing.tier]
        race(rows, runs, records, plan, standing.podium, self.limits, spec, self.memory)
        self.stop.check()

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
