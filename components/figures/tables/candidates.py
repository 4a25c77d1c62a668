"""The comparison of candidates."""

import math
from collections.abc import Sequence

from ....engine.mixture.criteria import Criterion
from ....engine.mixture.families import FAMILIES
from ....engine.mixture.model import Candidate
from ....engine.mixture.results import Comparison, Fit
from .sheet import Field, Sheet


def candidates_sheet(
    comparison: Comparison,
    criterion: Criterion = "bic",
    selected: Candidate | None = None,
    fits: Sequence[Fit] | None = None,
) -> Sheet:
    """Every candidate, best first and failures last; or just these `fits`, in their order."""
    if fits is None:
        fits = best_first(comparison, criterion)
    lowest = min((fit.score(criterion) for fit in comparison.fits if fit.ok), default=math.nan)
    name = criterion.upper()

    def figure(key: str, title: str, number_format: str, help: str) -> Field:
        return Field(key, title, [getattr(fit, key) if fit.ok else None for fit in fits], number_format, help)

    codes = [fit.candidate.family for fit in fits]
    gaps = [fit.score(criterion) - lowest for fit in fits]
    columns = [
        Field("family", "Family", codes, help="Volume, shape and orientation: Equal, Variable or Identity"),
        Field("k", "K", [fit.candidate.k for fit in fits], "d", "The number of Gaussian components"),
        Field("description", "Clusters are", [FAMILIES[code].description for code in codes]),
        figure("loglik", "Log-likelihood", ",.1f", "Higher is a closer fit"),
        Field("n_parameters", "Parameters", [fit.n_parameters for fit in fits], ",d", "Free parameters, d"),
        figure("bic", "BIC", ",.1f", "−2 log-likelihood + d ln n. Lower is better"),
        Field(
            "gap", f"{name} gap", gaps, ",.1f", f"How far above the lowest {name}. Under 6 is a close call"
        ),
        figure("icl", "ICL", ",.1f", "BIC plus a penalty for overlap. Lower is better"),
        figure("aic", "AIC", ",.1f", "−2 log-likelihood + 2d. Lower is better"),
        figure("sabic", "SABIC", ",.1f", "BIC with n replaced by (n + 2)/24. Lower is better"),
        figure("entropy", "Entropy", ".3f", "Relative entropy: 1 when every assignment is certain"),
        figure("smallest_cluster", "Smallest cluster", ",d", "Rows assigned to the smallest component"),
        Field("starts_tried", "Starts", [fit.starts_tried for fit in fits], ",d", "Starts tried"),
        figure("starts_at_best", "Reached best", ",d", "Starts that reached this fit"),
        figure("iterations", "Iterations", ",d", "EM iterations of the best start"),
        Field(
            "converged", "Converged", [("yes" if fit.converged else "no") if fit.ok else None for fit in fits]
        ),
        Field("status", "Status", [fit.status for fit in fits]),
        Field("reason", "Why not fitted", [fit.reason for fit in fits]),
    ]
    reading = (
        f"Ranked by {name}. Lower is better for every criterion; mclust prints the negative of BIC and ICL."
    )
    marked = next((row for row, fit in enumerate(fits) if fit.candidate == selected), None)
    return Sheet("candidates", "Candidates", reading, columns, marked=marked)


def best_first(comparison: Comparison, criterion: Criterion) -> list[Fit]:
    """Failures come last. Scores are rounded, so that families which coincide keep the simplest first."""
    return sorted(comparison.fits, key=lambda fit: round(fit.score(criterion), 6) if fit.ok else math.inf)
