import numpy as np
import pandas as pd
import pytest

from mixscope.engine.errors import InputError
from mixscope.engine.tables import (
    TRANSFORMS,
    Selection,
    build_matrix,
    default_selection,
    matrix_for_scoring,
    table_from_frame,
    table_from_text,
)

A, B = np.random.default_rng(0).lognormal(size=(2, 60))
GAPS = "id,a,b\nr1,1.5,2\nr2,,7\nr3,NA,\nr4,4,0\nr5,2.5,-1\nr6,8,3\nr7,3,9\n"


def table(**columns):
    return table_from_frame(pd.DataFrame(columns))


def test_partly_observed_rows_are_kept_or_dropped_with_a_count():
    kept = build_matrix(table_from_text(GAPS), Selection(("a", "b")))
    assert kept.rows.tolist() == [0, 1, 3, 4, 5, 6]
    np.testing.assert_array_equal(kept.X[:2], [[1.5, 2], [np.nan, 7]])
    dropped = build_matrix(table_from_text(GAPS), Selection(("a", "b"), missing="drop"))
    assert [group.rows.tolist() for group in dropped.left_out_rows] == [[2], [1]]
    assert "1 row left out (row 2): a missing cell" in " ".join(dropped.notes)


def test_values_without_a_logarithm_are_counted_and_named():
    matrix = build_matrix(table_from_text(GAPS), Selection(("a", "b"), {"b": "log"}))
    assert "2 values with no logarithm, treated as missing: 0 in row 4 and -1 in row 5" in matrix.notes[0]
    assert (matrix.labels, len(matrix.X)) == (("a", "log(b)"), 6)


@pytest.mark.parametrize("kind", TRANSFORMS)
def test_transforms_match_their_formulas_and_invert(kind):
    matrix = build_matrix(table(a=A), Selection(("a",), {"a": kind}, cofactors={"a": 5.0}))
    expected = np.log(A) if "log" in kind else np.arcsinh(A / 5) if "arcsinh" in kind else A
    if "standardise" in kind:
        expected = (expected - expected.mean()) / expected.std(ddof=1)
    np.testing.assert_allclose(matrix.X[:, 0], expected)
    np.testing.assert_allclose(matrix.transforms[0].invert(matrix.X[:, 0]), A)


def test_the_default_cofactor_follows_the_scale_of_the_data():
    selection = Selection(("a",), {"a": "arcsinh"})
    np.testing.assert_allclose(
        build_matrix(table(a=A * 1e-7), selection).X, build_matrix(table(a=A), selection).X
    )


@pytest.mark.parametrize("by_default", [True, False])
def test_redundant_columns_are_left_out_and_named(by_default):
    found = table(total=A + B, a=A, same=np.full(60, 3.0), b=B)
    matrix = build_matrix(found, default_selection(found) if by_default else Selection(found.names))
    np.testing.assert_array_equal(matrix.X, np.c_[A, B])
    assert {column.name: column.reason for column in matrix.left_out_columns} == {
        "total": "can be computed from “a” and “b”",
        "same": "is constant",
    }
    assert "“total” is left out" in matrix.notes[0]


def test_the_gaps_of_a_redundant_column_cost_no_rows():
    found = table(a=A, b=B, total=np.where(np.arange(60) < 20, np.nan, A + B))
    assert build_matrix(found, Selection(found.names, missing="drop")).X.shape == (60, 2)


def test_the_matrix_tells_of_ties():
    repeated = table(a=np.r_[A, [1.5] * 9], b=np.r_[B, [1.5] * 9])
    assert "8 rows repeat an earlier row" in " ".join(build_matrix(repeated, Selection(("a", "b"))).notes)
    capped = build_matrix(table(a=np.minimum(A, 2), b=B), Selection(("a", "b"), {"a": "log+standardise"}))
    assert "at its ceiling of 2" in capped.notes[0]


def test_new_rows_are_matched_by_name_and_get_the_saved_transforms():
    fitted = build_matrix(table(a=A, b=B), Selection(("a", "b"), {"a": "log+standardise", "b": "arcsinh"}))
    for rows in (slice(5, 9), slice(5, 6)):
        scored = matrix_for_scoring(table(extra=B[rows], B=B[rows], a=A[rows]), fitted.transforms)
        np.testing.assert_array_equal(scored.X, fitted.X[rows])
    partial = matrix_for_scoring(table_from_text("a,b\n1.5,\n2.5,\n"), fitted.transforms)
    assert np.isnan(partial.X).tolist() == [[False, True]] * 2
    with pytest.raises(InputError, match="lacks 1 column that the analysis was fitted on: “b”"):
        matrix_for_scoring(table(a=A, c=B), fitted.transforms)


@pytest.mark.parametrize(
    ("text", "selection", "message"),
    [
        ("name,place\nAda,York\nBo,Rome\n", None, "no numeric column"),
        ("a,b\n1.5,2\n", None, "only one row"),
        ("a,b\n1,2\n1,2\n1,2\n", None, "Nothing varies"),
        ("a,b\n1,2\n1,2\n1,2\n", Selection(("a", "b")), "Nothing varies"),
        ("id\n1\n2\n3\n", None, r"No measurement.*“id” \(id\)"),
        (
            "a,b\n1.5,2\n-Inf,3\n4,1\n",
            None,
            r"“a” has 1 infinite value \(row 2\).*“-Inf” to the missing codes",
        ),
        ("a,b\n1.5,2\n1e300,3\n4,1\n", None, "too large"),
        (GAPS, Selection(("a", "bb")), "no column “bb”. Did you mean “b”"),
        (GAPS, Selection(("a",), label_column="zzz"), "no column “zzz”"),
        (GAPS, Selection(("id",)), "“id” is not numeric: row 1 holds “r1”"),
        (GAPS, Selection(("a",), {"a": "sqrt"}), "no transform “sqrt”"),
        (GAPS, Selection(("a",), {"a": "arcsinh"}, cofactors={"a": 0}), "above zero"),
        ("a,b\n1,\n,2\n3,\n,4\n", Selection(("a", "b"), missing="drop"), "no rows without missing cells"),
    ],
)
def test_a_refusal_names_the_cause(text, selection, message):
    found = table_from_text(text)
    with pytest.raises(InputError, match=message):
        build_matrix(found, selection or default_selection(found))


def test_a_name_matches_however_its_accents_are_stored():
    fitted = build_matrix(table(**{"caf\u00e9": A}), Selection(("caf\u00e9",)))
    np.testing.assert_array_equal(
        matrix_for_scoring(table(**{"cafe\u0301": A}), fitted.transforms).X, fitted.X
    )


def test_too_many_fitted_columns():
    found = table_from_frame(pd.DataFrame(np.random.default_rng(0).normal(size=(5, 201))))
    with pytest.raises(InputError, match="limit is 200"):
        build_matrix(found, Selection(found.names))
