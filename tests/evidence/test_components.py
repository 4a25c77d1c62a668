import numpy as np
import pytest
from evidence_cases import fitted, groups, with_gaps
from scipy import stats

from mixscope.engine.evidence.fitted import Fitted
from mixscope.engine.evidence.separation import measure_separation
from mixscope.engine.mixture.model import Candidate, Parameters
from mixscope.engine.mixture.results import Fit


def kinds(fit):
    return [{flag.kind for flag in check.flags} for check in fit.checks]


def pair(gap, second=((1, 0), (0, 1)), weight=0.5):
    return Parameters(
        np.array([weight, 1 - weight]), np.array([[0, 0], [gap, 0.0]]), np.array([np.eye(2), second])
    )


@pytest.mark.parametrize(
    ("p", "gap", "missing", "prior"),
    [(1, 6, 0, False), (2, 3, 0, False), (4, 6, 0.15, False), (8, 8, 0, True), (30, 14, 0, False)],
)
def test_data_from_the_model_are_rarely_flagged(p, gap, missing, prior):
    flagged = 0
    for seed in range(40):
        X, labels = groups((150, 100), p, gap, seed)
        flagged += any(kinds(fitted(with_gaps(X, missing, seed), start=labels, prior=prior)))
    assert flagged <= 2


def test_a_shared_volume_in_many_columns_is_not_taken_for_misfit():
    tables = (groups((100, 70), 30, 14, seed) for seed in range(30))
    assert sum(any(kinds(fitted(X, "EEV", start=labels))) for X, labels in tables) <= 1


def test_heavy_tails_are_flagged_on_their_own_component():
    X, labels = groups((400, 400), p=3, gap=0)
    X[:400] /= np.sqrt(np.random.default_rng(1).chisquare(4, (400, 1)) / 4)
    X[400:, 0] += 40
    found = kinds(fitted(X, start=labels))
    assert "poor-fit" in found[0]
    assert not found[1]


def test_a_ring_is_flagged():
    X, labels = groups(gap=0)
    X[:120] *= (3 + 0.2 * X[:120, :1]) / np.linalg.norm(X[:120], axis=1, keepdims=True)
    X[120:] += 20
    assert kinds(fitted(X, start=labels)) == [{"poor-fit"}, set()]


def test_a_tiny_component_is_flagged():
    X, labels = groups((300, 7))
    assert kinds(fitted(X, "EEE", start=labels)) == [set(), {"tiny"}]


def test_a_component_stretched_by_one_row_is_flagged_with_the_row():
    X, labels = groups()
    X[5, 1] = 12
    fit = fitted(X, start=labels)
    assert "outlier-driven" in kinds(fit)[0]
    assert fit.outliers.rows.tolist() == [5]


def test_a_component_that_collects_scattered_rows_is_flagged():
    X, labels = groups((300, 300, 30))
    X[600:] = np.random.default_rng(2).uniform(-25, 30, (30, 2))
    assert kinds(fitted(X, k=3, start=labels)) == [set(), set(), {"outlier-driven"}]


def test_near_duplicates_name_each_other():
    fit = Fitted(groups((300,))[0], Fit(Candidate("EEE", 2), 300, 8, parameters=pair(0.3)))
    assert [(flag.kind, flag.other) for check in fit.checks for flag in check.flags] == [
        ("near-duplicate", 1),
        ("near-duplicate", 0),
    ]


def test_a_row_with_its_own_component_is_outlying_and_is_no_group():
    X, labels = groups((120, 80, 1))
    X[-1] = 60, 80
    fit = fitted(X, "EEE", 3, start=labels)
    assert (fit.strays, fit.groups) == ((2,), (0, 1))
    assert kinds(fit) == [set(), set(), {"outlier-driven"}]
    assert fit.outliers.rows.tolist() == [200]
    offset = X[-1] - fit.parameters.means[1]
    assert fit.outliers.distances[0] ** 2 == pytest.approx(
        offset @ np.linalg.solve(fit.parameters.covariances[1], offset)
    )


def test_qq_points_are_the_sorted_distances_against_chi_square_quantiles():
    X, labels = groups(p=3, gap=40)
    plot = fitted(X, start=labels).qq_plots[1]
    own = X[120:] - X[120:].mean(axis=0)
    squared = np.sum(own @ np.linalg.inv(np.cov(own.T, bias=True)) * own, axis=1)
    assert plot.rows.tolist() == (120 + squared.argsort()).tolist()
    assert plot.observed == pytest.approx(np.sort(squared))
    assert plot.expected == pytest.approx(stats.chi2.ppf((np.arange(80) + 0.5) / 80, 3))
    assert plot.upper[-1] == pytest.approx(stats.chi2.ppf(0.975 ** (1 / 80), 3))


def test_qq_plots_stay_straight_with_overlap_and_gaps_and_keep_the_farthest_row():
    X, labels = groups((6000, 4000), p=3, gap=3)
    fit = fitted(with_gaps(X, 0.2), start=labels)
    plot = fit.qq_plots[0]
    assert len(plot.rows) <= 300 < plot.assigned
    bulk = plot.expected < 10
    assert plot.observed[bulk] == pytest.approx(plot.expected[bulk], rel=0.08, abs=0.05)
    assert plot.observed[-1] > 15


@pytest.mark.parametrize(("gap", "weight"), [(1.9, 0.5), (3, 0.5), (4, 0.8), (7, 0.95)])
def test_valleys_equal_those_of_the_density_on_a_fine_grid(gap, weight):
    line = np.linspace(-1, gap + 1, 20_001)
    density = weight * stats.norm.pdf(line) + (1 - weight) * stats.norm.pdf(line, gap)
    turns = density[1:-1][np.diff(np.sign(np.diff(density))) != 0]
    found = measure_separation(pair(gap, weight=weight))
    assert found.valleys[0, 1] == pytest.approx(
        turns[1] / min(turns[0], turns[2]) if len(turns) == 3 else 1, rel=0.01
    )
    assert found.overlaps[0, 1] == pytest.approx(np.exp(-(gap**2) / 8))


def test_two_cigars_that_meet_at_a_corner_have_no_deep_valley():
    # The straight line between the centres crosses empty ground; the ridge goes round by the corner.
    bent = Parameters(
        np.full(2, 0.5), np.array([[3.0, 0], [0, 3.0]]), np.array([np.diag([9, 0.05]), np.diag([0.05, 9])])
    )
    assert measure_separation(bent).valleys[0, 1] > 0.5


def test_a_far_row_cannot_hide_by_stretching_a_small_component():
    X, labels = groups((100, 18), gap=20)
    X[-1, 1] = 25
    assert fitted(X, start=labels).outliers.rows.tolist() == [117]


def test_the_prior_does_not_make_outliers_by_narrowing_small_components():
    tables = (groups((25, 25, 25), p=8, gap=12, seed=seed) for seed in range(20))
    fits = (fitted(X, k=3, start=labels, prior=True) for X, labels in tables)
    assert not any(len(fit.outliers.rows) for fit in fits)


def test_a_fair_share_of_a_small_table_is_not_tiny():
    X, labels = groups((14, 8))
    assert kinds(fitted(X, "EII", start=labels)) == [set(), set()]


def test_a_faint_bridge_does_not_join_two_peaks():
    bridged = Parameters(
        np.array([0.45, 0.45, 0.1]), np.array([[0.0], [10], [5]]), np.array([1.0, 1, 9])[:, None, None]
    )
    found = measure_separation(bridged)
    assert min(found.valleys[0, 2], found.valleys[1, 2]) > 0.5 > found.valleys[0, 1]
    assert found.count_hills((0, 1, 2), 0.5) == 2
