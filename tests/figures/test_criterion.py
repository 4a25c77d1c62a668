import math

import pytest

from mixscope.components.figures.criterion import clicked_candidate, criterion_chart
from mixscope.components.figures.tables.candidates import candidates_sheet
from mixscope.engine.mixture.families import MULTIVARIATE
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.results import Comparison, Fit

ROWS = [
    ("EEE", 1, -455, 5),
    ("EEE", 2, -410, 8),
    ("VVV", 2, -409, 11),
    ("EEE", 3, -404, 11),
    ("VVI", 3, -400, 14),
]
FITS = tuple(Fit(Candidate(code, k), 120, d, loglik=loglik, icl=900 - k) for code, k, loglik, d in ROWS)
FAILED = Fit(Candidate("VVV", 3), 120, 17, "singular", "A covariance is singular.")
WORKED = Comparison((*FITS, FAILED))


def trace(chart, name):
    return next(trace for trace in chart.data if trace["name"] == name)


def test_the_lines_hold_the_worked_values_and_a_failure_leaves_a_gap():
    chart = criterion_chart(WORKED)
    assert trace(chart, "EEE")["x"] == [1, 2, 3]
    assert trace(chart, "EEE")["y"] == pytest.approx([933.9, 858.3, 860.7], abs=0.05)
    assert trace(chart, "VVV")["y"] == [pytest.approx(870.7, abs=0.05), None]
    assert "1 of 6 candidates had no sound fit" in chart.note


def test_the_best_and_the_shown_candidate_are_ringed():
    chart = criterion_chart(WORKED, Candidate("VVI", 3))
    assert (trace(chart, "Lowest BIC")["x"], trace(chart, "Shown")["x"]) == ([2], [3])
    assert trace(chart, "Shown")["y"] == pytest.approx([867.0], abs=0.05)


def test_icl_and_the_sign_of_mclust_are_views_of_the_same_fits():
    flipped = criterion_chart(WORKED, mclust_sign=True)
    assert trace(flipped, "EEE")["y"] == pytest.approx([-933.9, -858.3, -860.7], abs=0.05)
    assert flipped.layout["yaxis"]["range"][0] < -933.9 < -858.3 < flipped.layout["yaxis"]["range"][1]
    assert "higher is better" in flipped.layout["yaxis"]["title"]["text"]
    assert trace(criterion_chart(WORKED, criterion="icl"), "EEE")["y"] == [899, 898, 897]


def test_a_click_names_its_candidate():
    custom = trace(criterion_chart(WORKED), "EEE")["customdata"][2]
    assert clicked_candidate({"points": [{"customdata": custom}]}) == Candidate("EEE", 3)
    assert custom[2] == pytest.approx(2.36, abs=0.005)
    assert clicked_candidate(None) is None


def test_poor_candidates_do_not_flatten_the_contenders():
    fits = [Fit(Candidate("VVV", k), 100, 0, loglik=-50_000 * (k < 3) - 4 * k) for k in range(1, 10)]
    comparison = Comparison(tuple(fits))
    low, high = criterion_chart(comparison).layout["yaxis"]["range"]
    assert low < 24 < 72 < high < 1000
    assert "leaves out 2 of 9" in criterion_chart(comparison).note
    for whole in (criterion_chart(comparison, zoom=False), criterion_chart(comparison, Candidate("VVV", 2))):
        assert whole.layout["yaxis"]["range"][1] > 100_016


@pytest.mark.parametrize("fits", [(), (FAILED,), FITS[:1]])
def test_a_search_in_progress_keeps_its_whole_axis(fits):
    chart = criterion_chart(Comparison(fits), Candidate("VVV", 3), k_values=range(1, 10))
    assert chart.layout["xaxis"]["range"] == [0.6, 9.4]


def test_the_fourteen_lines_differ_without_colour():
    fits = tuple(Fit(Candidate(code, 2), 100, 5, loglik=-1) for code in MULTIVARIATE)
    lines = criterion_chart(Comparison(fits)).data[:14]
    assert len({(line["marker"]["symbol"], line["line"]["dash"]) for line in lines}) == 14


def test_the_table_ranks_the_candidates_and_gives_a_failure_its_reason():
    sheet = candidates_sheet(WORKED, selected=Candidate("EEE", 3))
    best, second, *_, last = sheet.rows
    assert (best["family"], best["k"], best["gap"], best["aic"]) == ("EEE", 2, 0, 836)
    assert best["sabic"] == pytest.approx(820 + 8 * math.log(122 / 24))
    assert second["gap"] == pytest.approx(2.36, abs=0.005)
    assert (last["bic"], last["gap"], last["reason"]) == (None, None, FAILED.reason)
    assert sheet.marked == 1
