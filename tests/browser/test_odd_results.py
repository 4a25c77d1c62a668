"""Every view can be built for unusual analyses, stays small, and keeps rows out of a summary."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

from mixscope.components.panels import results
from mixscope.components.panels.scene import Scene, candidate_key
from mixscope.components.server.rights import Access
from mixscope.components.server.settings import ServerSettings
from mixscope.engine.analysis import new_analysis, run_search, run_stability
from mixscope.engine.evidence.likelihood_ratio import KTest
from mixscope.engine.evidence.stability import ResamplingSettings
from mixscope.engine.jobs.status import Status
from mixscope.engine.mixture.settings import SearchSettings
from mixscope.engine.tables import table_from_frame

WORKSPACE = SimpleNamespace(settings=ServerSettings(), download_url=lambda *_, **__: "/download")
CASES = {
    "one cloud": {"n": 100, "p": 2, "gap": 0},
    "one candidate": {"n": 100, "p": 3, "k_values": (2,)},
    "noise, prior and gaps": {"n": 200, "p": 4, "missing": 0.1, "noise": True, "prior": True},
    "one column with noise": {"n": 150, "p": 1, "noise": True},
    "a far outlier": {"n": 150, "p": 3, "outlier": 500},
    "many clusters": {"n": 1500, "p": 2, "k_values": (1, 30)},
    "wide": {"n": 1500, "p": 100},
    "long": {"n": 20_000, "p": 8},
}


def analysed(n, p, gap=6, missing=0.0, outlier=0, k_values=(1, 2, 3), **settings):
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=n)
    X = rng.standard_normal((n, p)) + gap * groups[:, None]
    X[0] += outlier
    X[rng.random((n, p)) < missing] = np.nan
    frame = (
        pd.DataFrame(X)
        .add_prefix("v")
        .assign(id=[f"Secret{row}" for row in range(n)], kind=np.array(["a", "b"])[groups])
    )
    search = SearchSettings(k_values, ("EEI",), starts=2, **settings)
    analysis = run_search(new_analysis(table_from_frame(frame, "odd"), None, search, ResamplingSettings(10)))
    return run_stability(analysis)


@pytest.mark.parametrize("case", CASES)
def test_every_view_of_every_candidate_is_whole_and_small(case):
    whole = analysed(**CASES[case])
    for analysis in (whole, whole.as_summary_only()):
        access = Access("ref", "odd", not analysis.summary_only, analysis.summary_only)
        for fit in analysis.comparison.ranked():
            for view in results.TABS:
                query = {
                    "view": view,
                    "candidate": candidate_key(fit.candidate),
                    "colour": "kind",
                    "space": "3",
                }
                scene = Scene(WORKSPACE, access, Status(1, True, ()), analysis, query, dark=False)
                page = to_json_plotly(results.layout(scene))
                assert '"role":"alert"' not in page, query
                assert '"id":"view"' in page
                assert len(page) < 2_000_000, query
                if analysis.summary_only:
                    assert "Secret" not in page, query
                elif view == "projection" and analysis.p > 1:
                    assert "Secret" in page


def drawn(analysis, view):
    scene = Scene(
        WORKSPACE, Access("ref", "odd", True, False), Status(1, True, ()), analysis, {"view": view}, False
    )
    return to_json_plotly(results.layout(scene))


@pytest.mark.parametrize(
    ("statistic", "words"), [(4.2, "none of its 19 draws"), (np.nan, "could not be run")]
)
def test_a_test_for_k_without_usable_draws_says_so_and_can_be_run_again(statistic, words):
    analysis = analysed(100, 2)
    test = KTest(analysis.selected, statistic, np.empty(0), failed=19, sample_rows=None)
    page = drawn(analysis.changed(k_tests={analysis.selected: test}), "alternatives")
    assert words in page
    assert "Test again" in page
    assert "p = " not in page
    assert '"role":"alert"' not in page
    assert page.count('"type":"Graph"') == drawn(analysis, "alternatives").count('"type":"Graph"') > 0


def test_one_cluster_is_not_praised_for_staying_together():
    assert "Lowest mean Jaccard" in drawn(analysed(100, 2), "stability")
    page = drawn(analysed(**CASES["one cloud"]), "stability")
    assert "One cluster cannot come apart" in page
    assert "Lowest mean Jaccard" not in page
