"""From which directions are the clusters best seen? (Scrucca 2010)"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..mixture.model import Parameters

DEFAULT_LAMBDA = 0.5
NEGLIGIBLE = 1e-10  # eigenvalues are those of standardised data, so this is relative

Method = Literal["model", "pca"]


@dataclass(frozen=True, eq=False)
class Projection:
    """Summary: d directions by falling eigenvalue, with the components as seen along them.

    d is the number of columns, or fewer if the data span fewer dimensions. Model-based coordinates have
    variance 1; principal components have their eigenvalue as variance.
    """

    method: Method
    lam: float | None  # 1: only means count; 0: only spreads count. None for PCA
    eigenvalues: Floats  # (d,)
    centre: Floats  # (p,)
    directions: Floats  # (p, d) in the data's units
    loadings: Floats  # (p, d) weights of the standardised columns, each direction of length 1
    correlations: Floats  # (p, d) of each column with each direction
    parameters: Parameters  # the mixture in the d coordinates, for ellipses

    @property
    def shares(self) -> Floats:
        total = self.eigenvalues.sum()
        return self.eigenvalues / total if total else self.eigenvalues

    @property
    def informative(self) -> int:
        """How many directions tell components apart. The rest only show the remaining spread."""
        return int(np.count_nonzero(self.eigenvalues))

    def coordinates(self, X: Floats, count: int | None = None) -> Floats:
        """Row-level: complete rows along the first `count` directions."""
        return (X - self.centre) @ self.directions[:, :count]


def model_projection(
    parameters: Parameters, centre: Floats, covariance: Floats, lam: float = DEFAULT_LAMBDA
) -> Projection:
    """Solve M v = l S v. `centre` and `covariance` (S, divisor n) are the data's."""
    if not 0 <= lam <= 1:
        raise InputError(f"Lambda is {lam}. Choose a value from 0 (spreads only) to 1 (means only).")
    variances, axes = _principal_axes(covariance)
    # In whitened coordinates S is the identity, which leaves an ordinary eigenproblem.
    whiten = axes / np.sqrt(variances)
    weights = parameters.weights / parameters.weights.sum()
    offsets = (parameters.means - weights @ parameters.means) @ whiten
    between = offsets.T @ (offsets * weights[:, None])
    spreads = whiten.T @ parameters.covariances @ whiten
    unusual = spreads - np.tensordot(weights, spreads, 1)
    kernel = 2 * lam * between @ between + 2 * (1 - lam) * np.tensordot(weights, unusual @ unusual, 1)
    eigenvalues, vectors = (part[..., ::-1].copy() for part in np.linalg.eigh(kernel))
    idle = eigenvalues < NEGLIGIBLE
    eigenvalues[idle] = 0
    # Any basis of the null space solves it. The one that shows most spread makes plots repeatable.
    rest = vectors[:, idle]
    vectors[:, idle] = rest @ np.linalg.eigh(rest.T @ (variances[:, None] * rest))[1][:, ::-1]
    return _along(whiten @ vectors, eigenvalues, "model", lam, parameters, centre, covariance)


def pca_projection(parameters: Parameters, centre: Floats, covariance: Floats) -> Projection:
    """Principal components of the standardised columns, which know nothing of the clusters."""
    variances, axes = _principal_axes(covariance)
    return _along(axes, variances, "pca", None, parameters, centre, covariance)


def parameters_of(whole: Parameters, components: list[int]) -> Parameters:
    return Parameters(whole.weights[components], whole.means[components], whole.covariances[components])


def mixture_moments(parameters: Parameters) -> tuple[Floats, Floats]:
    """The mean and covariance that the Gaussian components imply."""
    weights = parameters.weights / parameters.weights.sum()
    centre = weights @ parameters.means
    offsets = parameters.means - centre
    return centre, np.tensordot(weights, parameters.covariances, 1) + offsets.T @ (offsets * weights[:, None])


def _column_spreads(covariance: Floats) -> Floats:
    spreads = np.sqrt(np.diag(covariance))
    return np.where(spreads > 0, spreads, 1.0)


def _principal_axes(covariance: Floats) -> tuple[Floats, Floats]:
    """The correlation matrix's positive eigenvalues, largest first, and their axes in the data's units."""
    spreads = _column_spreads(covariance)
    variances, axes = np.linalg.eigh(covariance / np.outer(spreads, spreads))
    kept = np.flatnonzero(variances > 1e-13 * variances[-1])[::-1]
    return variances[kept], axes[:, kept] / spreads[:, None]


def _along(
    directions: Floats,
    eigenvalues: Floats,
    method: Method,
    lam: float | None,
    parameters: Parameters,
    centre: Floats,
    covariance: Floats,
) -> Projection:
    spreads = _column_spreads(covariance)[:, None]
    loadings = directions * spreads
    signs = np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(loadings.shape[1])])
    directions = directions * signs
    with_columns = covariance @ directions
    return Projection(
        method=method,
        lam=lam,
        eigenvalues=eigenvalues,
        centre=centre,
        directions=directions,
        loadings=loadings * signs / np.linalg.norm(loadings, axis=0),
        correlations=with_columns / spreads / np.sqrt(np.sum(directions * with_columns, axis=0)),
        parameters=Parameters(
            parameters.weights,
            (parameters.means - centre) @ directions,
            directions.T @ parameters.covariances @ directions,
        ),
    )
