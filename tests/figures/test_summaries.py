"""The charts of counts, shares and scores."""

import base64
import re

import numpy as np
import pytest
from figure_cases import by_row, large, not_resampled, three_groups

from mixscope.components.figures.classification import (
    assignment_rates_chart,
    average_posteriors_chart,
    label_table_chart,
)
from mixscope.components.figures.coclustering import block_means_chart, coclustering_chart
from mixscope.components.figures.column_histogram import histogram_thumbnail, histogram_words
from mixscope.components.figures.flow import flow_chart
from mixscope.components.figures.gap_split import gap_split_chart
from mixscope.components.figures.heatmap import coclustering_heatmap
from mixscope.components.figures.likelihood_ratio import likelihood_ratio_chart
from mixscope.components.figures.merging import merging_chart
from mixscope.components.figures.stability import contest_chart, jaccard_chart, row_stability_chart
from mixscope.components.figures.theme import Look, cluster_groups
from mixscope.components.figures.uncertainty import uncertainty_by_cluster_chart, uncertainty_chart
from mixscope.engine.errors import InputError
from mixscope.engine.evidence.coclustering import coclustering
from mixscope.engine.evidence.contest import KContest
from mixscope.engine.evidence.likelihood_ratio import KTest
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.tables.check import Histogram


def cells_of(chart):
    z = chart.data[0]["z"]
    return np.frombuffer(base64.b64decode(z["bdata"]), np.uint8).reshape(
        [int(n) for n in z["shape"].split(",")]
    )


def test_the_uncertainty_histograms_count_every_row():
    view = three_groups().view()
    assignments = view.rows.assignments
    expected = np.histogram(1 - assignments.posteriors.max(axis=1), 25, (0, 2 / 3))[0]
    assert uncertainty_chart(view).data[0]["y"] == expected.tolist()
    for look, sizes in ((Look(), assignments.sizes.tolist()), (Look(by_label=True), [89, 60, 40])):
        counts = np.array([trace["y"] for trace in uncertainty_by_cluster_chart(view, look=look).data])
        assert (counts.sum(axis=1).tolist(), counts.sum(axis=0).tolist()) == (sizes, expected.tolist())


def test_each_classification_table_conditions_on_what_its_rows_say():
    view = three_groups().view()
    posteriors, labels = view.rows.assignments.posteriors, view.rows.assignments.labels
    averages, rates = average_posteriors_chart(view), assignment_rates_chart(view)
    assert averages.layout["yaxis"]["title"]["text"] == "Assigned to"
    assert averages.data[0]["z"][1] == pytest.approx(posteriors[labels == 1].mean(axis=0), abs=1e-6)
    assert rates.layout["yaxis"]["title"]["text"] == "Comes from"
    assert rates.data[0]["z"][1] == pytest.approx(
        np.bincount(labels, posteriors[:, 1]) / posteriors[:, 1].sum(), abs=1e-6
    )


def test_the_known_label_is_counted_against_the_clusters():
    view = three_groups().view()
    chart = label_table_chart(view, view.label_table())
    expected = np.bincount(view.rows.assignments.labels[89:149], minlength=3).tolist()
    assert chart.data[0]["text"][1] == [str(count) for count in expected]
    assert list(chart.sheet.rows[1].values()) == ["y", *expected]


def test_the_heatmap_holds_the_worked_example():
    shares = coclustering(np.array([[0, 0, 1, 1]] * 4 + [[0, 1, 0, 1]]))
    chart = coclustering_heatmap(shares, np.array([0, 0, 1, 1]), cluster_groups(2), "ABCD")
    assert cells_of(chart).tolist() == [
        [100, 80, 20, 0],
        [80, 100, 0, 20],
        [20, 0, 100, 80],
        [0, 20, 80, 100],
    ]


def test_the_heatmap_is_ordered_by_cluster_and_agrees_with_the_block_means():
    view = three_groups().view()
    chart = coclustering_chart(view)
    labels = view.rows.assignments.labels[[int(name.split()[1]) - 2 for name in chart.data[0]["x"]]]
    assert np.all(np.diff(labels) >= 0)
    between = cells_of(chart)[np.ix_(labels == 0, labels == 1)].mean() / 100
    assert block_means_chart(view).data[0]["z"][0][1] == pytest.approx(between, abs=1e-3)
    assert f"{view.stability.usable} of 20 bootstrap refits usable" in chart.note


def test_the_heatmap_of_a_large_table_is_a_sample_and_says_so():
    chart = coclustering_chart(large().view())
    assert cells_of(chart).shape == (1000, 1000)
    assert "stratified sample of 1,000 of 30,000 rows" in chart.note


def test_stability_is_drawn_for_each_cluster_and_row():
    view = three_groups().view()
    assert jaccard_chart(view).data[1]["x"] == pytest.approx(
        view.stability.jaccard_by_refit.mean(axis=0), abs=1e-6
    )
    plotted = by_row(row_stability_chart(view), "x", "y")
    stability, lanes = np.array([plotted[number] for number in range(2, 191)]).T
    assert stability == pytest.approx(view.rows.stability.stability, abs=1e-5)
    assert lanes.round().tolist() == view.rows.assignments.labels.tolist()


@pytest.mark.parametrize("draw", [coclustering_chart, block_means_chart, jaccard_chart, row_stability_chart])
def test_without_refits_a_stability_chart_says_what_to_do(draw):
    with pytest.raises(InputError, match="Run the resampling"):
        draw(not_resampled().view())


def test_wins_are_shares_of_the_usable_subsamples():
    contest = KContest("bic", (Candidate("EEE", 2), Candidate("VVV", 3)), (30, 10), (10, 14), 50, 80)
    chart = contest_chart(contest, 2)
    assert chart.data[0]["y"] == [0.75, 0.25]
    assert "40 usable subsamples" in chart.note
    assert "K = 3 had no sound fit on 14" in chart.note


def test_ribbons_are_as_wide_as_their_rows_and_the_gap_adds_up():
    analysis, other = three_groups(), Candidate("VVV", 4)
    view = analysis.view()
    pair = view.beside(other)
    ours, theirs = view.rows.assignments.labels, analysis.view(other).rows.assignments.labels
    ribbons = flow_chart(view, pair).data
    assert sum(ribbon["meta"][2] for ribbon in ribbons) == 189
    for ribbon in ribbons:
        source, target, rows = ribbon["meta"]
        assert rows == np.count_nonzero((ours == source - 1) & (theirs == target - 1))
        assert ribbon["y"][-1] - ribbon["y"][0] == pytest.approx(0.84 * rows / 189, abs=1e-5)
    fit, penalty, gap = gap_split_chart(pair).data[0]["x"]
    assert fit < 0 < penalty
    assert fit + penalty == pytest.approx(gap) == analysis.comparison[other].bic - view.fit.bic


def test_the_test_shows_every_draw_and_the_statistic_even_far_off_the_scale():
    near, far = (
        likelihood_ratio_chart(KTest(Candidate("EEE", 2), statistic, np.arange(1.0, 20), 2, None))
        for statistic in (12.5, 900)
    )
    assert (sum(near.data[0]["y"]), near.layout["shapes"][0]["x0"]) == (19, 12.5)
    assert "900.0" in far.layout["annotations"][0]["text"]
    assert far.layout["xaxis"]["range"][1] < 30


def test_merging_starts_from_the_entropy_of_the_fit_and_ends_at_none():
    view = three_groups().view()
    line = merging_chart(view.merging).data[0]
    assert line["x"] == [3, 2, 1]
    assert line["y"][0] == pytest.approx((1 - view.fit.entropy) * 189 * np.log(3), abs=1e-3)
    assert line["y"][-1] == 0


def test_a_thumbnail_keeps_a_lone_value_visible():
    histogram = Histogram((1000, 500, 0, 1), (0, 1, 2, 3, 4))
    image = base64.b64decode(histogram_thumbnail(histogram).partition(",")[2]).decode()
    assert re.findall(r"v-([\d.]+)", image) == ["28.0", "14.0", "1.5"]
    assert histogram_words(histogram) == "From 0 to 4, most often 0 to 1"
