import numpy as np
import pytest
from evidence_cases import analysed, fitted, groups, with_gaps
from hypothesis import given, settings
from hypothesis import strategies as st

from mixscope.engine.errors import Cancelled, InputError
from mixscope.engine.evidence import draws
from mixscope.engine.evidence.agreement import cross_table
from mixscope.engine.evidence.coclustering import best_jaccards, block_means, coclustering, partners_kept
from mixscope.engine.evidence.stability import ResamplingSettings, assess_stability
from mixscope.engine.mixture.runner import ThreadRunner
from mixscope.engine.mixture.settings import SearchSettings


def stability_of(fit, refits=20, method="bootstrap", runner=None, on_progress=None, **search):
    return assess_stability(
        fit, SearchSettings(**search), ResamplingSettings(refits, method), runner, on_progress
    )


def test_the_worked_co_clustering():
    shares = coclustering(np.array([[0, 0, 1, 1]] * 4 + [[0, 1, 0, 1]]))
    assert shares.tolist() == [[1, 0.8, 0.2, 0], [0.8, 1, 0, 0.2], [0.2, 0, 1, 0.8], [0, 0.2, 0.8, 1]]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 10_000))
def test_contingency_tables_give_what_the_full_matrix_gives(seed):
    labels, partitions = np.repeat([0, 1, 2], (7, 4, 2)), np.random.default_rng(seed).integers(0, 3, (5, 13))
    tables = np.array([cross_table(labels, partition, (3, 3)) for partition in partitions])
    full = coclustering(partitions)
    np.fill_diagonal(full, np.nan)
    blocks = [[np.nanmean(full[labels == a][:, labels == b]) for b in range(3)] for a in range(3)]
    assert block_means(tables) == pytest.approx(np.array(blocks))
    kept = np.mean(
        [partners_kept(t)[labels, other] for t, other in zip(tables, partitions, strict=True)], axis=0
    )
    assert kept == pytest.approx([np.nanmean(full[row, labels == labels[row]]) for row in range(13)])
    ours, theirs = ([set(np.flatnonzero(side == c)) for c in range(3)] for side in (labels, partitions[0]))
    assert best_jaccards(tables[0], 3) == pytest.approx(
        [max(len(a & b) / len(a | b) for b in theirs) for a in ours]
    )


@pytest.mark.parametrize("method", ["bootstrap", "subsample"])
def test_real_groups_come_back_and_slices_of_one_cloud_do_not(method):
    real = stability_of(fitted(groups()[0]), method=method)
    assert real.clusters.usable == 20
    assert real.clusters.jaccard.min() > 0.99
    assert real.clusters.block_means == pytest.approx(np.eye(2), abs=0.01)
    assert stability_of(fitted(groups((200,))[0], "EII", 3), method=method).clusters.jaccard.min() < 0.75


def test_the_row_between_two_groups_is_the_one_that_changes_partners():
    X = groups((100, 100))[0]
    X[0] = (X[1:100].mean(axis=0) + X[100:].mean(axis=0)) / 2
    fit = fitted(X, "EII")
    rows = stability_of(fit, 40).rows
    assert rows.least_stable(5)[0] == 0
    assert rows.stability[0] < 0.9 < np.median(rows.stability)
    assert rows.alternative[0] == 1 - fit.assignments.labels[0]


def test_the_heatmap_is_ordered_by_cluster_and_samples_a_large_table():
    fit = fitted(groups((1500, 800, 12))[0], "EEE", 3)
    rows = stability_of(fit, 3).rows
    assert rows.is_sample
    assert rows.heatmap().shape == (1000, 1000)
    assert rows.heatmap_clusters.tolist() == sorted(fit.assignments.labels[rows.heatmap_rows])
    assert np.sum(rows.heatmap_clusters == 2) == 12


@pytest.mark.parametrize("method", ["bootstrap", "subsample"])
@pytest.mark.parametrize("limit", [20_000, 300])
def test_intervals_have_the_textbook_width_though_equal_groups_swap_numbers(method, limit, monkeypatch):
    monkeypatch.setattr(draws, "SAMPLE_ROWS", limit)
    fit = fitted(groups((600, 600))[0])
    stability = stability_of(fit, 100, method)
    lower, upper = stability.intervals.lower, stability.intervals.upper
    assert stability.clusters.sample_rows == (300 if limit == 300 else None)
    assert np.all((lower.means < fit.parameters.means) & (fit.parameters.means < upper.means))
    assert np.mean(upper.means - lower.means) == pytest.approx(3.92 / np.sqrt(600), rel=0.2)
    assert np.mean(upper.spreads - lower.spreads) == pytest.approx(3.92 / np.sqrt(1200), rel=0.2)
    assert np.mean(upper.weights - lower.weights) == pytest.approx(3.92 * np.sqrt(0.25 / 1200), rel=0.25)


def test_a_cluster_of_half_a_percent_is_found_in_refits_of_a_sample():
    X, labels = groups((36_000, 23_700, 300), p=4)
    clusters = stability_of(fitted(X, k=3, start=labels), 6).clusters
    assert clusters.sample_rows == 20_000
    assert clusters.jaccard.min() > 0.95


def test_workers_and_row_order_do_not_change_the_result():
    X = groups(gap=2.5)[0]
    one = stability_of(fitted(X), runner=ThreadRunner(1))
    other = stability_of(fitted(X[::-1].copy()), runner=ThreadRunner(3))
    assert one.clusters.jaccard_by_refit == pytest.approx(other.clusters.jaccard_by_refit)
    assert one.rows.stability == pytest.approx(other.rows.stability[::-1])
    assert stability_of(fitted(X), seed=1).clusters.jaccard != pytest.approx(one.clusters.jaccard)


def test_an_outlier_with_its_own_component_does_not_unsettle_the_groups():
    X = groups((120, 80, 1))[0]
    X[-1] = 60, 80
    clusters = stability_of(fitted(X, "EEE", 3)).clusters
    assert clusters.pinned_rows == 1
    assert clusters.jaccard[:2].min() > 0.99


def test_noise_and_gaps_are_resampled_too():
    X = groups((150, 100, 20), p=3)[0]
    X[250:] = np.random.default_rng(1).uniform(-20, 25, (20, 3))
    clusters = stability_of(fitted(with_gaps(X, 0.05), noise=True), noise=True).clusters
    assert clusters.block_means.shape == (3, 3)
    assert clusters.jaccard.shape == (2,)
    assert clusters.jaccard.min() > 0.9


def test_with_no_usable_refit_nothing_is_made_up():
    X, labels = groups((7, 7), p=2, gap=30)
    stability = stability_of(fitted(X, start=labels), method="subsample")
    assert (stability.clusters.usable, stability.intervals, stability.clusters.enough) == (0, None, False)
    assert np.isnan(stability.clusters.jaccard).all()


def test_progress_rises_and_cancel_stops_the_refits():
    runner, fractions = ThreadRunner(1), []

    def cancel_at_the_third(progress):
        fractions.append(progress.fraction)
        if len(fractions) == 3:
            runner.stop.set()

    with pytest.raises(Cancelled):
        stability_of(fitted(groups()[0]), runner=runner, on_progress=cancel_at_the_third)
    assert fractions == [0.05, 0.1, 0.15]


def test_the_planted_k_wins_the_contest():
    contest = analysed(groups((100, 80, 60))[0], refits=12).contest
    assert (contest.draws, contest.usable, contest.subsample_rows) == (12, 12, 192)
    assert contest.wins_of(3) >= 11


@pytest.mark.parametrize("bad", [{"refits": 0}, {"refits": 10**6}, {"method": "jackknife"}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(InputError):
        ResamplingSettings(**bad)
