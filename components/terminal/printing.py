"""Results as text. Users' text is printed as it is, without markup or control codes."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ...engine.analysis.rows import Prediction

CANDIDATES_SHOWN = 8


def plain(text: object) -> str:
    return "".join(character if character.isprintable() else " " for character in str(text))


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return plain(
            f"{error.filename}: {error.strerror}. Check the path, its permissions and the free space."
        )
    return plain(error)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def _show(*parts: Any) -> None:
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    for part in parts:
        console.print(plain(part) if isinstance(part, str) else part)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]], words: Sequence[int]) -> Any:
    """`words` are the columns that hold text; the others hold figures."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, title in enumerate(header):
        table.add_column(plain(title), justify="left" if index in words else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    return table


def _bullets(lines: Iterable[str]) -> list[str]:
    return [f"- {line}" for line in lines]


def print_inspection(table: dict[str, Any]) -> None:
    rows = (
        (
            c["name"],
            c["role"],
            "yes" * c["selected"],
            c["missing"] or "",
            *(f"{c[key]:.5g}" if key in c else "" for key in ("mean", "min", "max")),
        )
        for c in table["columns"]
    )
    _show(
        f"{table['name']}: {table['rows']:,} rows, {len(table['columns']):,} columns",
        _table(("Column", "Role", "Fitted", "Missing", "Mean", "Min", "Max"), rows, words=(0, 1, 2)),
        *_bullets([*table["notes"], *(finding["message"] for finding in table["findings"])]),
    )


def print_fit(result: dict[str, Any], out: Path | None) -> None:
    selected, stability, test = result["selected"], result["stability"], result["k_test"]
    sound = [c for c in result["candidates"] if c["status"] == "ok"]
    # Families that coincide have one likelihood and one count; the first is the simplest.
    distinct = {(c["k"], c["n_parameters"], round(c["loglik"], 4)): c for c in reversed(sound)}
    leaders = sorted(distinct.values(), key=lambda c: c["gap"])[:CANDIDATES_SHOWN]
    candidates = (
        (
            c["family"],
            c["k"],
            f"{c['loglik']:.2f}",
            c["n_parameters"],
            *(f"{c[key]:.2f}" for key in ("bic", "icl", "gap")),
        )
        for c in leaders
    )
    jaccard = stability["jaccard"] if stability else [None] * selected["k"]
    clusters = (
        (name, f"{size:,}", f"{weight:.3f}", "" if overlap is None else f"{overlap:.2f}")
        for name, size, weight, overlap in zip(
            selected["names"], selected["sizes"], selected["weights"], jaccard, strict=True
        )
    )
    noise = ("Noise", f"{selected['noise_rows']:,}", f"{selected['noise_weight']:.3f}", "")
    remarks = [
        *result["verdict"]["reasons"],
        *(notice["text"] for notice in result["notices"]),
        *result["notes"],
    ]
    if failed := len(result["candidates"]) - len(sound):
        remarks.append(
            f"{failed} of {len(result['candidates'])} candidates have no sound fit; --json says why."
        )
    if stability:
        remarks.append(f"Usable refits: {stability['usable_refits']} of {stability['refits']}.")
    else:
        remarks.append("Add --refits 100 to test stability, or --out FOLDER for the full report.")
    if test:
        remarks.append(test["text"])
    _show(
        f"{result['n']:,} rows; columns: {', '.join(result['columns'])}",
        "",
        f"Verdict: {result['verdict']['level']}. {result['verdict']['text']}",
        "",
        f"Best candidates by {result['criterion'].upper()} (lower is better; mclust prints the negative):",
        _table(("Family", "K", "Loglik", "Parameters", "BIC", "ICL", "Gap"), candidates, words=(0,)),
        f"Selected: {selected['family']}, K = {selected['k']} ({selected['description']})",
        _table(
            ("Cluster", "Rows", "Weight", "Jaccard" * bool(stability)),
            [*clusters, *[noise] * bool(selected["noise_weight"])],
            words=(0,),
        ),
        *_bullets(line for line in dict.fromkeys(remarks) if line not in result["verdict"]["text"]),
        *(["", f"Wrote {_written(out)} to {out}"] if out else []),
    )


def _written(out: Path) -> str:
    from .outputs import BUNDLE

    return f"the report, rows{', candidates and bundle' if (out / BUNDLE).exists() else ' and candidates'}"


def print_prediction(prediction: "Prediction", out: Path) -> None:
    sizes = zip(prediction.names, (f"{size:,}" for size in prediction.sizes), strict=True)
    outlying = [f"Rows far from every cluster: {prediction.outlying_count:,}."] * bool(
        prediction.outlying_count
    )
    _show(
        f"Scored {len(prediction.matrix.X):,} rows into {out}",
        _table(("Cluster", "Rows"), sizes, words=(0,)),
        *_bullets([*outlying, *prediction.table.notes, *prediction.matrix.notes]),
    )
