import numpy as np
import pytest

from mixscope.engine.mixture.redundancy import Redundancy, redundant_columns
from mixscope.engine.mixture.ties import repeated_rows, tied_values

SEEDS = range(5)


def parts(seed, n=200, p=4):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, p)) * rng.uniform(1, 4, p) + 3 * (rng.random((n, 1)) < 0.4)


def with_total(X):
    return np.c_[X, X[:, :3].sum(axis=1)]


def significant(X, digits):
    return np.array([[float(f"{value:.{digits}g}") for value in row] for row in X])


WRITTEN = {
    "exact": with_total,
    "huge offset": lambda X: with_total(X + 1e9),
    "tiny scale": lambda X: with_total(X * 1e-9),
    "mixed units": lambda X: with_total(X) * [1e-6, 1, 1e6, 1, 1e3],
    "two decimals": lambda X: with_total(X).round(2),
    "one decimal": lambda X: with_total(X).round(1),
    "whole numbers": lambda X: with_total(X * 10).round(),
    "six digits": lambda X: significant(with_total(np.exp(X / 3)), 6),
    "single precision": lambda X: with_total(X).astype(np.float32).astype(float),
    "a mean": lambda X: np.c_[X, X[:, :3].mean(axis=1)],
    "a far outlier": lambda X: with_total(np.r_[X, [[1e7, -1e8, 1e6, 1e9]]]),
    "gaps": lambda X: np.where(np.random.default_rng(9).random((len(X), 5)) < 0.15, np.nan, with_total(X)),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", WRITTEN)
def test_the_total_goes_and_its_parts_stay_in_any_column_order(form, seed):
    X = WRITTEN[form](parts(seed))
    order = np.random.default_rng(seed).permutation(5)
    place = order.argsort()
    assert redundant_columns(X[:, order]) == {place[4]: Redundancy("collinear", tuple(sorted(place[:3])))}


@pytest.mark.parametrize("decimals", [3, 15])
def test_standardised_copies_go_even_when_they_come_first(decimals):
    X = (parts(0) * 10 + 50).round(1)
    X[::7, 1] = np.nan
    Z = ((X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0, ddof=1)).round(decimals)
    assert redundant_columns(np.c_[Z, X]) == {j: Redundancy("collinear", (j + 4,)) for j in range(4)}


def test_subscale_totals_and_the_grand_total_of_ratings_all_go():
    items = np.random.default_rng(0).integers(1, 6, (150, 8)).astype(float)
    X = np.c_[items.mean(axis=1), items[:, :4].sum(axis=1), items, items[:, 4:].mean(axis=1)]
    found = redundant_columns(X)
    assert set(found) == {0, 1, 10}
    assert found[0].sources == tuple(range(2, 10))


def test_shares_of_a_whole_lose_the_same_one_column_in_any_order():
    X = (100 * np.random.default_rng(0).dirichlet([2, 3, 5, 4], 100)).round(1)
    (dropped,) = redundant_columns(X)
    assert list(redundant_columns(X[:, ::-1])) == [3 - dropped]


def test_constant_and_empty_columns():
    X = np.c_[parts(0, p=1), np.full(200, 0.3), np.full(200, np.nan), np.arange(200) == 7]
    X[::2, 1] = 0.1 + 0.2
    assert redundant_columns(X) == {1: Redundancy("constant"), 2: Redundancy("constant")}


def two_far_clusters(rng):
    return rng.normal(size=(200, 3)) + 1e6 * (np.arange(200) < 100)[:, None]


INDEPENDENT = {
    "a huge offset": lambda rng: rng.normal(size=(200, 3)) + 1e9,
    "a tiny scale": lambda rng: rng.normal(size=(200, 3)) * 1e-12,
    "one far outlier": lambda rng: np.r_[rng.normal(size=(200, 3)), [[1e12] * 3]],
    "one far outlier, rounded": lambda rng: np.r_[rng.normal(size=(200, 3)).round(1), [[99999] * 3]],
    "one far outlier among ratings": lambda rng: np.r_[rng.integers(1, 4, (200, 3)), [[9999.0] * 3]],
    "two far clusters": two_far_clusters,
    "a correlation of 0.9999": lambda rng: rng.normal(size=(200, 1)) + 0.01 * rng.normal(size=(200, 3)),
    "ratings that mostly agree": lambda rng: (
        rng.uniform(1, 5, (300, 1)) + 0.2 * rng.normal(size=(300, 4))
    ).round(),
    "more columns than rows": lambda rng: rng.normal(size=(20, 35)),
    "as many columns as rows": lambda rng: rng.normal(size=(20, 20)).round(1),
    "barely more rows": lambda rng: rng.normal(size=(24, 20)).round(1),
    "three rows": lambda rng: rng.normal(size=(3, 6)).round(1),
    "few complete rows": lambda rng: np.where(
        rng.random((100, 30)) < 0.3, np.nan, rng.normal(size=(100, 30))
    ),
    "rare events": lambda rng: (rng.random((20_000, 4)) < 0.0005) * rng.uniform(1, 2, (20_000, 4)),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("case", INDEPENDENT)
def test_independent_columns_stay(case, seed):
    assert redundant_columns(INDEPENDENT[case](np.random.default_rng(seed))) == {}


def test_a_relation_that_fails_in_one_row_of_many_is_none():
    X = with_total(parts(0, n=30_000))
    X[12_346, 4] += 1
    assert redundant_columns(X) == {}


def test_a_copy_is_found_among_more_columns_than_rows():
    X = np.random.default_rng(0).normal(size=(12, 30))
    assert redundant_columns(np.c_[X, X[:, 5]]) == {30: Redundancy("collinear", (5,))}


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_kept_has_the_rank_of_the_whole(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 6))
    X = np.c_[X, X @ rng.integers(-1, 2, (6, 5))][:, rng.permutation(11)]
    kept = np.delete(X, list(redundant_columns(X)), axis=1)
    assert kept.shape[1] == np.linalg.matrix_rank(kept - kept.mean(axis=0)) == 6


def test_tied_values_come_most_frequent_first():
    values, counts = tied_values(np.array([1, 5, 5, np.nan, 2, 2, 5, np.nan, 7]))
    assert (values.tolist(), counts.tolist()) == ([5, 2], [3, 2])


@pytest.mark.parametrize("seed", SEEDS)
def test_repeated_rows_match_a_count_by_set(seed):
    X = np.random.default_rng(seed).choice([0.0, 1.0, 2.5, np.nan], (150, 4))
    assert repeated_rows(X) == len(X) - len({str(row) for row in X})
