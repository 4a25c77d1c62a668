from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import mahalanobis

from mixscope.components.lessons.experiment import TALLIES, Tally, steered
from mixscope.engine.errors import InputError
from mixscope.engine.mixture.families import MULTIVARIATE
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.runner import ThreadRunner
from mixscope.engine.simulator import (
    LIMITS,
    MAX_REPEATS,
    Design,
    Outcome,
    run_repeat,
    simulate,
    simulated_input,
    true_mixture,
)
from mixscope.engine.tables import build_matrix
from mixscope.engine.tables.shapes import OUTLIER, skewed

designs = st.builds(
    Design,
    **{name: st.integers(*LIMITS[name]) for name in ("k", "rows", "columns", "seed")},
    **{name: st.floats(*LIMITS[name]) for name in ("separation", "imbalance", "skew", "outliers")},
    family=st.sampled_from(MULTIVARIATE),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(designs)
def test_any_design_gives_what_it_asks_for(design):
    simulation = simulate(design)
    truth = simulation.truth
    assert simulation.X.shape == (design.rows, design.columns)
    assert np.isfinite(simulation.X).all()
    assert np.count_nonzero(simulation.groups == OUTLIER) == round(design.outliers * design.rows)
    assert truth.weights.sum() == pytest.approx(1)
    if design.k > 1:
        assert truth.weights.max() / truth.weights.min() == pytest.approx(design.imbalance)
        closest = min(
            mahalanobis(*truth.means[[a, b]], np.linalg.inv(truth.covariances[[a, b]].mean(axis=0)))
            for a, b in combinations(range(design.k), 2)
        )
        assert closest == pytest.approx(design.separation, abs=1e-9)


@pytest.mark.parametrize("family", MULTIVARIATE)
@pytest.mark.parametrize(("k", "p"), [(2, 2), (3, 2), (4, 2), (2, 5), (6, 8)])
def test_the_truth_is_of_its_family_and_of_no_simpler_one(family, k, p):
    covariances = true_mixture(Design(k=k, columns=p, family=family)).covariances
    volumes = np.linalg.det(covariances) ** (1 / p)
    variances, axes = np.linalg.eigh(covariances)
    shapes, longest = variances / volumes[:, None], np.abs(axes[:, :, -1] @ axes[0, :, -1])
    volume = "E" if np.allclose(volumes, volumes[0]) else "V"
    shape = "I" if np.allclose(shapes, 1) else "E" if np.allclose(shapes, shapes[0]) else "V"
    diagonal = np.allclose(covariances, covariances * np.eye(p))
    # Covariances commute exactly when they share their axes, in whatever order.
    shared = all(np.allclose(a @ b, b @ a) for a, b in combinations(covariances, 2))
    assert volume + shape + ("I" if diagonal else "E" if shared else "V") == family
    assert np.allclose(longest, 1) or not shared


@pytest.mark.parametrize("skew", [0.0, 0.5])
def test_samples_have_the_true_means_and_covariances_with_or_without_skew(skew):
    design = Design(rows=2000, columns=3, imbalance=3, skew=skew)
    samples = [simulate(design, repeat) for repeat in range(60)]
    X, groups = np.vstack([s.X for s in samples]), np.concatenate([s.groups for s in samples])
    truth = samples[0].truth
    np.testing.assert_allclose(np.bincount(groups) / len(X), truth.weights, atol=0.006)
    for group in range(design.k):
        np.testing.assert_allclose(X[groups == group].mean(axis=0), truth.means[group], atol=0.05)
        np.testing.assert_allclose(np.cov(X[groups == group].T), truth.covariances[group], atol=0.15)


def test_skew_is_that_of_a_log_normal():
    chances = np.linspace(0.01, 0.99, 50)
    law = stats.lognorm(0.7)
    np.testing.assert_allclose(
        skewed(stats.norm.ppf(chances), 0.7), (law.ppf(chances) - law.mean()) / law.std()
    )


def test_a_seed_fixes_the_sample_and_each_repeat_draws_another():
    design = Design(seed=5)
    np.testing.assert_array_equal(simulate(design).X, simulate(design).X)
    assert not np.isin(simulate(design).X, simulate(design, 1).X).any()
    assert not np.allclose(true_mixture(design).means, true_mixture(replace(design, seed=6)).means)


@pytest.mark.parametrize("name", LIMITS)
def test_a_design_past_a_limit_is_refused_by_name(name):
    low, high = LIMITS[name]
    for value in (low - 1, high + 1, float("nan")):
        with pytest.raises(InputError, match=f"{name} must be between {low} and {high}"):
            Design(**{name: value})


def test_the_analysis_gets_the_very_rows_with_the_truth_as_their_label():
    design = Design(k=2, columns=3, outliers=0.1, family="EEI")
    table, selection = simulated_input(design)
    simulation = simulate(design)
    np.testing.assert_allclose(build_matrix(table, selection).X, simulation.X, rtol=1e-12)
    codes, names = table.column(selection.label_column).categories()
    assert names == ("Group A", "Group B", "outlier")
    np.testing.assert_array_equal(codes, simulation.groups % 3)
    assert "EEI, K = 2" in table.name


@pytest.mark.parametrize(("separation", "k"), [(7, 2), (0, 1)])
def test_the_experiment_finds_groups_that_are_apart_and_none_that_coincide(separation, k):
    design = Design(k=2, rows=200, family="EII", separation=separation)
    chosen = [run_repeat(ThreadRunner(1), design, repeat).by_bic.k for repeat in range(40)]
    assert chosen.count(k) >= 36  # BIC errs now and then, which is what the experiment is there to show


def test_the_experiment_stops_at_its_limit():
    with pytest.raises(InputError, match=f"limit of {MAX_REPEATS}"):
        run_repeat(ThreadRunner(1), Design(), MAX_REPEATS)


def test_the_button_stops_continues_and_starts_again_and_a_new_design_clears_the_count():
    design, three = Design(), (Outcome(Candidate("VVV", 3), Candidate("EII", 2)),) * 3
    running = Tally(design, three, running=True, clicks=1)
    assert TALLIES.validate_python(TALLIES.dump_python(running, mode="json")) == running
    stopped = steered(running, design, 2, wanted=10)
    assert (stopped.running, stopped.outcomes) == (False, three)
    assert steered(stopped, design, 3, wanted=10) == replace(running, clicks=3)
    assert steered(stopped, design, 3, wanted=3) == Tally(design, running=True, clicks=3)
    assert steered(running, design, 3, wanted=10).running
    assert not steered(running, design, 1, wanted=3).running
    assert steered(running, Design(k=2), 1, wanted=10) == Tally(Design(k=2), clicks=1)
