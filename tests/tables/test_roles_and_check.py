import json

import numpy as np
import pandas as pd
import pytest

from mixscope.engine.tables import Selection, check_table, default_selection, describe_table, table_from_frame

N = 200


def rng(seed=0):
    return np.random.default_rng(seed)


def table(**columns):
    return table_from_frame(pd.DataFrame(columns | {"other": rng(99).normal(size=N)}))


ROLES = [
    ("x", rng().normal(size=N), "measurement"),
    ("x", np.sort(rng().normal(size=N)), "measurement"),
    ("income", rng().integers(10_000, 900_000, N), "measurement"),
    ("age", np.sort(rng().integers(18, 80, N)), "measurement"),
    ("number of children", rng().poisson(2, N), "measurement"),
    ("quality", rng().integers(3, 9, N), "measurement"),
    ("reaction time", rng().integers(200, 900, N), "measurement"),
    ("years of school", rng().integers(8, 21, N), "measurement"),
    ("lipid", rng().integers(80, 300, N), "measurement"),
    ("steps per day", rng().integers(2000, 19_000, N), "measurement"),
    ("x", np.arange(N) + 1, "id"),
    ("x", rng().permutation(N), "id"),
    ("PatientID", rng().integers(1, 50, N), "id"),
    ("trigger_num", rng().choice(9000, N, replace=False), "id"),
    ("", rng().choice(10**7, N, replace=False), "id"),
    ("x", [f"{i:04d}" for i in rng().integers(0, 2000, N)], "id"),
    ("x", [f"case {i}" for i in range(N)], "id"),
    ("year", rng().integers(2007, 2010, N), "date"),
    ("collected", rng().integers(2007, 2020, N), "date"),
    ("month", rng().integers(1, 13, N), "date"),
    ("date", rng().integers(44_000, 45_000, N), "date"),
    ("Time", np.cumsum(rng().random(N)), "date"),
    ("x", [f"{i % 28 + 1}/3/2021" for i in range(N)], "date"),
    ("x", rng().integers(0, 2, N), "code"),
    ("x", rng().choice([-0.59, 1.68], N), "code"),
    ("x", np.repeat([1, 2, 3, 4], N // 4), "code"),
    ("x", rng().integers(1, 4, N), "code"),
    ("cell_type", rng().integers(1, 9, N), "code"),
    ("zip", rng().integers(10_000, 99_999, N), "code"),
    ("x", rng().choice(["a", "b", "c"], N), "label"),
    ("x", np.full(N, 3.0), "constant"),
    ("x", ["same"] * N, "constant"),
    ("x", np.full(N, np.nan), "constant"),
    ("x", [f"remark {i}" if i % 9 == 0 else None for i in range(N)], "text"),
]


@pytest.mark.parametrize(("name", "column", "role"), ROLES)
def test_roles(name, column, role):
    found = table(**{name: column})
    assert found.columns[0].role == role
    assert (found.names[0] in default_selection(found).columns) == (role == "measurement")


@pytest.mark.parametrize("levels", [3, 5, 7])
def test_rating_scales_are_measurements_even_when_sorted_by_one(levels):
    items = rng().integers(1, levels + 1, (3, N))
    assert len(default_selection(table(a=np.sort(items[0]), b=items[1], c=items[2])).columns) == 4


def test_the_default_passes_over_what_would_spoil_a_fit_and_says_why():
    sales, size = rng().lognormal(3, 1, N).round(3), rng(1).normal(50, 9, N).round(1)
    found = table(
        sales=sales,
        lnsales=np.log(sales),
        size=size,
        zsize=(size - size.mean()) / size.std(),
        size_err=rng(2).random(N),
        late=np.where(np.arange(N) < 9, size + rng(3).random(N), np.nan),
        flag=np.where(np.arange(N) < 3, "Y", "N"),
        site=rng(4).choice(["a", "b"], N),
        species=rng(5).choice(["u", "v", "w"], N),
    )
    selection = default_selection(found)
    assert (selection.columns, selection.label_column) == (("lnsales", "size", "other"), "species")
    reasons = {c.name: c.why_not_ticked for c in check_table(found, selection).columns if c.why_not_ticked}
    assert reasons == {
        "sales": "is also there as its logarithm, “lnsales”",
        "zsize": "is a copy of “size”, perhaps rescaled",
        "size_err": "gives the measurement error of “size”",
        "late": "is 96% missing",
    }


def test_a_short_run_of_consecutive_measurements_is_no_id():
    found = table_from_frame(pd.DataFrame({"height": range(58, 73), "weight": rng().normal(130, 9, 15)}))
    assert default_selection(found).columns == ("height", "weight")


def test_missing_cells_are_named_only_for_rows_that_will_be_fitted():
    found = table(a=planted(NORMAL, [0], np.nan), b=planted(NORMAL[::-1], [0, 1], np.nan))
    finding = check_table(found, Selection(("a", "b"))).findings[0]
    assert (finding.kind, finding.columns) == ("missing", ("b",))


def test_a_changed_role_changes_the_default():
    found = table(year=rng().integers(2000, 2020, N))
    selection = default_selection(found, {"year": "measurement", "other": "id"})
    assert (selection.columns, selection.id_column) == (("year",), "other")


def test_a_very_wide_table_ticks_only_as_many_as_can_be_fitted():
    assert len(default_selection(table_from_frame(pd.DataFrame(rng().normal(size=(12, 230))))).columns) == 200


def planted(values, rows, value):
    values = values.astype(type(value) if isinstance(value, float) else object)
    values[rows] = value
    return values


NORMAL = rng().normal(50, 5, N)
FINDINGS = [
    (planted(NORMAL, [3, 8], np.nan), "missing", "2 of 200 rows"),
    (rng().integers(1, 6, N), "few-values", "only 5 distinct"),
    (np.minimum(NORMAL, 55), "pile-up", f"{(NORMAL >= 55).sum()} rows"),
    (planted(NORMAL, [3, 8], -99.0), "missing-code", "-99 in 2 rows"),
    (planted(rng().integers(1, 16, N), [3], 99.0), "missing-code", "99 in 1 row"),
    (np.exp(NORMAL / 4), "skew", "log"),
    (planted(NORMAL, [3], "see notes"), "stray-text", "“see notes” in row 4"),
    (planted(NORMAL, [3], np.inf), "infinite", "row 4"),
    (3 * rng(99).normal(size=N) + 7, "collinear", "copy"),
    (NORMAL * 1000, "scales", "standardising"),
]


@pytest.mark.parametrize(("column", "kind", "words"), FINDINGS)
def test_findings(column, kind, words):
    findings = check_table(table(x=column), Selection(("x", "other"))).findings
    assert words in next(finding.message for finding in findings if finding.kind == kind)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_plain_data_has_no_findings(seed, decimals):
    found = table(
        x=rng(seed).normal(90, 6, N).round(decimals), y=rng(seed + 9).normal(0, 3, N).round(decimals)
    )
    assert check_table(found, default_selection(found)).findings == ()


def test_transforms_are_suggested_where_they_help_and_histograms_follow_them():
    skewed = rng().lognormal(0, 1.5, N)
    found = table(positive=skewed, zeros=planted(rng(1).lognormal(-16, 1.5, N), [1, 2], 0.0))
    check = check_table(found, Selection(("positive", "zeros")))
    assert [column.suggested_transform for column in check.columns] == ["log", "arcsinh", None]
    logged = check_table(found, Selection(("positive",), {"positive": "log"})).columns[0]
    counts, edges = np.histogram(np.log(skewed), 20)
    assert (logged.histogram.counts, logged.suggested_transform) == (tuple(counts), None)
    np.testing.assert_allclose(logged.histogram.edges, edges)


def test_histograms_of_levels_and_categories():
    ratings, sites = rng().integers(1, 6, N), rng().choice(["b", "a"], N)
    rating, site, _ = check_table(table(rating=ratings, site=sites), Selection(())).columns
    assert rating.histogram.counts == tuple(np.bincount(ratings)[1:])
    assert (site.histogram.categories, site.histogram.counts[0]) == (("a", "b"), (sites == "a").sum())


def test_the_description_is_strict_json():
    described = describe_table(
        table(x=planted(planted(NORMAL, [0], np.inf), [1], np.nan), site=["a", "b"] * 100)
    )
    x, site, _ = json.loads(json.dumps(described, allow_nan=False))["columns"]
    assert (described["rows"], x["missing"], x["mean"]) == (N, 1, pytest.approx(NORMAL[2:].mean()))
    assert "mean" not in site
