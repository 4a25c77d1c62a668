"""Information criteria. Lower is better for all of them."""

import math
from typing import Literal

Criterion = Literal["bic", "icl"]


def bic(loglik: float, n_parameters: int, n: float) -> float:
    return -2 * loglik + n_parameters * math.log(n)


def aic(loglik: float, n_parameters: int) -> float:
    return -2 * loglik + 2 * n_parameters


def sabic(loglik: float, n_parameters: int, n: float) -> float:
    return bic(loglik, n_parameters, (n + 2) / 24)


def icl(loglik: float, n_parameters: int, n: float, log_largest_posteriors: float) -> float:
    """BIC plus a penalty for overlap. The last argument is the sum over rows of ln max posterior."""
    return bic(loglik + log_largest_posteriors, n_parameters, n)


def relative_entropy(total_entropy: float, n: float, classes: int) -> float:
    """1 when every row belongs to one class for sure, 0 when the posteriors say nothing."""
    return 1.0 if classes == 1 else 1 - total_entropy / (n * math.log(classes))
