"""Analyses that the tests of the figures and the report share, each fitted once."""

from functools import cache

import numpy as np
from evidence_cases import analysed, frame_of, groups, with_gaps

from mixscope.components.figures.chart import Chart
from mixscope.components.figures.tables.sheet import Sheet
from mixscope.components.report.render import report_sections
from mixscope.engine import analysis as steps
from mixscope.engine.tables import Selection

MARKUP = "<img src=x onerror=f()>"
AWKWARD_COLUMNS = (MARKUP, "</script>$a$ %{x}", "=1+1 {{7*7}}")
AWKWARD_NAMES = ('<a href="x">$b$</a>', "<!--<script>&lt;", "=SUM(A1)")


@cache
def three_groups():
    """Overlapping a little, with ids and a label, and a first row that is left out for having no value."""
    X, truth = groups((90, 60, 40), p=3, gap=5.5)
    X = with_gaps(X, 0.02)
    X[0] = np.nan
    frame = frame_of(X).assign(
        person=[f"person-{index:03}" for index in range(len(X))], kind=np.array(["x", "y", "z"])[truth]
    )
    selection = Selection(("a", "b", "c"), label_column="kind", id_column="person")
    return steps.run_k_test(analysed(frame, 20, selection), draws=9)


@cache
def awkward():
    """Every text that a user can give looks like markup, a template or a formula."""
    X, truth = groups((50, 40, 30), p=3)
    frame = frame_of(X).set_axis(AWKWARD_COLUMNS, axis=1)
    frame["<i>id</i>"] = [f"{MARKUP}{index}" for index in range(len(X))]
    frame["<u>kind</u>"] = np.array([MARKUP, "$y$", "</script>"])[truth]
    selection = Selection(AWKWARD_COLUMNS, label_column="<u>kind</u>", id_column="<i>id</i>")
    analysis = steps.name_clusters(analysed(frame, 12, selection), AWKWARD_NAMES)
    return steps.choose(analysis, "bic", analysis.winner, f"Because {MARKUP}")


@cache
def with_stray():
    """One far row, which takes a component to itself."""
    X = np.vstack([groups((80, 60), p=3)[0], [[61.234, -47.891, 55.678]]])
    return analysed(X, 12, k_values=(2, 3), families=("EEE",))


@cache
def with_noise():
    scattered = np.random.default_rng(1).uniform(-15, 25, (25, 2))
    return analysed(np.vstack([groups()[0], scattered]), 12, k_values=(1, 2), noise=True, prior=True)


@cache
def one_column():
    return analysed(groups(p=1)[0], 12, k_values=(1, 2, 3))


@cache
def one_group():
    return analysed(groups((150,), p=3)[0], 12, k_values=(1, 2))


@cache
def not_resampled():
    return analysed(groups()[0], k_values=(1, 2, 3))


@cache
def large():
    """With a cluster of 0.5% of the rows."""
    X = groups((20_000, 9_850, 150), p=4, gap=9)[0]
    return analysed(X, 2, k_values=(3,), families=("EEE",))


@cache
def fifty_clusters():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.uniform(0, 100, (50, 6)), 30, axis=0) + rng.standard_normal((1500, 6))
    return analysed(X, 1, k_values=(50,), families=("EII",), starts=1)


EVERY_KIND = (three_groups, with_stray, with_noise, one_column, one_group, not_resampled)


def blocks_of(view, kind):
    """The report holds nearly every chart and table, so it serves as their list."""
    return [block for section in report_sections(view) for block in section.blocks if isinstance(block, kind)]


def charts_of(view):
    return blocks_of(view, Chart)


def sheets_of(view):
    return blocks_of(view, Sheet)


def markers(chart):
    """The traces whose points are rows."""
    return [trace for trace in chart.data if trace.get("mode") == "markers" and "customdata" in trace]


def by_row(chart, *keys):
    """Each plotted row's number, with its values of these keys."""
    return {
        custom[0]: values
        for trace in markers(chart)
        for custom, *values in zip(trace["customdata"], *(trace[key] for key in keys), strict=True)
    }
