import naive
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mixscope.engine import Mixture, MixtureSearch

IRIS, SPECIES = load_iris(return_X_y=True, as_frame=True)


@pytest.mark.filterwarnings("ignore:Columns left out")
@parametrize_with_checks([Mixture(), Mixture(2, "EEI"), MixtureSearch()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("family", "kind"), [("VVV", "full"), ("EEE", "tied"), ("VVI", "diag"), ("VII", "spherical")]
)
def test_the_four_shared_families_agree_with_scikit_learn(family, kind):
    X, _ = naive.blobs(0, 500, 3, 3, separation=5.0)
    ours = Mixture(3, family).fit(X)
    theirs = GaussianMixture(
        3, covariance_type=kind, tol=1e-10, reg_covar=0, max_iter=1000, means_init=ours.means_, random_state=0
    ).fit(X)
    assert ours.bic(X) == pytest.approx(theirs.bic(X), abs=1e-3) == ours.bic_
    assert ours.aic(X) == pytest.approx(theirs.aic(X), abs=1e-3)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-3)


def test_a_search_in_a_pipeline_acts_as_its_winner():
    pipeline = make_pipeline(StandardScaler(), MixtureSearch(range(1, 5), ["VVV", "EEE"]))
    labels, search = pipeline.fit_predict(IRIS), pipeline[-1]
    best = search.candidates_.sort_values("bic").iloc[0]
    assert (search.family_, search.n_components_, best.gap) == (best.family, best.k, 0)
    assert len(search.candidates_) == 8
    np.testing.assert_array_equal(labels, pipeline.predict(IRIS))
    assert adjusted_rand_score(SPECIES > 0, labels) == 1


def test_initial_labels_start_em_and_number_the_components():
    model = Mixture(3, "VVV").fit(IRIS, initial_labels=np.array(["c", "b", "a"])[SPECIES])
    assert model.loglik_ == pytest.approx(-180.18547713, abs=0.01)
    assert set(model.labels_[:50]) == {2}
    with pytest.raises(ValueError, match="distinct labels"):
        Mixture(2).fit(IRIS, initial_labels=SPECIES)


def test_redundant_columns_are_left_out_and_named():
    frame = IRIS.assign(total=IRIS.sum(axis=1), same=1.0)
    with pytest.warns(UserWarning, match="'total' .collinear., 'same' .constant."):
        model = Mixture(2).fit(frame)
    assert model.bic(frame) == pytest.approx(Mixture(2).fit(IRIS).bic_)


def test_gaps_empty_rows_and_noise():
    X, _ = naive.blobs(1, 300, 2, 3, separation=6.0, missing=0.1)
    X[0], X[1] = np.nan, 60.0
    model = Mixture(2, noise=True).fit(X)
    np.testing.assert_allclose(model.predict_proba(X)[0], [*model.weights_, model.noise_weight_])
    assert model.labels_[1] == -1
    assert model.bic(X) == pytest.approx(model.bic_)


@pytest.mark.parametrize(
    ("estimator", "X", "message"),
    [
        (Mixture(2, "ABC"), IRIS, "no covariance family"),
        (Mixture(9), IRIS[:12], "needs at least"),
        (Mixture(2.5), IRIS, "whole number"),
        (MixtureSearch(criterion="aic"), IRIS, "bic or icl"),
        (MixtureSearch(), IRIS.assign(name="x"), "not numbers: name"),
        (MixtureSearch(), pd.DataFrame({"a": [1.0] * 9}), "constant"),
    ],
)
def test_errors_name_their_cause(estimator, X, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X)
