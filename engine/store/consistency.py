"""Checks that a loaded analysis holds together. Compiled loops trust shapes, so forgeries must fail."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..analysis import Analysis
from ..mixture.families import families_for
from ..mixture.results import Fit
from ..mixture.settings import MAX_COLUMNS, MAX_K
from ..tables.limits import LARGEST_VALUE


def check_consistent(analysis: Analysis) -> None:
    """Raise ValueError, or an InputError, unless it does."""
    _check_matrix(analysis)
    comparison = analysis.comparison
    _require(not analysis.summary_only)
    _require(len({fit.candidate for fit in comparison.fits}) == len(comparison.fits))
    _require(all(0 <= column < analysis.p for column in comparison.tied_columns))
    for fit in comparison.fits:
        _check_fit(fit, analysis)
    contenders = analysis.contest.contenders if analysis.contest else ()
    retained = [analysis.choice.retained] if analysis.choice.retained else []
    for candidate in (*retained, *contenders, *analysis.stabilities, *analysis.k_tests):
        comparison[candidate].require_parameters()
    _require(all(test.null_statistics.ndim == 1 for test in analysis.k_tests.values()))


def _check_matrix(analysis: Analysis) -> None:
    matrix, table, selection = analysis.matrix, analysis.table, analysis.selection
    X, n, p = matrix.X, analysis.n, analysis.p
    _require(X.shape == (n, p) and X.flags.c_contiguous and n > 0 and 0 < p <= MAX_COLUMNS)
    _require(not np.isnan(X).all(axis=1).any() and max(np.nanmax(X), -np.nanmin(X)) <= LARGEST_VALUE)
    _require(tuple(transform.column for transform in matrix.transforms) == matrix.columns)
    _require_indexes(matrix.rows, (n,), table.n_rows)
    for group in matrix.left_out_rows:
        _require_indexes(group.rows, (len(group.rows),), table.n_rows)
    for name in filter(None, (*matrix.columns, selection.label_column, selection.id_column)):
        table.column(name)


def _check_fit(fit: Fit, analysis: Analysis) -> None:
    (family, k), p, parameters = fit.candidate, analysis.p, fit.parameters
    _require(family in families_for(p) and 1 <= k <= MAX_K and fit.n == analysis.n)
    _require(fit.ok == (parameters is not None))
    if parameters is None:
        return
    arrays = [(parameters.weights, (k,)), (parameters.means, (k, p)), (parameters.covariances, (k, p, p))]
    if parameters.noise_log_widths is not None:
        arrays.append((parameters.noise_log_widths, (p,)))
    _require(all(array.shape == shape and np.isfinite(array).all() for array, shape in arrays))
    _require(parameters.has_noise == analysis.settings.noise and np.isfinite(fit.loglik))
    _require(parameters.weights.min() >= 0 and parameters.noise_weight >= 0)
    _require(abs(parameters.weights.sum() + parameters.noise_weight - 1) < 1e-6)
    np.linalg.cholesky(parameters.covariances)


def _require_indexes(array: NDArray[Any], shape: tuple[int, ...], size: int) -> None:
    _require(array.shape == shape and array.min(initial=0) >= 0 and array.max(initial=0) < size)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("the parts of the analysis disagree")
