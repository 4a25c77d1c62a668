from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from mixscope.engine.errors import InputError
from mixscope.engine.evidence.fitted import Fitted
from mixscope.engine.evidence.projection import model_projection, pca_projection
from mixscope.engine.mixture.search import search
from mixscope.engine.tables import build_matrix
from mixscope.engine.tables.examples import DATA, EXAMPLES, load_example


@cache
def one_click(name):
    """The default search on the example's own selection, and the agreement with its label."""
    table, selection = load_example(name), EXAMPLES[name].selection
    matrix = build_matrix(table, selection)
    comparison = search(matrix.X)
    fitted = Fitted(matrix.X, comparison.best())
    known = (
        table.column(selection.label_column).categories()[0][matrix.rows] if selection.label_column else None
    )
    return comparison, fitted, known


def agreement(name):
    _, fitted, known = one_click(name)
    return adjusted_rand_score(known, fitted.assignments.labels)


def lead_over_other_k(comparison):
    best = comparison.best()
    return min(fit.bic for fit in comparison.ranked() if fit.candidate.k != best.candidate.k) - best.bic


@pytest.mark.parametrize(
    ("name", "shape"),
    {
        "faithful": (272, 2),
        "iris": (150, 4),
        "penguins": (342, 4),
        "wine": (178, 6),
        "breast_cancer": (569, 3),
        "hidden": (450, 5),
        "rare": (3000, 4),
        "skewed": (500, 2),
    }.items(),
)
def test_an_example_loads_the_same_each_time_with_its_credit(name, shape):
    example = EXAMPLES[name]
    first, second = (build_matrix(load_example(name), example.selection).X for _ in range(2))
    assert first.shape == shape
    np.testing.assert_array_equal(first, second)
    assert example.credit in load_example(name).notes[0]


def test_every_shipped_file_is_an_example_and_is_credited():
    shipped = {path.stem for path in DATA.glob("*.csv")}
    assert shipped == {name for name, example in EXAMPLES.items() if example.draw is None}
    credits = (DATA / "CREDITS.md").read_text(encoding="utf-8")
    assert all(f"`{name}.csv`" in credits for name in shipped)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_a_uci_table_holds_the_numbers_that_scikit_learn_ships(name):
    source, table = getattr(datasets, f"load_{name}")(), load_example(name)
    np.testing.assert_allclose(
        np.column_stack([c.values for c in table.columns[:-1]]), source.data, rtol=1e-12
    )
    assert adjusted_rand_score(table.columns[-1].categories()[0], source.target) == 1


def test_an_unknown_example_is_refused_with_the_choices():
    with pytest.raises(InputError, match="faithful, iris"):
        load_example("../iris")


def test_old_faithful_gives_two_or_three_components():
    assert one_click("faithful")[0].best().candidate.k in (2, 3)


def test_iris_is_a_close_call_between_two_and_three():
    comparison = one_click("iris")[0]
    assert {fit.candidate.k for fit in comparison.ranked()[:2]} == {2, 3}
    assert lead_over_other_k(comparison) < 6


@pytest.mark.parametrize(
    ("name", "least"), [("penguins", 0.7), ("wine", 0.7), ("hidden", 0.95), ("rare", 0.95)]
)
def test_the_clusters_recover_the_known_groups(name, least):
    assert agreement(name) > least


def test_the_tumours_clusters_overlap():
    assert agreement("breast_cancer") > 0.4
    assert one_click("breast_cancer")[1].uncertainty.doubtful > 20


def test_the_rare_group_gets_a_cluster_of_its_own():
    sizes = one_click("rare")[1].assignments.sizes
    assert len(sizes) == 4
    assert 0.005 < sizes.min() / sizes.sum() < 0.015


def test_pca_misses_the_hidden_groups_and_the_model_shows_them():
    _, fitted, known = one_click("hidden")

    def share_between_groups(projection):
        plane = projection.coordinates(fitted.X, 2)
        return (
            1
            - np.mean([plane[known == group].var(axis=0).sum() for group in range(3)])
            / plane.var(axis=0).sum()
        )

    assert share_between_groups(pca_projection(fitted.parameters, *fitted.moments)) < 0.05
    assert share_between_groups(model_projection(fitted.parameters, *fitted.moments)) > 0.8


def test_the_skewed_clouds_clusters_vanish_under_logs():
    assert one_click("skewed")[0].best().candidate.k > 2
    logs = replace(EXAMPLES["skewed"].selection, transforms={"x1": "log", "x2": "log"})
    assert search(build_matrix(load_example("skewed"), logs).X).best().candidate.k == 1
