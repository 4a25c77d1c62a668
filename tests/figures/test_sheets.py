import csv
import io

import numpy as np
import pytest
from evidence_cases import analysed, frame_of, groups
from figure_cases import EVERY_KIND, awkward, sheets_of, three_groups, with_noise, with_stray

from mixscope.components.figures.tables.clusters import correlations_sheet, means_sheet, sizes_sheet
from mixscope.components.figures.tables.columns import columns_sheet
from mixscope.components.figures.tables.rows import least_certain_sheet, outlying_sheet
from mixscope.components.figures.tables.sheet import Field
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.tables import Selection


def read_csv(sheet):
    return list(csv.reader(io.StringIO(sheet.csv().decode("utf-8-sig"))))


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (1234, ",d", "1,234"),
        (-0.001, ".2f", "0.00"),
        (-1234.56, ",.1f", "−1,234.6"),
        (42_000.4, ",.4g", "42,000"),
        (999.97, ",.4g", "1,000"),
        (5.46, ",.4g", "5.460"),
        (1.5e-7, ",.4g", "1.500e−07"),
        (np.float32(0.25), ".1%", "25.0%"),
        (np.nan, ".2f", ""),
        ("a-b", "", "a-b"),
    ],
)
def test_a_cell_is_written_for_people(value, style, text):
    assert Field("key", "Title", [value], style).text(0) == text


@pytest.mark.parametrize("case", EVERY_KIND)
def test_every_table_downloads_with_the_numbers_that_it_shows(case):
    for sheet in sheets_of(case().view()):
        header, *lines = read_csv(sheet)
        assert header == [field.title for field in sheet.columns]
        for line, row in zip(lines, sheet.rows, strict=True):
            for cell, field in zip(line, sheet.columns, strict=True):
                if field.number_format:
                    assert (float(cell) if cell else None) == row[field.key]


def test_a_name_like_a_formula_stays_text_and_is_never_a_key():
    view = awkward().view()
    for sheet in (means_sheet(view), least_certain_sheet(view)):
        cells = [cell for line in read_csv(sheet) for cell in line]
        assert "'=1+1 {{7*7}}" in cells
        assert not [cell for cell in cells if cell.startswith("=")]
        assert all(field.key.isidentifier() for field in sheet.columns)


def test_means_are_in_the_users_units():
    X, truth = groups()
    selection = Selection(("a", "b"), {"a": "standardise", "b": "log"})
    view = analysed(frame_of(np.column_stack([X[:, 0], np.exp(X[:, 1])])), 0, selection, (2,)).view()
    rows = {(row["column"], row["cluster"]): row["mean"] for row in means_sheet(view).rows}
    assert rows["a", "Cluster 2"] == pytest.approx(X[truth == 1, 0].mean(), abs=1e-3)
    assert rows["b", "Cluster 1"] == pytest.approx(np.exp(X[truth == 0, 1].mean()), abs=1e-3)
    described = columns_sheet(view).rows[1]
    assert (described["fitted_as"], described["mean"]) == ("log(b)", pytest.approx(np.exp(X[:, 1]).mean()))


def test_correlations_are_listed_once_if_the_family_shares_them():
    shared, own = (three_groups().view(Candidate(family, 3)) for family in ("EEE", "VVV"))
    assert len(correlations_sheet(shared)) == 3
    last, covariance = correlations_sheet(own).rows[-1], own.parameters.covariances[2]
    assert (last["first"], last["second"], last["cluster"]) == ("b", "c", "Cluster 3")
    assert last["correlation"] == pytest.approx(
        covariance[1, 2] / np.sqrt(covariance[1, 1] * covariance[2, 2])
    )
    assert "1 strongest of 3 pairs" in correlations_sheet(own, 3).note


def test_sizes_and_weights_add_up_with_the_noise():
    rows = sizes_sheet(with_noise().view()).rows
    assert (rows[-1]["cluster"], sum(row["rows"] for row in rows)) == ("Noise", 225)
    assert sum(row["weight"] for row in rows) == pytest.approx(1)


def test_rows_are_listed_worst_first():
    view = three_groups().view()
    doubts = [row["uncertainty"] for row in least_certain_sheet(view, 5).rows]
    assert doubts == sorted(view.rows.assignments.uncertainty, reverse=True)[:5]
    farthest = outlying_sheet(with_stray().view()).rows[0]
    assert (farthest["row"], farthest["cell_0"]) == (141, "61.234")
