from dataclasses import replace

import numpy as np
import pytest
from evidence_cases import fitted, groups, with_gaps
from sklearn.datasets import load_iris

from mixscope.engine.analysis.words import k_test_sentence
from mixscope.engine.errors import InputError
from mixscope.engine.evidence.alternatives import side_by_side
from mixscope.engine.evidence.fitted import Fitted
from mixscope.engine.evidence.likelihood_ratio import KTest, likelihood_ratio_test, simulate_like
from mixscope.engine.evidence.merging import merge_by_entropy, merged_labels
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.runner import ThreadRunner
from mixscope.engine.mixture.settings import SearchSettings


def test_four_more_parameters_for_5_more_loglik_at_n_100_raise_bic_by_8_42():
    first = fitted(groups((60, 40))[0])
    richer = replace(first.fit, loglik=first.fit.loglik + 5, n_parameters=first.fit.n_parameters + 4)
    pair = side_by_side(first, Fitted(first.X, richer))
    assert (pair.fit_gap, pair.penalty_gap, pair.bic_gap) == pytest.approx((-10, 18.42, 8.42), abs=0.005)


def test_flows_show_which_cluster_splits():
    X = groups((100, 60, 30))[0]
    X[:100, 0] -= 30
    two, three = fitted(X, "EEE", 2), fitted(X, "EEE", 3)
    pair = side_by_side(two, three)
    assert pair.flows.tolist() == [[100, 0, 0], [0, 60, 30]]
    assert pair.bic_gap == pytest.approx(three.fit.bic - two.fit.bic)


def test_merging_equals_mclusts_on_iris():
    X, species = load_iris(return_X_y=True)
    steps = fitted(X, k=3, start=species).merging.steps
    assert [step.groups for step in steps] == [((0,), (1,), (2,)), ((0,), (1, 2)), ((0, 1, 2),)]
    assert [step.entropy for step in steps] == pytest.approx([4.873238, 0, 0], abs=1e-3)  # clustCombi, 6.1.3


def test_merging_rejoins_the_arms_of_a_cross():
    X, labels = groups((200, 200, 200, 200), gap=0)
    X[:200] *= 3, 0.4
    X[200:400] *= 0.4, 3
    X[400:] += 25 * (labels[400:, None] - 1)
    fit = fitted(X, k=4, start=labels)
    assert fit.merging.elbow == 3
    step = fit.merging.with_clusters(3)
    assert (step.merged, step.sizes) == (((0,), (1,)), (400, 200, 200))
    assert (
        merged_labels(fit.assignments.posteriors, step.groups).tolist() == np.maximum(labels - 1, 0).tolist()
    )
    assert fitted(groups((50, 50, 50))[0], "EEE", 3).merging.elbow is None


@pytest.mark.parametrize("noise", [0, 1])
def test_each_merge_equals_the_sums_done_from_scratch(noise):
    posteriors = np.random.default_rng(0).dirichlet(np.full(5 + noise, 0.5), 300)
    for step in merge_by_entropy(posteriors, 5).steps:
        shares = np.array([posteriors[:, group].sum(axis=1) for group in (*step.groups, *[(5,)] * noise)])
        assert step.entropy == pytest.approx(-np.sum(shares * np.log(shares)), abs=1e-9)
        assert step.sizes == tuple(
            np.sum(shares.argmax(axis=0) == index) for index in range(len(step.groups))
        )


def test_a_missing_component_puts_p_at_its_floor():
    test = likelihood_ratio_test(fitted(groups()[0], "EEE", 1), SearchSettings(), 19)
    assert (test.p_value, test.at_floor, test.failed) == (0.05, True, 0)
    assert test.statistic == pytest.approx(
        2 * (fitted(groups()[0], "EEE", 2).fit.loglik - fitted(groups()[0], "EEE", 1).fit.loglik)
    )
    assert "the smallest that this many draws can give" in k_test_sentence(test)


def test_under_the_null_p_is_spread_evenly():
    fits = (fitted(groups((60,), p=1, seed=seed)[0], "E", 1) for seed in range(30))
    values = [
        likelihood_ratio_test(fit, SearchSettings(seed=seed), 9).p_value for seed, fit in enumerate(fits)
    ]
    assert np.mean(values) == pytest.approx(0.55, abs=0.15)  # three standard errors


def test_failed_draws_are_counted_and_left_out_of_p():
    test = KTest(Candidate("VVV", 2), 5.0, np.array([1.0, 5.0, 9.0]), failed=6, sample_rows=None)
    assert (test.p_value, test.at_floor, test.draws) == (0.75, False, 9)
    assert "3 usable draws, 6 failed" in k_test_sentence(test)


def test_draws_do_not_depend_on_the_workers():
    fit = fitted(groups()[0], "EEE")
    one, three = (likelihood_ratio_test(fit, SearchSettings(), 6, ThreadRunner(w)) for w in (1, 3))
    assert one.null_statistics.tolist() == three.null_statistics.tolist()


def test_simulated_tables_have_the_datas_gaps_and_noise():
    X = groups((1800, 200), gap=0)[0]
    X[1800:] = np.random.default_rng(0).uniform(-30, 30, (200, 2))
    X = with_gaps(X)
    drawn = simulate_like(X, fitted(X, k=1, noise=True).parameters, np.random.default_rng(1))
    assert np.array_equal(np.isnan(drawn), np.isnan(X))
    assert np.mean(np.abs(drawn) > 6) == pytest.approx(np.mean(np.abs(X) > 6), abs=0.02)


def test_a_test_that_cannot_be_run_says_why():
    X, labels = groups((7, 7), gap=30)
    test = likelihood_ratio_test(fitted(X, start=labels), SearchSettings(), 9)
    assert (test.usable, test.at_floor) == (0, False)
    assert "the larger model has no sound fit" in k_test_sentence(test)
    with pytest.raises(InputError, match="limit"):
        likelihood_ratio_test(fitted(X, start=labels), SearchSettings(), 0)
