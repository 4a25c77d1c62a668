import numpy as np
import pytest
from evidence_cases import fitted, groups, with_gaps
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from mixscope.engine.evidence.agreement import adjusted_rand, cross_table, label_table, match_clusters
from mixscope.engine.evidence.assignments import assign
from mixscope.engine.evidence.sampling import largest, stratified_sample
from mixscope.engine.evidence.uncertainty import summarise_uncertainty
from mixscope.engine.mixture.model import Parameters

WORKED = Parameters(np.array([0.55, 0.45]), np.array([[0.0, 0.0], [3.0, 0.0]]), np.array([np.eye(2)] * 2))


def test_the_worked_point_belongs_to_the_first_component_with_0_846():
    rows = assign(np.array([[1.0, 0.0]]), WORKED)
    assert rows.labels[0] == 0
    assert rows.posteriors[0, 0] == pytest.approx(0.846, abs=5e-4)
    assert rows.uncertainty[0] == pytest.approx(0.154, abs=5e-4)


def test_a_far_outlier_is_certain_but_distant():
    rows = assign(np.array([[43.0, 30.0]]), WORKED)
    assert rows.uncertainty[0] == pytest.approx(0, abs=1e-12)
    assert rows.distances()[0] == pytest.approx(50)


def test_the_two_tables_condition_on_different_things():
    rows = fitted(with_gaps(groups((300, 60), gap=2.5)[0]), "EEE").assignments
    found = summarise_uncertainty(rows)
    for a in range(2):
        for b in range(2):
            assert found.average_posteriors[a, b] == pytest.approx(
                rows.posteriors[rows.labels == a, b].mean()
            )
            rate = rows.posteriors[rows.labels == b, a].sum() / rows.posteriors[:, a].sum()
            assert found.assignment_rates[a, b] == pytest.approx(rate)
        assert (
            found.counts[a].tolist()
            == np.histogram(rows.uncertainty[rows.labels == a], found.edges)[0].tolist()
        )
    assert not np.allclose(found.average_posteriors, found.assignment_rates, atol=0.01)
    assert found.doubtful == np.sum(rows.posteriors.max(axis=1) < 0.8)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=2, max_size=40))
def test_adjusted_rand_equals_scikit_learns(pairs):
    first, second = np.array(pairs).T
    assert adjusted_rand(cross_table(first, second, (4, 5))) == pytest.approx(
        adjusted_rand_score(first, second)
    )


def test_adjusted_rand_does_not_overflow_on_millions_of_rows():
    assert adjusted_rand(np.array([[2_250_000, 250_000], [250_000, 2_250_000]])) == pytest.approx(
        0.64, abs=1e-5
    )


def test_matching_undoes_a_renumbering():
    labels, renumbered = np.repeat(np.arange(4), (50, 5, 30, 9)), np.array([2, 0, 3, 1])
    assert match_clusters(cross_table(labels, renumbered[labels], (4, 4))).tolist() == renumbered.tolist()


def test_rare_labels_are_pooled_and_unlabelled_rows_counted():
    codes, labels = np.array([0] * 6 + [1] * 6 + [2, -1]), np.array([0] * 6 + [1] * 8)
    table = label_table(codes, ("x", "y", "only one"), labels, 2, fewest_rows=5)
    assert table.labels == ("x", "y", "(other labels)")
    assert table.counts.tolist() == [[6, 0], [0, 6], [0, 1]]
    assert (table.unlabelled, table.pooled) == (1, 1)
    assert table.adjusted_rand == pytest.approx(adjusted_rand_score(codes[:-1], labels[:-1]))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3000), min_size=1, max_size=12).filter(any), st.integers(50, 1000))
def test_a_stratified_sample_is_full_distinct_and_holds_every_cluster(sizes, limit):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    rows = stratified_sample(labels, limit)
    assert len(np.unique(rows)) == len(rows) == min(limit, len(labels))
    assert set(labels[rows]) == set(labels)


def test_a_cluster_of_half_a_percent_stays_visible_in_a_sample():
    labels = np.repeat([0, 1, 2], (600_000, 395_000, 5000))
    assert np.bincount(labels[stratified_sample(labels, 1000)])[2] >= 60


def test_largest_lists_from_the_top():
    assert largest(np.array([0.1, 0.9, 0.5, 0.7]), 3).tolist() == [1, 3, 2]
