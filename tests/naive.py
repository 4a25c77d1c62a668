"""Slow, obvious mixture maths that the kernels must match, and data to try them on."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from mixscope.engine.mixture.model import Parameters


def random_parameters(rng, k, p, separation=3.0):
    roots = rng.standard_normal((k, p, p + 3))
    return Parameters(
        rng.dirichlet(np.full(k, 10.0)),
        separation * rng.standard_normal((k, p)),
        roots @ roots.transpose(0, 2, 1) / (p + 3),
    )


def blobs(seed, n, k, p, separation=3.0, missing=0.0):
    rng = np.random.default_rng(seed)
    truth = random_parameters(rng, k, p, separation)
    labels = rng.permutation(np.arange(n) % k)
    X = truth.means[labels] + np.einsum(
        "nij,nj->ni", np.linalg.cholesky(truth.covariances)[labels], rng.standard_normal((n, p))
    )
    absent = rng.random((n, p)) < missing
    absent[np.arange(n), rng.integers(p, size=n)] = False
    return np.where(absent, np.nan, X), labels


def log_joint(X, parameters):
    joint = np.empty((len(X), parameters.k + parameters.has_noise))
    for seen in np.unique(~np.isnan(X), axis=0):
        rows = (~np.isnan(X) == seen).all(axis=1)
        for c, (mean, covariance) in enumerate(zip(parameters.means, parameters.covariances, strict=True)):
            density = multivariate_normal(mean[seen], covariance[np.ix_(seen, seen)]).logpdf(X[rows][:, seen])
            joint[rows, c] = np.log(parameters.weights[c]) + density
        if parameters.has_noise:
            weight = max(parameters.noise_weight, 1e-300)
            joint[rows, -1] = np.log(weight) - parameters.noise_log_widths[seen].sum()
    return joint


def loglik(X, parameters):
    return logsumexp(log_joint(X, parameters), axis=1).sum()


def posteriors(X, parameters):
    joint = log_joint(X, parameters)
    return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))


def conditional(row, mean, covariance):
    """The row with its gaps at their conditional mean, and the covariance that this leaves out."""
    gap, seen = np.isnan(row), ~np.isnan(row)
    slope = covariance[np.ix_(gap, seen)] @ np.linalg.inv(covariance[np.ix_(seen, seen)])
    filled, rest = row.copy(), np.zeros_like(covariance)
    filled[gap] = mean[gap] + slope @ (row[seen] - mean[seen])
    rest[np.ix_(gap, gap)] = covariance[np.ix_(gap, gap)] - slope @ covariance[np.ix_(seen, gap)]
    return filled, rest


def vvv_step(X, parameters):
    resp, means, covariances = posteriors(X, parameters), [], []
    for c in range(parameters.k):
        pairs = [conditional(row, parameters.means[c], parameters.covariances[c]) for row in X]
        filled, rest = map(np.array, zip(*pairs, strict=True))
        share = resp[:, c] / resp[:, c].sum()
        means.append(share @ filled)
        centred = filled - means[-1]
        covariances.append((centred.T * share) @ centred + np.tensordot(share, rest, 1))
    return Parameters(resp.mean(axis=0), np.array(means), np.array(covariances))


def assert_obeys(family, covariances, tolerance=1e-7):
    volume, shape, orientation = family.ljust(3, "I")
    p = covariances.shape[1]
    volumes = np.linalg.det(covariances) ** (1 / p)
    unit = covariances / volumes[:, None, None]
    spectra = np.linalg.eigvalsh(unit)
    assert (spectra > 0).all()
    if volume == "E":
        np.testing.assert_allclose(volumes, volumes[0], rtol=tolerance)
    if shape == "I":
        np.testing.assert_allclose(spectra, 1, rtol=tolerance)
    if shape == "E":
        np.testing.assert_allclose(spectra / spectra[0], 1, rtol=tolerance)
    if orientation == "I":
        assert (unit * (1 - np.eye(p)) == 0).all()
    if orientation == "E":  # matrices with the same axes commute
        for other in unit:
            np.testing.assert_allclose(unit[0] @ other, other @ unit[0], atol=tolerance * spectra.max() ** 2)
    if shape == "E" and orientation != "V":
        np.testing.assert_allclose(unit - unit[0], 0, atol=tolerance * spectra.max())
