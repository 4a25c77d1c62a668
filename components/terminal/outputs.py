"""The files that the commands write."""

import sys
from pathlib import Path

from ...engine.analysis import Analysis
from ...engine.analysis.rows import Prediction
from ...engine.analysis.summary import candidate_columns
from ...engine.errors import InputError
from ...engine.tables import write_csv, write_rows

REPORT, ROWS, CANDIDATES, BUNDLE = RESULTS = (
    "report.html",
    "assignments.csv",
    "candidates.csv",
    "analysis.mixscope",
)


def check_not_input(target: Path, *inputs: Path) -> None:
    if target.exists() and any(source.exists() and target.samefile(source) for source in inputs):
        raise InputError(f"Writing {target} would overwrite the input. Choose another place for --out.")


def check_folder(folder: Path, source: Path) -> None:
    """Refuse before the fit, rather than after it."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out names a folder, and {folder} is a file. Choose another name.")
    for name in RESULTS:
        check_not_input(folder / name, source)


def write_results(analysis: Analysis, folder: Path) -> None:
    from ...engine.store.bundle import write_bundle
    from ...engine.store.errors import TooLarge
    from ..report.render import render_report

    folder.mkdir(parents=True, exist_ok=True)
    write_rows(analysis.table, analysis.matrix, analysis.view().rows.columns_out(), folder / ROWS)
    write_csv(candidate_columns(analysis), folder / CANDIDATES)
    (folder / REPORT).write_text(render_report(analysis), encoding="utf-8")
    try:
        write_bundle(analysis, folder / BUNDLE, analysis.table.name)
    except TooLarge as error:
        (folder / BUNDLE).unlink(missing_ok=True)  # An earlier run's would pass for this one's.
        print(f"{BUNDLE} was not written. {error}", file=sys.stderr)


def write_prediction(prediction: Prediction, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    excel = target.suffix.lower() == ".xlsx"
    write_rows(prediction.table, prediction.matrix, prediction.columns, target, "xlsx" if excel else "csv")
