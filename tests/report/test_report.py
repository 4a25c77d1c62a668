import base64
import re
from functools import cache
from html.parser import HTMLParser

import numpy as np
import pytest
from evidence_cases import analysed, groups
from figure_cases import (
    AWKWARD_COLUMNS,
    AWKWARD_NAMES,
    EVERY_KIND,
    awkward,
    not_resampled,
    one_group,
    three_groups,
    with_noise,
    with_stray,
)

from mixscope.components.report.render import render_report
from mixscope.components.terminal import outputs
from mixscope.engine import analysis as steps
from mixscope.engine.analysis.reproduce import command_line, python_lines
from mixscope.engine.analysis.words import write_up
from mixscope.engine.errors import InputError
from mixscope.engine.mixture.model import Candidate


class Report(HTMLParser):
    """A report's elements, its readable text by section, and all else that it holds but Plotly's script."""

    def __init__(self, analysis, *arguments, **options):
        super().__init__()
        self.elements, self.sections, self.hidden, self._section = [], {}, "", "head"
        self.feed(render_report(analysis, *arguments, **options))
        self.sections = {name: " ".join(text.split()) for name, text in self.sections.items()}
        self.text = " ".join(self.sections.values())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.elements.append((tag, attributes))
        self._section = attributes.get("id", self._section)
        if "download" in attributes:
            self.hidden += base64.b64decode(attributes["href"].partition(",")[2]).decode()

    def handle_data(self, data):
        if self.cdata_elem not in ("script", "style"):
            self.sections[self._section] = f"{self.sections.get(self._section, '')} {data}"
        elif self.elements[-1][1].get("type") == "application/json":
            self.hidden += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]


@cache
def report_of(case, summary_only=False):
    return Report(case(), summary_only=summary_only)


@pytest.mark.parametrize("summary_only", [False, True])
@pytest.mark.parametrize("case", EVERY_KIND)
def test_every_kind_of_analysis_gives_a_whole_report_that_points_nowhere_else(case, summary_only):
    report, view = report_of(case, summary_only), case().view()
    assert view.verdict.text in report.sections["verdict"]
    assert f"{view.fit.bic:,.1f}" in report.sections["candidates"]
    assert not re.search(r"\b(nan|inf|None\.|null)\b", report.text)
    assert report.values("src") == []
    links = [link for link in report.values("href") if not link.startswith("data:")]
    assert len(links) > len(view.verdict.reasons)
    assert {link.removeprefix("#") for link in links} <= set(report.sections)
    assert len(set(report.values("data-name"))) == len(report.values("data-name"))


def test_the_report_holds_what_a_reviewer_asks_for():
    report, view = report_of(three_groups), three_groups().view()
    words, sections = write_up(view), report.sections
    assert words.methods in sections["paragraph"]
    assert words.results in sections["paragraph"]
    assert all(limitation in sections["limitations"] for limitation in words.limitations)
    assert "Rows fitted 189" in sections["data"]
    assert f"{np.isnan(view.analysis.matrix.X).sum()} cells" in sections["data"]
    assert f"{view.fit.starts_at_best} of {view.fit.starts_tried} starts" in sections["search"]
    assert f"{view.stability.usable} of 20 bootstrap refits usable" in sections["stability"]
    assert "Seed 0" in sections["reproduce"]
    for lines in (command_line(view), python_lines(view)):
        assert " ".join(lines.split()) in sections["reproduce"]
    assert all(f"{fit.bic:,.1f}" in sections["appendix"] for fit in view.analysis.comparison.fits if fit.ok)
    assert report.values("data-note") == report.values("data-gap") == ["population", "measurements"]
    assert set(report.values("data-name")) >= {
        *("bic", "gap-split", "flow", "k-test", "profiles", "pairs", "cluster-means", "correlations", "qq"),
        *("known-label", "projection", "loadings", "merging", "uncertainty", "average-posteriors"),
        *("assignment-rates", "component-checks", "jaccard", "co-clustering", "block-means", "k-contest"),
    }


def test_the_words_follow_the_evidence():
    clear = Report(analysed(groups()[0], 20))
    assert "2 clusters: clear" in clear.sections["verdict"]
    assert "No other model comes within 6 BIC" in clear.sections["candidates"]
    assert "may not recur" not in clear.text

    split = Report(steps.run_stability(one_group(), Candidate("VVV", 2)), Candidate("VVV", 2))
    assert "do not single it out" in split.sections["candidates"]
    assert "clear" not in split.sections["verdict"].partition(".")[0]
    assert f"Lowest BIC {one_group().winner}" in split.sections["candidates"]

    single = report_of(one_group)
    assert "No evidence of more than one group" in single.sections["verdict"]
    assert "jaccard" not in single.values("data-name")

    early = report_of(not_resampled)
    assert "still unknown" in early.sections["stability"]
    assert "95% percentile interval" not in early.text
    assert "Hennig" not in early.text


def test_only_the_works_that_the_text_cites_are_listed():
    assert "Fraley and Raftery" in report_of(with_noise).sections["references"]
    assert "Fraley and Raftery" not in report_of(three_groups).sections["references"]


def test_a_retained_candidate_stands_beside_the_lowest_bic_with_its_reason_or_a_place_for_it():
    analysis, retained = three_groups(), Candidate("VVV", 2)
    choice = Report(steps.choose(analysis, "bic", retained, "Theory predicts two")).sections["candidates"]
    assert "Described here VVV, K = 2" in choice
    assert f"Lowest BIC {analysis.winner}" in choice
    assert "Theory predicts two" in choice
    unexplained = Report(steps.choose(analysis, "icl", retained))
    assert "reason" in unexplained.values("data-note")
    assert "reason" in unexplained.values("data-gap")
    assert "Ranked by ICL" in unexplained.sections["candidates"]


def test_a_candidate_that_was_not_fitted_is_refused_plainly():
    with pytest.raises(InputError, match="not among the candidates"):
        render_report(three_groups(), Candidate("EII", 9))


def test_users_text_stays_text():
    report, plain = report_of(awkward), report_of(three_groups)
    assert all(text in report.text for text in (*AWKWARD_COLUMNS, *AWKWARD_NAMES, "Because <img"))
    assert {tag for tag, _ in report.elements} <= {tag for tag, _ in plain.elements}
    assert report.values("src") == report.values("onerror") == []
    assert "x" not in report.values("href")
    figures = sum(attributes.get("class") == "chart" for _, attributes in report.elements)
    assert sum(tag == "script" for tag, _ in report.elements) == figures + 2


@pytest.mark.parametrize(
    ("case", "secrets"),
    [(three_groups, ["person-", "Row %{", '"Row ']), (with_stray, ["61.23", "47.89", "55.6"])],
)
def test_a_summary_only_report_holds_no_row_in_its_text_figures_or_downloads(case, secrets):
    full, summary = (report.text + report.hidden for report in (report_of(case), report_of(case, True)))
    assert [secret for secret in secrets if secret in full] == secrets
    assert [secret for secret in secrets if secret in summary] == []
    cells = case().matrix.X[~np.isnan(case().matrix.X)]
    shown = np.array(re.findall(r"-?\d+\.\d{5,}", summary), dtype=float)
    assert not np.isclose(shown[:, None], cells, rtol=0, atol=1e-9).any()


def test_a_summary_only_analysis_cannot_give_a_full_report():
    assert "person-" not in render_report(three_groups().as_summary_only(), summary_only=False)


def test_a_test_of_k_that_could_not_be_run_is_said_in_words():
    analysis = steps.run_k_test(analysed(groups((2, 1))[0], k_values=(1,)), draws=3)
    report = Report(analysis)
    assert "could not be run" in report.sections["candidates"]
    assert "k-test" not in report.values("data-name")


def test_a_bundle_too_large_to_write_does_not_cost_the_report(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("mixscope.engine.store.bundle.MAX_BYTES", 100)
    (tmp_path / outputs.BUNDLE).write_text("from an earlier run")
    outputs.write_results(one_group(), tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == set(outputs.RESULTS) - {outputs.BUNDLE}
    assert "was not written" in capsys.readouterr().err
