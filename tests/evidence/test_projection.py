import numpy as np
import pytest
from evidence_cases import fitted, groups, with_gaps
from scipy.linalg import eigh
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA

from mixscope.engine.errors import InputError
from mixscope.engine.evidence.projection import model_projection, pca_projection

# mclust 6.1.3: MclustDR on the VVV fit that EM reaches from the species.
MCLUST_EIGENVALUES = {
    0.5: [0.94848213, 0.65233531, 0.0812283, 0.03317465],
    1.0: [1.87929533, 0.07250254, 0, 0],
}


def projected(fit, lam=0.5):
    return model_projection(fit.parameters, *fit.moments, lam)


@pytest.fixture(scope="module")
def iris():
    X, species = load_iris(return_X_y=True)
    return fitted(X, "VVV", 3, start=species)


@pytest.mark.parametrize("lam", MCLUST_EIGENVALUES)
def test_eigenvalues_equal_mclusts_on_iris(iris, lam):
    assert projected(iris, lam).eigenvalues == pytest.approx(MCLUST_EIGENVALUES[lam], abs=1e-4)


def test_directions_solve_the_generalised_eigenproblem(iris):
    weights, means, covariances = iris.parameters.weights, iris.parameters.means, iris.parameters.covariances
    S = np.cov(iris.X.T, bias=True)
    B, W = np.cov(means.T, aweights=weights, bias=True), np.average(covariances, axis=0, weights=weights)
    C = sum(w * (S_k - W) @ np.linalg.solve(S, S_k - W) for w, S_k in zip(weights, covariances, strict=True))
    values, vectors = eigh(0.6 * B @ np.linalg.solve(S, B) + 1.4 * C, S)
    projection = projected(iris, 0.3)
    assert projection.eigenvalues == pytest.approx(values[::-1])
    assert np.abs(projection.directions) == pytest.approx(np.abs(vectors[:, ::-1]))
    along = projection.coordinates(iris.X)
    assert projection.correlations == pytest.approx(np.corrcoef(iris.X.T, along.T)[:4, 4:])
    first = np.cov(along.T, aweights=iris.assignments.posteriors[:, 0], bias=True)
    assert projection.parameters.covariances[0] == pytest.approx(first, abs=1e-4)


def test_units_and_offsets_do_not_change_the_picture(iris):
    moved = fitted(iris.X * [1e-6, 1, 1e5, 3] + [0, 1e4, 0, 0], "VVV", 3, start=load_iris().target)
    assert projected(moved).coordinates(moved.X) == pytest.approx(
        projected(iris).coordinates(iris.X), abs=1e-3
    )
    assert projected(moved).loadings == pytest.approx(projected(iris).loadings, abs=1e-3)


def test_groups_that_differ_only_in_spread_show_unless_lambda_is_1():
    X, labels = groups((1000, 1000), p=3, gap=0)
    X[labels == 1, 2] *= 6
    fit = fitted(X, start=labels)
    assert projected(fit).loadings[2, 0] > 0.99
    assert projected(fit).eigenvalues[0] > 0.5 > 0.01 > projected(fit, 1.0).eigenvalues[0]


def test_pca_equals_scikit_learns_on_standardised_columns(iris):
    expected = PCA().fit((iris.X - iris.X.mean(axis=0)) / iris.X.std(axis=0))
    projection = pca_projection(iris.parameters, *iris.moments)
    assert projection.shares == pytest.approx(expected.explained_variance_ratio_)
    assert np.abs(projection.loadings) == pytest.approx(np.abs(expected.components_.T))


def test_missing_cells_barely_move_the_eigenvalues():
    X = groups((900, 600), p=3)[0]
    assert projected(fitted(with_gaps(X))).eigenvalues == pytest.approx(
        projected(fitted(X)).eigenvalues, abs=0.03
    )


def test_one_component_falls_back_on_the_directions_of_most_spread(iris):
    single = fitted(iris.X, "EEE", 1)
    assert projected(single).informative == 0
    assert projected(single).loadings == pytest.approx(
        pca_projection(single.parameters, *single.moments).loadings
    )


def test_more_columns_than_rows_give_only_the_directions_that_exist():
    projection = projected(fitted(groups((6, 6), p=30, gap=20)[0], "EII"))
    assert projection.directions.shape == (30, 11)
    assert np.isfinite(projection.correlations).all()


@pytest.mark.parametrize("lam", [-0.1, 1.1, float("nan")])
def test_lambda_outside_its_range_is_refused(iris, lam):
    with pytest.raises(InputError, match="from 0"):
        projected(iris, lam)
