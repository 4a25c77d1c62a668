"""What a lesson's words claim is what its live numbers show."""

import math

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

from mixscope.components.lessons import bayes, coclustering, em, families, misleading, penalty, projection
from mixscope.engine.mixture.families import MULTIVARIATE
from mixscope.engine.mixture.fitting import em_path
from mixscope.engine.mixture.scoring import classify


def number(text):
    return float(text.replace("−", "-").replace(",", "").rstrip("%"))


def cells(table):
    """The texts of a `widgets.table`, row by row."""
    return [[cell.children for cell in row.children] for row in table.children.children[1].children]


def log_likelihood(X, mixture):
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    return np.log(sum(w * multivariate_normal(mean, cov).pdf(X) for w, mean, cov in parts)).sum()


@pytest.mark.parametrize("start", em.STARTS)
def test_em_climbs_at_every_step_and_ends_on_a_maximum(start, stage):
    climbs = stage.fits(em.climb)
    logliks, mixtures = climbs.logliks[start], climbs.mixtures[start]
    assert len(logliks) == em.STEPS + 1
    assert np.diff(logliks).min() > -1e-8
    np.testing.assert_allclose(logliks, [log_likelihood(climbs.X, mixture) for mixture in mixtures])
    assert em_path(climbs.X, em.CANDIDATE, mixtures[-1], 200)[-1][1] - logliks[-1] < 0.1


def test_start_b_ends_well_below_start_a(show):
    a, b = (show(em.LESSON.parts[0], start=start, step=em.STEPS) for start in "AB")
    assert number(a.stats["Log-likelihood"]) - number(b.stats["Log-likelihood"]) > 50
    assert "highest maximum" in a.says
    assert "local maximum" in b.says


def test_two_starts_end_with_the_same_clusters_under_other_numbers(stage):
    climbs = stage.fits(em.climb)
    a, c = (classify(climbs.X, climbs.mixtures[start][-1]) for start in "AC")
    assert adjusted_rand_score(a, c) == 1
    assert (a != c).any()


@pytest.mark.parametrize("family", MULTIVARIATE)
def test_a_column_of_the_ellipses_table_is_equal_unless_its_letter_is_v(family, show):
    columns = list(zip(*cells(show(families.LESSON.parts[0], family=family).detail), strict=True))[1:]
    assert [len(set(column)) > 1 for column in columns] == [letter == "V" for letter in family]


def test_vvv_fits_best_but_the_true_family_has_the_lowest_bic(stage):
    comparison = stage.fits(families.fit_families)[1]
    freest = max(comparison.fits, key=lambda fit: fit.loglik)
    assert (freest.candidate.family, comparison.best().candidate.family) == ("VVV", "VEV")
    assert freest.n_parameters - comparison.best().n_parameters == 2


@pytest.mark.parametrize(
    ("family", "k", "p", "d"), [("EEE", 3, 4, 24), ("EEI", 3, 10, 42), ("VVV", 3, 10, 197)]
)
def test_the_pieces_add_up_to_the_parameter_count(family, k, p, d, show):
    *pieces, total = (
        number(row[2]) for row in cells(show(families.LESSON.parts[1], counted=family, k=k, p=p).detail)
    )
    assert sum(pieces) == total == d


def test_the_five_candidates_open_on_a_close_call(show):
    scene = show(penalty.LESSON.parts[0])
    assert [scene.cells[f"d_{row}"] for row in "abcde"] == ["5", "8", "11", "11", "14"]
    assert [scene.cells[f"bic_{row}"] for row in "abcde"] == ["933.9", "858.3", "870.7", "860.7", "867.0"]
    assert scene.says == "B has the lowest BIC, 2.36 below D: a close call, so report both."
    stacks = np.sum([trace["y"] for trace in scene.charts[0].data], axis=0)
    np.testing.assert_allclose(stacks + 800, [933.9, 858.3, 870.7, 860.7, 867.0], atol=0.05)


def test_more_rows_favour_a_richer_model_only_if_the_evidence_grows_with_them(show):
    stay, grow = (show(penalty.LESSON.parts[0], n=1000, evidence=evidence) for evidence in ("stay", "grow"))
    assert (stay.stats["Lowest BIC"], grow.stats["Lowest BIC"]) == ("EEE, K = 2", "VVI, K = 3")
    assert (round(4 * math.log(100), 2), round(4 * math.log(100) - 10, 2)) == (18.42, 8.42)


def test_icl_gives_up_on_two_groups_before_bic_does(show):
    scenes = [show(penalty.LESSON.parts[1], gap=gap) for gap in np.arange(6, -0.1, -0.25)]
    choices = [(scene.stats["BIC chooses"][-1], scene.stats["ICL chooses"][-1]) for scene in scenes]
    assert choices == sorted(choices, reverse=True)
    assert list(dict.fromkeys(choices)) == [("2", "2"), ("2", "1"), ("1", "1")]


@pytest.mark.parametrize(("x", "posterior"), [(1, "0.846"), (1.5, "0.550"), (-5, "1.000")])
def test_the_posteriors_that_the_lesson_quotes(x, posterior, show):
    scene = show(bayes.LESSON.parts[0], x=x)
    assert scene.stats["Probability of cluster 1"] == posterior
    assert ("fits neither" in scene.says) == (x == -5)


def test_bayes_rule_is_worked_with_the_true_densities(show):
    rows = cells(show(bayes.LESSON.parts[0], x=2.3, y=-1.2, weight=0.3, spread=1.6).detail.children[0])
    densities = [
        multivariate_normal(mean, sd**2).pdf([2.3, -1.2]) for mean, sd in (([0, 0], 1), ([3, 0], 1.6))
    ]
    products = np.multiply([0.3, 0.7], densities)
    distances = [math.hypot(2.3, 1.2), math.hypot(0.7, 1.2) / 1.6]
    shown = np.array([[number(cell) for cell in row[2:]] for row in rows])
    np.testing.assert_allclose(
        shown.T, [densities, products, products / products.sum(), distances], rtol=0.01
    )


def test_four_rows_and_five_refits(show):
    scene = show(coclustering.LESSON.parts[0])
    assert scene.charts[0].data[0]["z"] == [
        [1, 0.8, 0.2, 0],
        [0.8, 1, 0, 0.2],
        [0.2, 0, 1, 0.8],
        [0, 0.2, 0.8, 1],
    ]
    assert [row[-1] for row in cells(scene.detail)].count("{A, B} {C, D}") == 4
    assert [row[1] for row in cells(scene.detail)] == list("12112")
    assert show(coclustering.LESSON.parts[0], tallied=3).stats["A with B"] == "1.00"


def test_three_clusters_come_back_and_a_fourth_or_a_closed_gap_does_not(show):
    def jaccard(**moved):
        return number(show(coclustering.LESSON.parts[1], refits=30, **moved).stats["Lowest mean Jaccard"])

    assert jaccard() >= 0.85
    assert jaccard(k="4") < 0.75
    assert jaccard(gap=1.5) < 0.75


@pytest.mark.parametrize(
    ("moved", "by_pca", "by_model"),
    [
        ({}, False, True),
        ({"noise": 1}, True, True),
        ({"lam": 0}, False, False),
        ({"groups": "spread"}, False, True),
        ({"groups": "spread", "lam": 1}, False, False),
    ],
)
def test_which_plane_shows_the_groups(moved, by_pca, by_model, show):
    shares = map(number, show(projection.LESSON.parts[0], **moved).stats.values())
    for share, shows in zip(shares, (by_pca, by_model), strict=True):
        assert share > 95 if shows else share < 70


@pytest.mark.parametrize("trap", misleading.TRAPS)
def test_at_strength_zero_bic_and_the_verdict_are_right(trap, stage):
    trial, truth = stage.fits(misleading.run_trial, trap, 0), misleading.TRAPS[trap].groups
    assert trial.comparison.best().candidate.k == truth
    assert trial.verdict.level == ("one-group" if truth == 1 else "clear")


@pytest.mark.parametrize("trap", ["skew", "gradient", "outliers", "noise"])
@pytest.mark.parametrize("strength", [3, 4])
def test_bic_finds_too_many_and_the_verdict_does_not_call_it_clear(trap, strength, stage):
    trial = stage.fits(misleading.run_trial, trap, strength)
    assert trial.comparison.best().candidate.k > misleading.TRAPS[trap].groups
    assert trial.verdict.level in ("tentative", "fragile")


def test_the_cuts_of_a_gradient_are_stable(stage):
    assert "stable" in [
        reason.code for reason in stage.fits(misleading.run_trial, "gradient", 3).verdict.reasons
    ]


@pytest.mark.parametrize("strength", [1, 2, 3, 4])
def test_a_collapsed_fit_would_win_and_is_discarded(strength, stage):
    trial = stage.fits(misleading.run_trial, "collapse", strength)
    collapsed, X = trial.collapsed, trial.fitted.X
    assert collapsed.loglik == pytest.approx(log_likelihood(X, collapsed.parameters))
    assert collapsed.bic < trial.comparison.best().bic
    assert len(em_path(X, collapsed.candidate, collapsed.parameters, 5)) == 1
    assert trial.verdict.level == "one-group"
