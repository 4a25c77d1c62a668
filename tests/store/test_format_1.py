"""Every later release must open what format 1 stored. `write_format_1.py` made these files."""

import json
import shutil
from pathlib import Path

import pytest
from saved_cases import RESAMPLING, SEARCH

from mixscope.components.report.render import render_report
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.store.bundle import read_bundle
from mixscope.engine.store.store import LOCAL_OWNER, Store

FOLDER = Path(__file__).with_name("format-1")


def from_bundle(_):
    return read_bundle(FOLDER / "analysis.mixscope")


def from_data_folder(folder):
    shutil.unpack_archive(FOLDER / "data-folder.zip", folder)
    with Store(folder) as store:
        [record] = store.records(LOCAL_OWNER)
        assert [share.summary_only for share in store.shares.of(record.id)] == [True]
        return store.load(record.id), record.name


@pytest.mark.parametrize("opened", [from_bundle, from_data_folder])
def test_it_opens_whole(tmp_path, opened):
    (analysis, name), expected = opened(tmp_path), json.loads((FOLDER / "expected.json").read_text())
    view = analysis.view()
    assert (name, analysis.settings, analysis.resampling) == ("Two groups", SEARCH, RESAMPLING)
    assert analysis.table.head(1) == [["patient-000", "0.125730", "-0.132105", "kind 0"]]
    assert (analysis.selected, analysis.choice.reason) == (Candidate("EII", 2), "It is the simplest.")
    assert analysis.cluster_names() == ("Low", "High")
    assert [fit.bic for fit in analysis.comparison.fits] == pytest.approx(
        expected["bic"], rel=1e-12, nan_ok=True
    )
    assert "".join(map(str, view.rows.assignments.labels)) == expected["labels"]
    assert view.stability.jaccard.tolist() == expected["jaccard"]
    assert list(analysis.contest.wins) == expected["contest_wins"]
    assert view.k_test.null_statistics.tolist() == expected["null_statistics"]
    assert "It is the simplest." in render_report(analysis)
