"""The command and the Python lines that give an analysis again. Users' text is quoted, so it stays text."""

import shlex
from dataclasses import MISSING, fields, replace
from typing import Any

from ..mixture.model import Candidate
from ..tables import ReadOptions, Selection, Table, Transform
from ..tables.reading import PASTED_NAME
from .view import View

SAVED_ROWS = "rows.csv"


def first_step(view: View) -> str:
    """What the lines need before they can run."""
    table = view.analysis.table
    if not table.from_file:
        return f"This table has no file. Download its rows as CSV, save them as {SAVED_ROWS}, then run this."
    if table.name == PASTED_NAME:
        return f"Save the text that you pasted as {PASTED_NAME}, in UTF-8, and run this in the same folder."
    return "Run this in the folder that holds the table."


def command_line(view: View) -> str:
    """For a POSIX shell, run in the folder that holds the file."""
    return shlex.join(command_words(view))


def command_words(view: View) -> list[str]:
    analysis, candidate = view.analysis, view.candidate
    settings, choice, (file, reading) = analysis.settings, analysis.choice, _source(analysis.table)
    selection, stability, retained = _selection(view), view.stability, _retained(view)
    simple_names = all("," not in name and name == name.strip() for name in selection.columns)
    names = analysis.names.get(candidate, ())
    options: list[tuple[str, object]] = [
        ("sheet", reading.sheet),
        ("header-row", reading.header_row),
        ("separator", "tab" if reading.separator == "\t" else reading.separator),
        ("decimal", reading.decimal),
        ("encoding", reading.encoding),
        ("missing-codes", ",".join(reading.missing_codes) or None),
        *(
            [("columns", ",".join(selection.columns))]
            if simple_names
            else [("column", c) for c in selection.columns]
        ),
        *(("transform", f"{column}={kind}") for column, kind in selection.transforms.items()),
        ("label", selection.label_column),
        ("missing", "drop" if selection.missing == "drop" else None),
        ("k", _k_option(settings.k_values)),
        ("families", ",".join(settings.families) if settings.families else None),
        ("starts", settings.starts),
        ("seed", settings.seed),
        ("prior", settings.prior),
        ("noise", settings.noise),
        ("criterion", "icl" if choice.criterion == "icl" else None),
        ("retain", f"{retained.family},{retained.k}" if retained else None),
        ("reason", _reason(view) or None),
        # The option splits at commas, and a name is only a label: it changes no figure.
        ("names", ",".join(name.replace(",", ";") for name in names) if any(names) else None),
        ("refits", stability.settings.refits if stability else None),
        ("resample", "subsample" if stability and stability.settings.method == "subsample" else None),
        ("test-k", view.k_test.draws if view.k_test else None),
        ("out", "results"),
    ]
    words = ["mixscope", "fit", f"./{file}" if file.startswith("-") else file]
    for option, value in options:
        if value is True:
            words.append(f"--{option}")
        elif value is not None and value is not False:
            words += [f"--{option}={value}"] if str(value).startswith("-") else [f"--{option}", str(value)]
    return words


def python_lines(view: View) -> str:
    analysis, choice, retained = view.analysis, view.analysis.choice, _retained(view)
    file, reading = _source(analysis.table)
    steps = ["analysis = steps.run_search(steps.new_analysis(table, selection, settings))"]
    if retained or choice.criterion != "bic" or _reason(view):
        kept = f"steps.parse_candidate('{retained.family},{retained.k}')" if retained else None
        steps.append(f"analysis = steps.choose(analysis, {choice.criterion!r}, {kept}, {_reason(view)!r})")
    if any(names := analysis.names.get(view.candidate, ())):
        steps.append(f"analysis = steps.name_clusters(analysis, {list(names)!r})")
    if view.stability:
        steps.append(f"analysis = steps.run_stability(analysis, resampling={view.stability.settings!r})")
    if view.k_test:
        steps.append(f"analysis = steps.run_k_test(analysis, draws={view.k_test.draws})")
    return "\n".join(
        [
            "from pathlib import Path",
            "",
            "from mixscope.engine import analysis as steps",
            *(
                ["from mixscope.engine.evidence.stability import ResamplingSettings"]
                if view.stability
                else []
            ),
            "from mixscope.engine.mixture.settings import SearchSettings",
            "from mixscope.engine.tables import ReadOptions, Selection, read_table",
            "",
            f"table = read_table(Path({file!r}), {_call(reading)})",
            f"selection = {_call(_selection(view))}",
            f"settings = {_call(analysis.settings, always=('k_values', 'seed'))}",
            *steps,
            "print(analysis.view().verdict.text)",
        ]
    )


def _source(table: Table) -> tuple[str, ReadOptions]:
    return (table.name, table.options) if table.from_file else (SAVED_ROWS, ReadOptions())


def _selection(view: View) -> Selection:
    selection = view.analysis.selection
    kinds: dict[str, Transform] = {
        name: kind
        for name, kind in selection.transforms.items()
        if kind != "none" and name in selection.columns
    }
    return replace(selection, transforms=kinds)


def _retained(view: View) -> Candidate | None:
    """The candidate on view, unless the criterion picks it anyway."""
    is_default = view.candidate == view.analysis.winner and view.candidate != view.analysis.choice.retained
    return None if is_default else view.candidate


def _reason(view: View) -> str:
    return view.analysis.choice.reason if view.candidate == view.analysis.selected else ""


def _k_option(k_values: tuple[int, ...]) -> str:
    is_run = len(k_values) > 1 and k_values[-1] - k_values[0] == len(k_values) - 1
    return f"{k_values[0]}-{k_values[-1]}" if is_run else ",".join(map(str, k_values))


def _call(settings: Any, always: tuple[str, ...] = ()) -> str:
    """A dataclass's constructor, without the arguments that have their default."""
    arguments = []
    for field in fields(settings):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        if (value := getattr(settings, field.name)) != default or field.name in always:
            arguments.append(f"{field.name}={value!r}")
    return f"{type(settings).__name__}({', '.join(arguments)})"
