import json
import shlex
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from evidence_cases import analysed, frame_of, groups, with_gaps

from mixscope.engine import analysis as steps
from mixscope.engine.analysis.reproduce import command_line, command_words, first_step, python_lines
from mixscope.engine.analysis.rows import predict
from mixscope.engine.analysis.summary import summary
from mixscope.engine.analysis.words import MEASUREMENT_GAP, POPULATION_GAP, write_up
from mixscope.engine.errors import InputError
from mixscope.engine.evidence.stability import ResamplingSettings
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.settings import SearchSettings
from mixscope.engine.tables import (
    Selection,
    load_table,
    read_table,
    save_table,
    table_from_frame,
    table_from_text,
    write_rows,
)
from mixscope.engine.tables.examples import EXAMPLES, load_example


def survey():
    X, labels = groups()
    frame = frame_of(X).assign(b=np.exp(X[:, 1] + 3), kind=np.array(["wren", "robin"])[labels])
    frame.loc[3, ["a", "b"]] = np.nan
    frame.loc[7, "b"] = np.nan
    return frame.assign(code=[f"S{index:03}" for index in range(200)])


@pytest.fixture(scope="module")
def analysis():
    return analysed(survey(), 20, Selection(("a", "b"), {"b": "log"}, label_column="kind", id_column="code"))


def test_the_summary_has_the_fixed_keys_and_says_what_was_left_out(analysis):
    found = json.loads(json.dumps(summary(analysis), allow_nan=False))
    assert (found["n"], found["columns"]) == (199, ["a", "b"])
    assert {"family", "k", "status", "reason", "loglik", "n_parameters", "bic", "icl"} <= set(
        found["candidates"][0]
    )
    assert found["selected"]["bic"] == min(
        candidate["bic"] for candidate in found["candidates"] if candidate["bic"]
    )
    assert np.shape(found["selected"]["covariances"]) == (2, 2, 2)
    assert found["projection"]["eigenvalues"] == analysis.view().projection().eigenvalues.tolist()
    assert (found["stability"]["usable_refits"], len(found["stability"]["jaccard"])) == (20, 2)
    assert found["verdict"]["level"] == "clear"
    assert found["left_out_rows"][0]["rows"] == [4]
    assert found["known_label"]["counts"] == [[0, 80], [119, 0]]
    assert found["known_label"]["adjusted_rand"] == 1


AWKWARD = {
    "one column": (groups(p=1)[0], {}),
    "one group": (groups((80,))[0], {}),
    "gaps": (with_gaps(groups(p=3)[0], 0.2), {}),
    "prior": (groups()[0], {"prior": True}),
    "noise": (np.vstack([groups()[0], [[40, 40], [-30, 9]]]), {"noise": True}),
    "one group and noise": (np.vstack([groups((80,))[0], [[40, 40]]]), {"noise": True}),
    "one far row": (np.vstack([groups()[0], [[60, 80]]]), {}),
    "four rows and noise": (groups((4,), p=1)[0], {"noise": True}),
    "five rows": (groups((5,))[0], {}),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_every_view_of_every_candidate_works(name):
    X, settings = AWKWARD[name]
    whole = analysed(X, 10, k_values=(1, 2, 3), **settings)
    for fit in whole.comparison.ranked():
        analysis = steps.choose(whole, retained=fit.candidate)
        view = analysis.view()
        json.dumps(summary(analysis), allow_nan=False)
        json.dumps(summary(analysis.as_summary_only()), allow_nan=False)
        assert 2 <= len(view.verdict.sentences) <= 3
        assert "nan" not in (write_up(view).paragraph + view.verdict.text).lower().split()
        assert np.isfinite(view.rows.coordinates(view.projection(), view.rows.sample())).all()
        assert all(np.isfinite(plot.expected).all() for plot in view.rows.qq_plots)
        assert {len(column) for column in view.rows.columns_out().values()} == {len(X)}
        assert len(view.rows.listing(view.rows.least_certain(4))["cluster"]) == 4
        assert view.beside(whole.winner).flows.sum() == view.uncertainty.counts.sum() == len(X)


def test_the_paragraph_states_what_was_done(analysis):
    view = analysis.view()
    paragraph = write_up(view).paragraph
    for phrase in (
        POPULATION_GAP,
        MEASUREMENT_GAP,
        "199 observations of 2 variables",
        "b was log-transformed",
        "left out 1 further row",
        "kept 1 observation with missing values",
        f"BIC {view.fit.bic:,.1f}",
        "20 bootstrap resamples",
        "20 of 20 refits",
    ):
        assert phrase in paragraph
    assert any("missing at random" in line for line in write_up(view).limitations)


def test_profiles_come_back_in_the_users_units(analysis):
    profile = analysis.view().profile_in_units
    values = survey()["b"][120:]
    assert profile.estimate.means[1, 1] == pytest.approx(np.exp(np.log(values).mean()), rel=1e-3)
    assert (
        profile.intervals.lower.means[1, 1]
        < profile.estimate.means[1, 1]
        < profile.intervals.upper.means[1, 1]
    )
    standardised = analysed(
        survey(), selection=Selection(("a",), {"a": "standardise"}), families=("VVV",), k_values=(2,)
    )
    estimate, values = standardised.view().profile_in_units.estimate, survey()["a"][120:]
    assert (estimate.means[1, 0], estimate.spreads[1, 0]) == pytest.approx(
        (values.mean(), values.std(ddof=0)), rel=1e-3
    )


def test_rows_are_listed_by_their_place_in_the_file(analysis):
    listing = analysis.view().rows.listing(np.array([2, 3]))
    assert (listing["row"], listing["id"]) == ([3, 5], ["S002", "S004"])


def test_names_show_everywhere_and_must_differ(analysis):
    named = steps.name_clusters(analysis, [" Small  birds ", ""])
    assert named.view().names == ("Small birds", "Cluster 2")
    assert "Small birds" in write_up(named.view()).results
    assert named.view().rows.columns_out()["cluster_name"][0] == "Small birds"
    assert named.view(Candidate("EEE", 3)).names[0] == "Cluster 1"
    for bad in (["A", "A"], ["Cluster 2", ""], ["A"], ["x" * 61, "B"]):
        with pytest.raises(InputError):
            steps.name_clusters(analysis, bad)


def test_scoring_the_fitted_file_again_gives_the_rows_out(analysis):
    again = predict(analysis, table_from_frame(survey()[["code", "b", "a"]], "new.csv"))
    out = analysis.view().rows.columns_out()
    assert set(out) - set(again.columns) == {"stability"}
    for name, column in again.columns.items():
        assert column.tolist() == out[name].tolist()
    assert out["cluster"][[0, -1]].tolist() == [1, 2]
    assert out["posterior_1"] + out["posterior_2"] == pytest.approx(1)


def test_one_new_row_is_scored_by_the_saved_model(analysis):
    one = predict(analysis, table_from_frame(survey()[150:151], "new.csv"))
    assert one.columns["direction_1"][0] == pytest.approx(
        analysis.view().rows.columns_out()["direction_1"][149]
    )
    assert (
        predict(analysis, table_from_frame(survey()[150:151].assign(a=99.5), "new.csv")).outlying_count == 1
    )
    with pytest.raises(InputError, match=r"lacks 1 column.*“b”"):
        predict(analysis, table_from_frame(survey()[["a"]], "new.csv"))


def test_a_summary_only_share_gives_no_row_id_or_single_point():
    frame = survey()
    frame.loc[199, ["a", "b", "kind"]] = 612.25, 31.5, "dodo"
    selection = Selection(("a", "b"), label_column="kind", id_column="code")
    owner = analysed(frame, 10, selection, k_values=(3,), families=("EEE",))
    secrets = ("612.2", "S199", "dodo", "row 4")
    assert all(secret in json.dumps(summary(owner)) for secret in secrets)
    shared = owner.as_summary_only()
    view = shared.view()
    assert not any(secret in json.dumps(summary(shared)) + write_up(view).paragraph for secret in secrets)
    assert view.withheld == (2,)
    assert view.label_table().counts[:, 2].sum() == 0
    for means in (
        view.parameters.means,
        view.profile_in_units.intervals.upper.means,
        view.projection().parameters.means,
        view.pca().parameters.means,
    ):
        assert np.isnan(means).all(axis=1).tolist() == [False, False, True]
    # The mean of all the rows, less the other clusters' means, would be the point.
    assert view.projection().centre == pytest.approx(
        np.average(view.parameters.means[:2], 0, view.parameters.weights[:2])
    )
    for door in (lambda: view.rows, lambda: predict(shared, owner.table), lambda: view.label_table("code")):
        with pytest.raises(InputError, match="summary only"):
            door()


def test_a_large_tables_plot_sample_keeps_the_small_cluster_and_the_outlier():
    X = groups((12_000, 7900, 100))[0]
    X[17, 1] = 9
    rows = analysed(X, k_values=(3,), families=("EEE",)).view().rows
    sample = rows.sample(1000)
    assert len(sample) <= 1000
    assert 17 in sample
    assert np.sum(sample >= 19_900) >= 60


def test_resampling_results_from_another_table_are_refused(analysis):
    with pytest.raises(InputError, match="do not belong"):
        replace(analysed(groups((30, 30))[0]), stabilities=analysis.stabilities)


@pytest.mark.parametrize("text", ["VVV", "3", "VVV,x", "XYZ,3", "VVV,-1"])
def test_a_badly_written_candidate_is_refused(text):
    with pytest.raises(InputError):
        steps.parse_candidate(text)


@pytest.fixture
def awkward(tmp_path, monkeypatch):
    """An analysis in which every text is one that a shell or Python might act on."""
    monkeypatch.chdir(tmp_path)
    columns = ("mass, $(echo g)", '-it\'s "b"')
    path = tmp_path / "-my `data`; v2.csv"
    survey().rename(columns=dict(zip("ab", columns, strict=True))).to_csv(path, index=False)
    settings = SearchSettings((1, 2, 3), ("EEE", "VVI"), seed=4, prior=True)
    made = steps.run_search(
        steps.new_analysis(read_table(path), Selection(columns, {columns[1]: "log"}), settings)
    )
    made = steps.choose(made, "icl", Candidate("VVI", 2), "It's $HOME\nand '''more'''")
    made = steps.name_clusters(made, ["a & b", "<i>"])
    return steps.run_k_test(
        steps.run_stability(made, resampling=ResamplingSettings(10, "subsample")), draws=3
    )


def test_the_python_lines_give_the_same_analysis(awkward):
    names = {}
    exec(python_lines(awkward.view()), names)
    assert summary(names["analysis"]) == summary(awkward)


def test_the_command_gives_the_same_analysis(awkward):
    words = [sys.executable, "-m", "mixscope.app", *command_words(awkward.view())[1:-2], "--json"]
    found, expected = (
        json.loads(subprocess.run(words, capture_output=True, check=True).stdout),
        summary(awkward),
    )
    for key in ("candidates", "selected", "stability", "k_test", "verdict"):
        assert found[key] == expected[key]


def test_a_shell_reads_the_command_as_the_words_meant(awkward):
    view = awkward.view()
    printed = subprocess.run(
        ["sh", "-c", f"printf '%s\\0' {command_line(view)}"], capture_output=True, text=True, check=True
    )
    assert printed.stdout.split("\0")[:-1] == command_words(view) == shlex.split(command_line(view))
    assert {"./-my `data`; v2.csv", "mass, $(echo g)", '--column=-it\'s "b"', "VVI,2", "--prior"} <= set(
        command_words(view)
    )


def test_a_summary_needs_no_heavy_library():
    code = (
        "import sys, mixscope.engine.analysis.summary, mixscope.engine.analysis.reproduce;"
        "heavy = ('sklearn', 'scipy.stats', 'scipy.optimize', 'dash', 'plotly');"
        "print([name for name in heavy if name in sys.modules])"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "[]\n"
    )


@pytest.mark.parametrize("name", ["penguins", "skewed"])
def test_the_lines_for_a_table_without_a_file_run_on_its_downloaded_rows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_table(load_example(name), tmp_path)
    settings = SearchSettings((1, 2), ("EEE",))
    made = steps.run_search(steps.new_analysis(load_table(tmp_path), EXAMPLES[name].selection, settings))
    view, names = made.view(), {}
    file = command_words(view)[2]
    assert f"save them as {file}" in first_step(view)
    write_rows(made.table, made.matrix, view.rows.columns_out(), tmp_path / file)
    exec(python_lines(view), names)
    assert summary(names["analysis"])["candidates"] == summary(made)["candidates"]


def test_the_lines_for_pasted_text_say_what_to_save():
    table = table_from_text(survey().to_csv(sep="\t", index=False))
    view = steps.run_search(steps.new_analysis(table, None, SearchSettings((1,)))).view()
    assert f"pasted as {command_words(view)[2]}" in first_step(view)
