"""The command line. With no arguments it serves the dashboard."""

import atexit
import gc
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from mixscope.engine.errors import InputError

# Each command imports what it needs, because start-up is most of a small fit's time.

cli = typer.Typer(
    help="Choose a Gaussian mixture clustering that you can defend. With no command, serves the dashboard.",
    add_completion=False,
    pretty_exceptions_enable=False,
)


class Missing(StrEnum):
    keep = "keep"
    drop = "drop"


class Criterion(StrEnum):
    bic = "bic"
    icl = "icl"


class Resample(StrEnum):
    bootstrap = "bootstrap"
    subsample = "subsample"


READING, MODEL, EVIDENCE = "Reading the file", "Models", "Evidence and choice"
File = Annotated[Path, Argument(help="A table: CSV, TSV, text, xlsx, xls, ods, Parquet, SPSS or Stata.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object; progress goes to standard error.")]
DataDir = Annotated[Path | None, Option(help="Where analyses are saved. Default: your user data folder.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run the fits on this Dask scheduler.")]
Sheet = Annotated[str | None, Option(help="A sheet's name, or its place from 1.", rich_help_panel=READING)]
HeaderRow = Annotated[
    int | None, Option(help="The row of names, from 1; 0 for none.", rich_help_panel=READING)
]
Separator = Annotated[str | None, Option(help="One character, tab, space or none.", rich_help_panel=READING)]
Decimal = Annotated[str | None, Option(help="The decimal mark: . or ,", rich_help_panel=READING)]
Encoding = Annotated[str | None, Option(help="Such as utf-8 or cp1251.", rich_help_panel=READING)]
MissingCodes = Annotated[str, Option(help="Cells that mean missing: -99,999", rich_help_panel=READING)]


@cli.command()
def serve(
    host: Annotated[str, Option(help="0.0.0.0 serves the network, behind an access link.")] = "127.0.0.1",
    port: Annotated[int | None, Option(help="Default: 8050, or a free one if that is taken.")] = None,
    data_dir: DataDir = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    cluster: Cluster = None,
    public_url: Annotated[str | None, Option(help="The address people use, behind a reverse proxy.")] = None,
    path_prefix: Annotated[str, Option(help="Serve under this path.")] = "/",
    allow_host: Annotated[list[str] | None, Option(help="Another name of this server. Repeatable.")] = None,
    new_access_link: Annotated[bool, Option("--new-access-link", help="Replace the access link.")] = False,
    max_upload_mb: Annotated[int, Option(min=1, max=500, help="The largest upload.")] = 500,
    max_disk_gb: Annotated[float, Option(min=0.001, help="The most that the data folder holds.")] = 20,
    max_visitor_disk_gb: Annotated[float, Option(min=0.001, help="One visitor's part of that.")] = 5,
) -> None:
    """Serve the dashboard."""
    from mixscope.components.server import serving
    from mixscope.components.server.settings import Limits, ServerSettings

    serving.serve(
        ServerSettings(
            host=host,
            port=port,
            data_dir=data_dir,
            open_browser=browser,
            cluster=cluster,
            path_prefix=path_prefix,
            public_url=public_url,
            allowed_hosts=tuple(allow_host or ()),
            new_access_link=new_access_link,
            limits=Limits(upload_mb=max_upload_mb, disk_gb=max_disk_gb, visitor_disk_gb=max_visitor_disk_gb),
        )
    )


@cli.command()
def inspect(
    file: File,
    json: Json = False,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    separator: Separator = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    missing_codes: MissingCodes = "",
) -> None:
    """Show how a file is read, each column's role, and what to look at before fitting."""
    from mixscope.components.terminal import options, printing
    from mixscope.engine.tables import ReadOptions, describe_table, read_table

    reading = ReadOptions(sheet, header_row, separator, decimal, encoding, options.items(missing_codes))
    description = describe_table(read_table(file, reading))
    (printing.print_json if json else printing.print_inspection)(description)


@cli.command()
def fit(
    file: File,
    columns: Annotated[str | None, Option(help="Names, with commas. Default: the measurements.")] = None,
    column: Annotated[list[str] | None, Option(help="One name, which may hold commas. Repeatable.")] = None,
    transform: Annotated[
        list[str] | None, Option(metavar="COLUMN=KIND", help="log, arcsinh or standardise. Repeatable.")
    ] = None,
    label: Annotated[str | None, Option(help="A column of known groups, to compare with.")] = None,
    missing: Annotated[Missing, Option(help="Keep or drop rows with missing cells.")] = Missing.keep,
    k: Annotated[str, Option("--k", help="Such as 1-9, 3 or 2,4,6.", rich_help_panel=MODEL)] = "1-9",
    families: Annotated[
        str | None, Option(help="Such as VVV,EEE. Default: all.", rich_help_panel=MODEL)
    ] = None,
    starts: Annotated[int | None, Option(help="Fresh starts a candidate.", rich_help_panel=MODEL)] = None,
    seed: Annotated[int, Option(help="Seeds all random choices.", rich_help_panel=MODEL)] = 0,
    prior: Annotated[bool, Option("--prior", help="Estimate under a prior.", rich_help_panel=MODEL)] = False,
    noise: Annotated[bool, Option("--noise", help="Add a noise component.", rich_help_panel=MODEL)] = False,
    refits: Annotated[
        int | None,
        Option(min=0, help="Resampling refits. Default: 100 with --out.", rich_help_panel=EVIDENCE),
    ] = None,
    resample: Annotated[
        Resample, Option(help="How rows are drawn.", rich_help_panel=EVIDENCE)
    ] = Resample.bootstrap,
    test_k: Annotated[
        int | None, Option(metavar="DRAWS", help="Test K against K + 1.", rich_help_panel=EVIDENCE)
    ] = None,
    criterion: Annotated[Criterion, Option(help="What ranks.", rich_help_panel=EVIDENCE)] = Criterion.bic,
    retain: Annotated[str | None, Option(help="Keep this candidate: VVV,3", rich_help_panel=EVIDENCE)] = None,
    reason: Annotated[str, Option(help="Why, for the report.", rich_help_panel=EVIDENCE)] = "",
    names: Annotated[
        str | None, Option(help="The clusters' names, in order.", rich_help_panel=EVIDENCE)
    ] = None,
    cluster: Cluster = None,
    json: Json = False,
    out: Annotated[Path | None, Option(help="A folder for the report, rows, candidates and bundle.")] = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    separator: Separator = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    missing_codes: MissingCodes = "",
) -> None:
    """Compare mixtures on a table, and say how far the best can be trusted."""
    from mixscope.components.terminal import options, outputs, printing
    from mixscope.components.terminal.working import working
    from mixscope.engine import analysis as steps
    from mixscope.engine.analysis.summary import summary
    from mixscope.engine.evidence.stability import ResamplingSettings
    from mixscope.engine.mixture.settings import SearchSettings
    from mixscope.engine.tables import ReadOptions, read_table

    codes = None if families is None else options.items(families)
    settings = SearchSettings(options.k_values(k), codes, starts, seed, prior, noise)
    resampling = ResamplingSettings(refits or ResamplingSettings.refits, resample.value)
    retained = steps.parse_candidate(retain) if retain else None
    reading = ReadOptions(sheet, header_row, separator, decimal, encoding, options.items(missing_codes))
    if out:
        outputs.check_folder(out, file)
    with working(cluster) as (runner, report):
        report.stage("Reading the file")
        table = read_table(file, reading)
        selection = options.selection(table, columns, column or [], transform or [], label, missing.value)
        analysis = steps.new_analysis(table, selection, settings, resampling)
        report.stage("Searching", needs_kernels=True)
        analysis = steps.choose(steps.run_search(analysis, runner, report), criterion.value, retained, reason)
        if names is not None:
            analysis = steps.name_clusters(analysis, names.split(","))
        if refits or (out and refits is None):
            analysis = steps.run_stability(analysis, runner=runner, on_progress=report)
        if test_k is not None:
            analysis = steps.run_k_test(analysis, draws=test_k, runner=runner, on_progress=report)
        report.stage("Weighing the evidence")
        result = summary(analysis)
        if out:
            report.stage("Writing the results")
            outputs.write_results(analysis, out)
    if json:
        printing.print_json(result)
    else:
        printing.print_fit(result, out)


@cli.command()
def predict(
    analysis: Annotated[str, Argument(help="A .mixscope bundle, or the id of a saved analysis.")],
    file: File,
    out: Annotated[Path, Option(help="The scored table: .csv or .xlsx.")],
    data_dir: DataDir = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    separator: Separator = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    missing_codes: MissingCodes = "",
) -> None:
    """Score a new file with a saved analysis. Columns are matched by name."""
    from mixscope.components.terminal import options, outputs, printing
    from mixscope.components.terminal.working import working
    from mixscope.engine.analysis import rows
    from mixscope.engine.store.lookup import open_analysis
    from mixscope.engine.tables import ReadOptions, read_table

    outputs.check_not_input(out, file, Path(analysis))
    reading = ReadOptions(sheet, header_row, separator, decimal, encoding, options.items(missing_codes))
    with working(None) as (_, report):
        report.stage("Reading the files")
        saved, table = open_analysis(analysis, data_dir), read_table(file, reading)
        report.stage("Scoring", needs_kernels=True)
        prediction = rows.predict(saved, table)
        outputs.write_prediction(prediction, out)
    printing.print_prediction(prediction, out)


def main() -> None:
    # The work is already spread over the cores, where BLAS's own threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage; collecting less often saves a tenth of a small fit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments.insert(0, "serve")
    try:
        cli(arguments, prog_name="mixscope")
    except (InputError, OSError) as error:
        from mixscope.components.terminal.printing import explain

        sys.exit(f"Error: {explain(error)}")


if __name__ == "__main__":
    main()
