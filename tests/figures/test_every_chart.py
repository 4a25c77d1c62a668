"""What holds for all charts, on every kind of analysis."""

import json

import numpy as np
import plotly.graph_objects as go
import pytest
from figure_cases import (
    EVERY_KIND,
    awkward,
    charts_of,
    fifty_clusters,
    large,
    markers,
    three_groups,
    with_stray,
)
from plotly.io.json import to_json_plotly

from mixscope.components.figures.coclustering import coclustering_chart
from mixscope.components.figures.heatmap import coclustering_heatmap
from mixscope.components.figures.projection import projection_chart
from mixscope.components.figures.qq import qq_chart
from mixscope.components.figures.theme import Look, cluster_groups
from mixscope.engine.errors import InputError

MOST_BYTES = 2_000_000


@pytest.mark.parametrize("summary_only", [False, True])
@pytest.mark.parametrize("case", EVERY_KIND)
def test_every_chart_is_valid_for_plotly_and_says_how_to_read_it(case, summary_only):
    view = (case().as_summary_only() if summary_only else case()).view()
    space = projection_chart(view, view.pca(), (0, 1, 2), look=Look(dark=True, by_label=True))
    for chart in [*charts_of(view), space]:
        go.Figure(json.loads(json.dumps(chart.figure, allow_nan=False)))
        assert chart.data
        assert chart.reading.endswith(".")
        assert chart.config["showSendToCloud"] is False


@pytest.mark.parametrize("case", [large, fifty_clusters])
def test_no_chart_is_over_two_megabytes(case):
    sizes = {chart.name: len(to_json_plotly(chart.figure)) for chart in charts_of(case().view())}
    assert max(sizes.values()) < MOST_BYTES, sizes


def test_a_heatmap_of_a_million_unlike_cells_is_under_two_megabytes():
    shares, names = np.random.default_rng(0).random((1000, 1000)), [f"Row {n}" for n in range(1000)]
    chart = coclustering_heatmap(shares, np.arange(1000) // 20, cluster_groups(50), names)
    assert len(to_json_plotly(chart.figure)) < MOST_BYTES


def texts(value):
    if isinstance(value, dict):
        return [text for item in value.values() for text in texts(item)]
    return (
        [t for item in value for t in texts(item)]
        if isinstance(value, list)
        else [value] * isinstance(value, str)
    )


def test_no_users_text_reaches_a_figure_unescaped():
    found = " ".join(text for chart in charts_of(awkward().view()) for text in texts(chart.figure))
    assert "&lt;img src=x onerror=f()&gt;" in found
    assert not [
        part for part in ("<img", "<a ", "script>", "<i>", "<u>", "$", "a&#36; %{x}") if part in found
    ]


def test_a_summary_only_share_draws_no_row():
    view = three_groups().as_summary_only().view()
    charts = [*charts_of(view), projection_chart(view, view.projection(), (0,), look=Look(by_label=True))]
    assert [chart.name for chart in charts if markers(chart)] == []
    for draw in (qq_chart, coclustering_chart):
        with pytest.raises(InputError, match="summary only"):
            draw(view)


def test_a_summary_only_share_does_not_draw_a_cluster_that_is_one_row():
    view = with_stray().as_summary_only().view()
    assert view.withheld == (2,)
    for chart in charts_of(view):
        if chart.name in ("profiles", "pairs", "projection"):
            assert {trace["name"] for trace in chart.data} == {"Cluster 1", "Cluster 2"}
            assert "fewer than 5 rows are left out" in chart.note
