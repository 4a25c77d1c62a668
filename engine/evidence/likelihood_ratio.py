"""Does one more component fit better than chance allows? The parametric bootstrap test of K against K + 1."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..mixture.fitting import fit_candidate
from ..mixture.model import Candidate, Parameters
from ..mixture.runner import Runner, Stop
from ..mixture.scoring import simulate
from ..mixture.settings import MAX_K, SearchSettings
from .draws import OnProgress, draw_rng, draw_seed, run_draws
from .fitted import Fitted

DEFAULT_DRAWS = 99
MAX_DRAWS = 9999


@dataclass(frozen=True, eq=False)
class KTest:
    """Summary: `candidate` against the same family with one more component."""

    candidate: Candidate
    statistic: float  # twice the gain in log-likelihood; NaN if the data have no sound fit with K + 1
    null_statistics: Floats  # of the usable draws
    failed: int  # draws on which either model had no sound fit; they do not count towards p
    sample_rows: int | None  # a large table is tested on a random sample of this size

    @property
    def usable(self) -> int:
        return len(self.null_statistics)

    @property
    def draws(self) -> int:
        return self.usable + self.failed

    @property
    def p_value(self) -> float:
        return (1 + int(np.count_nonzero(self.null_statistics >= self.statistic))) / (1 + self.usable)

    @property
    def at_floor(self) -> bool:
        """No draw reached the statistic: p is the smallest that this many draws can give."""
        return self.usable > 0 and bool(self.null_statistics.max() < self.statistic)


@dataclass(frozen=True, eq=False)
class _Plan:
    X: Floats
    candidate: Candidate
    null: Parameters
    search: SearchSettings


def likelihood_ratio_test(
    fitted: Fitted,
    search: SearchSettings,
    draws: int = DEFAULT_DRAWS,
    runner: Runner | None = None,
    on_progress: OnProgress = None,
) -> KTest:
    candidate, pool = fitted.fit.candidate, fitted.pool
    if not 1 <= draws <= MAX_DRAWS:
        raise InputError(f"The test's number of draws must be between 1 and the limit of {MAX_DRAWS:,}.")
    if candidate.k >= MAX_K:
        raise InputError(f"The test needs one more component, past the limit of {MAX_K}. Test a smaller K.")
    rng = draw_rng(search.seed, "observed", 0)
    X = pool.X[pool.draw(min(len(pool.free), pool.limit), rng)[0]]
    # The data get the same effort as each draw. The search's stronger optimum would make p too small.
    observed = _gain(
        _Plan(X, candidate, fitted.parameters, search), X, rng, runner.stop if runner else Stop()
    )
    if observed is None:
        return KTest(candidate, math.nan, np.zeros(0), draws, None)
    statistic, null = observed
    plan = _Plan(X, candidate, null, search)
    outcomes = run_draws(
        _draw_once, plan, draws, X.size * (candidate.k + 1), "Testing K, draw", runner, on_progress
    )
    statistics = np.array([outcome for outcome in outcomes if outcome is not None], dtype=np.float64)
    sample_rows = len(X) if len(X) < len(pool.X) else None
    return KTest(candidate, statistic, statistics, draws - len(statistics), sample_rows)


def _gain(plan: _Plan, X: Floats, rng: np.random.Generator, stop: Stop) -> tuple[float, Parameters] | None:
    """The statistic on `X`, and the smaller model's estimate."""
    (family, k), settings = plan.candidate, replace(plan.search, seed=draw_seed(rng))
    smaller = fit_candidate(X, plan.candidate, settings, start=plan.null, stop=stop)
    if not smaller.ok:
        smaller = fit_candidate(X, plan.candidate, settings, stop=stop)
    if not smaller.ok or not (larger := fit_candidate(X, Candidate(family, k + 1), settings, stop=stop)).ok:
        return None
    return max(2 * (larger.loglik - smaller.loglik), 0.0), smaller.require_parameters()


def _draw_once(plan: _Plan, number: int, stop: Stop) -> float | None:
    rng = draw_rng(plan.search.seed, "test", number)
    outcome = _gain(plan, simulate_like(plan.X, plan.null, rng), rng, stop)
    return None if outcome is None else outcome[0]


def simulate_like(X: Floats, parameters: Parameters, rng: np.random.Generator) -> Floats:
    """A table from the model, noise included, that lacks the same cells as `X`."""
    weights = parameters.weights / parameters.weights.sum()
    drawn = simulate(Parameters(weights, parameters.means, parameters.covariances), len(X), rng)[0]
    if parameters.noise_log_widths is not None:
        noise = rng.random(len(X)) < parameters.noise_weight
        middle = (np.nanmin(X, axis=0) + np.nanmax(X, axis=0)) / 2
        offsets = rng.uniform(-0.5, 0.5, (np.count_nonzero(noise), X.shape[1]))
        drawn[noise] = middle + offsets * np.exp(parameters.noise_log_widths)
    drawn = rng.permutation(drawn)
    drawn[np.isnan(X)] = np.nan
    return drawn
