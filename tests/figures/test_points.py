"""The charts whose marks are rows."""

import numpy as np
import pytest
from figure_cases import by_row, large, markers, one_column, three_groups, with_noise
from scipy import stats

from mixscope.components.figures.directions import eigenvalues_chart, loadings_chart
from mixscope.components.figures.ellipses import ellipse_trace, ellipsoid_trace
from mixscope.components.figures.pairs import pairs_chart, telling_columns
from mixscope.components.figures.points import Points, selected_rows
from mixscope.components.figures.profile import profile_chart
from mixscope.components.figures.projection import projection_chart
from mixscope.components.figures.qq import qq_chart
from mixscope.components.figures.scatter import scatter_chart
from mixscope.components.figures.tables.rows import selected_sheet
from mixscope.components.figures.theme import GREY, Look, cluster_colour, cluster_groups
from mixscope.engine.mixture.model import Parameters


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("build", "axes"), [(ellipse_trace, "xy"), (ellipsoid_trace, "xyz")])
def test_an_outline_lies_at_the_95_percent_distance_at_any_scale(build, axes, seed):
    rng, p = np.random.default_rng(seed), len(axes)
    root, scales = rng.standard_normal((p, p)) + 2 * np.eye(p), 10.0 ** rng.integers(-8, 8, p)
    mean, shape = rng.standard_normal(p) * scales, root @ root.T
    trace = build(mean, shape * np.outer(scales, scales), cluster_groups(1)[0])
    offsets = (np.array([trace[axis] for axis in axes], dtype=float).T - mean) / scales
    offsets = offsets[~np.isnan(offsets[:, 0])]
    squared = np.sum(offsets @ np.linalg.inv(shape) * offsets, axis=1)
    assert squared == pytest.approx(stats.chi2.ppf(0.95, p), rel=1e-3)


@pytest.mark.parametrize("directions", [(0, 1), (2, 0), (0, 1, 2)])
def test_each_row_stands_at_its_coordinates_under_its_number_in_the_table(directions):
    view = three_groups().view()
    projection = view.projection()
    plotted = by_row(projection_chart(view, projection, directions), *"xyz"[: len(directions)])
    assert sorted(plotted) == list(range(2, 191))
    expected = view.rows.coordinates(projection, np.arange(189))[:, directions]
    assert np.array([plotted[number] for number in range(2, 191)]) == pytest.approx(expected, abs=1e-5)


def test_a_less_certain_row_is_drawn_larger():
    view = three_groups().view()
    traces = markers(projection_chart(view, view.projection()))
    pairs = sorted(
        (c[1], size) for t in traces for c, size in zip(t["customdata"], t["marker"]["size"], strict=True)
    )
    doubts, sizes = np.array(pairs).T
    assert doubts == pytest.approx(np.sort(view.rows.assignments.uncertainty), abs=1e-3)
    assert np.all(np.diff(sizes) >= 0)
    assert sizes[-1] > sizes[0]


def test_a_selection_lists_its_rows_with_their_ids():
    view = three_groups().view()
    trace = markers(pairs_chart(view))[1]
    event = {"points": [{"customdata": custom} for custom in trace["customdata"][:3] * 2] + [{"x": 0}]}
    numbers = selected_rows(event)
    listed = selected_sheet(view, [1, *numbers, 10**6]).rows
    assert len(numbers) == 3
    assert [(row["row"], row["id"]) for row in listed] == [(n, f"person-{n - 1:03}") for n in numbers]
    assert {row["cluster"] for row in listed} == {trace["name"]}


@pytest.mark.parametrize(
    "draw", [profile_chart, pairs_chart, qq_chart, lambda v, look: projection_chart(v, v.pca(), look=look)]
)
def test_a_cluster_has_one_colour_everywhere_and_a_known_label_can_take_over(draw):
    view = three_groups().view()
    colours = {(trace["name"], trace["marker"]["color"]) for trace in markers(draw(view, look=Look()))}
    assert colours == {(f"Cluster {index + 1}", cluster_colour(index)) for index in range(3)}
    kinds = {
        (trace["name"], "x" if custom[0] <= 90 else "y" if custom[0] <= 150 else "z")
        for trace in markers(draw(view, look=Look(by_label=True)))
        for custom in trace["customdata"]
    }
    assert kinds == {("x", "x"), ("y", "y"), ("z", "z")}


def test_noise_is_grey_and_has_no_ellipse():
    view = with_noise().view()
    chart = projection_chart(view, view.projection())
    noise = [trace for trace in chart.data if trace["name"] == "Noise"]
    assert [(trace["marker"]["color"], len(trace["x"])) for trace in noise] == [
        (GREY, view.uncertainty.sizes[-1])
    ]


def test_a_large_table_is_sampled_with_its_small_cluster_kept_and_says_so():
    view = large().view()
    chart = projection_chart(view, view.projection())
    counts = [len(trace["x"]) for trace in markers(chart)]
    assert counts[2] == 150
    assert f"a sample of {sum(counts):,} of 30,000 rows" in chart.note
    assert {trace["type"] for trace in markers(chart)} == {"scattergl"}
    small = three_groups().view()
    assert {trace["type"] for trace in projection_chart(small, small.projection()).data} == {"scatter"}


def test_one_column_shows_the_mixture_density_over_a_histogram_of_area_one():
    view = one_column().view()
    chart, fit = projection_chart(view, view.projection()), view.parameters
    total = next(trace for trace in chart.data if trace["name"] == "Mixture")
    parts = stats.norm.pdf(np.array(total["x"])[:, None], fit.means[:, 0], np.sqrt(fit.covariances[:, 0, 0]))
    assert total["y"] == pytest.approx(parts @ fit.weights, abs=1e-5)
    bars = [trace for trace in chart.data if trace["type"] == "bar"]
    assert sum(sum(bar["y"]) for bar in bars) * np.diff(bars[0]["x"])[0] == pytest.approx(1, abs=1e-4)


def test_the_histogram_of_one_direction_does_not_favour_a_small_cluster():
    view = large().view()
    areas = [sum(t["y"]) for t in projection_chart(view, view.projection(), (0,)).data if t["type"] == "bar"]
    assert areas[2] / sum(areas) == pytest.approx(0.005, rel=1e-3)


def test_profiles_are_the_standardised_means_with_their_intervals():
    view = three_groups().view()
    X, intervals = view.analysis.matrix.X, view.profile.intervals
    lines = [trace for trace in profile_chart(view).data if trace["mode"] == "lines+markers"]
    heights = np.array([line["y"] for line in lines])
    tops = heights + [line["error_y"]["array"] for line in lines]
    bottoms = heights - [line["error_y"]["arrayminus"] for line in lines]
    for drawn, values in ((heights, view.parameters), (tops, intervals.upper), (bottoms, intervals.lower)):
        assert drawn * np.nanstd(X, axis=0) + np.nanmean(X, axis=0) == pytest.approx(values.means, abs=1e-4)
    cells = [y for trace in markers(profile_chart(view, standardised=False)) for y in trace["y"]]
    assert np.sort(cells) == pytest.approx(np.sort(X[~np.isnan(X)]), abs=1e-4)


def test_each_panel_of_the_pairs_plot_shows_the_columns_on_its_axes():
    view = three_groups().view()
    chart = pairs_chart(view, [2, 0, 1])
    corner = [trace for trace in chart.data if trace["xaxis"] == "x4"]
    assert [chart.layout[key]["title"]["text"] for key in ("xaxis4", "yaxis4")] == ["c", "b"]
    rows = np.array(corner[0]["customdata"])[:, 0] - 2
    drawn = np.array([corner[0]["x"], corner[0]["y"]], dtype=float).T
    assert drawn == pytest.approx(view.analysis.matrix.X[rows][:, [2, 1]], abs=1e-5, nan_ok=True)
    centres = [[np.mean(trace[key][:-1]) for key in "xy"] for trace in corner[3:]]
    assert np.array(centres) == pytest.approx(view.parameters.means[:, [2, 1]], abs=1e-5)
    assert telling_columns(view, 1) == [0]


def test_the_qq_plot_shows_each_complete_rows_squared_distance():
    view = three_groups().view()
    plotted, fit, X = by_row(qq_chart(view), "y"), view.parameters, view.analysis.matrix.X
    for row in np.flatnonzero(~np.isnan(X).any(axis=1)):
        own = view.rows.assignments.labels[row]
        offset = X[row] - fit.means[own]
        assert plotted[row + 2] == [
            pytest.approx(offset @ np.linalg.solve(fit.covariances[own], offset), abs=1e-4)
        ]


def test_eigenvalues_and_loadings_follow_the_chosen_directions():
    projection = three_groups().view().projection()
    bars = eigenvalues_chart(projection, (0, 2)).data[0]
    assert bars["y"] == pytest.approx(projection.eigenvalues, abs=1e-6)
    assert [colour == Look().accent for colour in bars["marker"]["color"]] == [True, False, True]
    drawn = [trace["x"] for trace in loadings_chart(projection, "abc", (2, 0, 7)).data]
    assert pytest.approx(projection.loadings[:, [2, 0]], abs=1e-5) == np.array(drawn).T


def test_a_clusters_number_does_not_hide_a_tight_cluster():
    parameters = Parameters(
        np.array([0.9, 0.1]), np.array([[0.0, 0], [9, 9]]), np.array([np.eye(2), 1e-4 * np.eye(2)])
    )
    points = Points(np.array([0, 1]), cluster_groups(2))
    wide, tight = scatter_chart(parameters.means, points, parameters).layout["annotations"]
    assert (wide["x"], wide["y"]) == (0, 0)
    assert (tight["y"] > 9, tight["yanchor"]) == (True, "bottom")
