"""The figures are those of mclust 6.1.3's `me(iris[, 1:4], family, unmap(iris$Species))` at tol = 1e-12."""

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.datasets import load_iris

from mixscope.engine.errors import InputError
from mixscope.engine.mixture import criteria
from mixscope.engine.mixture.families import FAMILIES, MULTIVARIATE, families_for
from mixscope.engine.mixture.fitting import em_path, fit_candidate
from mixscope.engine.mixture.model import Candidate, Parameters
from mixscope.engine.mixture.results import Comparison, Fit
from mixscope.engine.mixture.settings import SearchSettings

IRIS, SPECIES = load_iris(return_X_y=True)
MCLUST_LOGLIK = {
    "EII": -401.80217579, "VII": -384.31409506, "EEI": -361.42552204, "VEI": -339.46872726,
    "EVI": -340.08558074, "VVI": -306.86046051, "EEE": -256.35404313, "VEE": -237.5601628,
    "EVE": -234.14023506, "VVE": -215.24087034, "EEV": -214.85037887, "VEV": -186.0732834,
    "EVV": -205.53588082, "VVV": -180.18547713,
}  # fmt: skip


@pytest.mark.parametrize("family", MULTIVARIATE)
def test_em_from_the_species_ends_where_mclust_does(family):
    fit = fit_candidate(IRIS, Candidate(family, 3), start=SPECIES)
    assert fit.loglik > MCLUST_LOGLIK[family] - 0.01
    assert family in ("EVE", "VVE") or fit.loglik < MCLUST_LOGLIK[family] + 0.01
    assert fit.loglik == pytest.approx(naive.loglik(IRIS, fit.parameters), abs=1e-8)
    naive.assert_obeys(family, fit.parameters.covariances)


def test_icl_and_the_map_estimate_match_mclust():
    candidate = Candidate("VVV", 3)
    assert fit_candidate(IRIS, candidate, start=SPECIES).icl == pytest.approx(584.04545959, abs=0.01)
    under_prior = fit_candidate(IRIS, candidate, SearchSettings(prior=True), start=SPECIES)
    assert under_prior.loglik == pytest.approx(-192.69528387, abs=0.01)


@pytest.mark.parametrize("family", MULTIVARIATE)
@settings(max_examples=6)
@given(st.integers(0, 10**6), st.sampled_from([2, 3, 9]), st.integers(2, 6), st.sampled_from([0, 0.15]))
def test_the_likelihood_never_falls_and_every_step_obeys_the_family(family, seed, k, p, missing):
    X, _ = naive.blobs(seed, 60 * k, k, p, separation=1.5, missing=missing)
    path = em_path(X, Candidate(family, k), np.arange(len(X)) % k, 15)
    assert len(path) == 16
    assert (np.diff([loglik for _, loglik in path]) > -1e-8).all()
    naive.assert_obeys(family, path[-1][0].covariances)


def _family_covariances(family, theta, k):
    """Any member of a family in two columns, from a volume, a shape and an angle for each component."""
    volume, shape, angle = (
        {"I": np.zeros(k), "E": np.full(k, values[0]), "V": values}[letter]
        for letter, values in zip(family, theta.reshape(3, k), strict=True)
    )
    axes = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]).transpose(2, 0, 1)
    variances = np.exp(volume[:, None] + shape[:, None] * np.array([1, -1]))
    return (axes * variances[:, None]) @ axes.transpose(0, 2, 1)


def _log_prior(family, X, model):
    """The normal-inverse-Wishart density; a covariance that all components share is counted once."""
    k, p = model.k, model.p
    scale, offsets = np.cov(X.T) / k ** (2 / p), model.means - X.mean(axis=0)
    precisions, log_dets = np.linalg.inv(model.covariances), np.linalg.slogdet(model.covariances)[1]
    means = -0.5 * log_dets - 0.005 * np.einsum("ki,kij,kj->k", offsets, precisions, offsets)
    covariances = -0.5 * (2 * p + 3) * log_dets - 0.5 * np.einsum("ij,kij->k", scale, precisions)
    return means.sum() + (covariances.mean() if "V" not in family else covariances.sum())


@pytest.mark.parametrize("prior", [False, True])
@pytest.mark.parametrize("family", MULTIVARIATE)
def test_a_general_optimiser_finds_the_same_covariances(family, prior):
    X, labels = naive.blobs(11, 90, 2, 2, separation=6.0)
    found = fit_candidate(X, Candidate(family, 2), SearchSettings(prior=prior), start=labels).parameters
    resp = naive.posteriors(X, found)
    offsets = X[:, None] - found.means
    scatter = np.einsum("nk,nki,nkj->kij", resp, offsets, offsets)

    def objective(covariances):
        fit = resp.sum(axis=0) @ np.linalg.slogdet(covariances)[1] + np.sum(
            np.linalg.inv(covariances) * scatter
        )
        return 0.5 * fit - (
            _log_prior(family, X, Parameters(found.weights, found.means, covariances)) if prior else 0
        )

    starts = np.random.default_rng(0).normal(0, 0.5, (3, 6))
    best = min(
        minimize(lambda theta: objective(_family_covariances(family, theta, 2)), s).fun for s in starts
    )
    assert objective(found.covariances) == pytest.approx(best, abs=1e-4)


def test_row_weights_count_like_repeated_rows():
    counts = np.random.default_rng(0).integers(0, 4, len(IRIS))
    candidate = Candidate("VEV", 3)
    weighted = fit_candidate(IRIS, candidate, start=SPECIES, row_weights=counts)
    repeated = fit_candidate(IRIS.repeat(counts, axis=0), candidate, start=SPECIES.repeat(counts))
    assert weighted.loglik == pytest.approx(repeated.loglik, abs=1e-5)
    np.testing.assert_allclose(weighted.parameters.means, repeated.parameters.means, atol=1e-4)


def test_the_worked_table_of_five_candidates():
    worked = [("EEE", 1, -455, 5, 933.9), ("EEE", 2, -410, 8, 858.3), ("VVV", 2, -409, 11, 870.7)]
    worked += [("EEE", 3, -404, 11, 860.7), ("VVI", 3, -400, 14, 867.0)]
    fits = []
    for family, k, loglik, d, bic in worked:
        assert FAMILIES[family].n_parameters(k, 2) == d
        fits.append(Fit(Candidate(family, k), 120, d, loglik=loglik))
        assert fits[-1].bic == pytest.approx(bic, abs=0.05)
    best, second = Comparison(tuple(fits)).ranked()[:2]
    assert (best.candidate, second.candidate) == (("EEE", 2), ("EEE", 3))
    assert second.bic - best.bic == pytest.approx(2.36, abs=0.005)


def test_the_other_worked_criteria():
    assert FAMILIES["EEE"].n_parameters(3, 4) == 24
    assert criteria.bic(5, 4, 100) - criteria.bic(0, 0, 100) == pytest.approx(8.42, abs=0.005)
    assert criteria.aic(-410, 8) == 836
    assert criteria.sabic(-410, 8, 120) == pytest.approx(820 + 8 * np.log(122 / 24))


def test_icl_entropy_and_smallest_cluster_follow_from_the_posteriors():
    fit = fit_candidate(IRIS, Candidate("EEE", 4))
    resp = naive.posteriors(IRIS, fit.parameters)
    assert fit.icl == pytest.approx(fit.bic - 2 * np.log(resp.max(axis=1)).sum())
    assert fit.entropy == pytest.approx(1 + np.sum(resp * np.log(resp + 1e-300)) / (150 * np.log(4)))
    assert fit.smallest_cluster == np.bincount(resp.argmax(axis=1)).min()
    assert (np.diff(fit.parameters.weights) <= 0).all()


def test_family_names_are_checked_and_suit_the_columns():
    assert families_for(1) == families_for(1, ["vvv", "EEE"]) == ("E", "V")
    assert families_for(3, ["vvv", " EII"]) == ("EII", "VVV")
    for codes in (["XYZ"], ["V"]):
        with pytest.raises(InputError, match="Choose from EII"):
            families_for(3, codes)
