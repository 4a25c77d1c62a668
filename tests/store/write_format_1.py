"""Write the stored data folder and bundle of format 1. Once format 1 is released, they must never change."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from saved_cases import finished

from mixscope.engine.store.bundle import write_bundle
from mixscope.engine.store.store import LOCAL_OWNER, Store

FOLDER = Path(__file__).with_name("format-1")


def main():
    analysis = finished()
    FOLDER.mkdir(exist_ok=True)
    write_bundle(analysis, FOLDER / "analysis.mixscope", "Two groups")
    with tempfile.TemporaryDirectory() as data:
        with Store(Path(data)) as store:
            store.shares.create(store.create(analysis, LOCAL_OWNER, "Two groups"), summary_only=True)
        shutil.make_archive(str(FOLDER / "data-folder"), "zip", data)
    [stability], [test] = analysis.stabilities.values(), analysis.k_tests.values()
    expected = {
        "bic": [fit.bic for fit in analysis.comparison.fits],
        "labels": "".join(map(str, analysis.view().rows.assignments.labels)),
        "jaccard": stability.clusters.jaccard.tolist(),
        "contest_wins": analysis.contest.wins,
        "null_statistics": test.null_statistics.tolist(),
    }
    (FOLDER / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
