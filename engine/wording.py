"""Counts, lists and quotations for messages."""

from collections.abc import Sequence

from .arrays import Ints


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str, longest: int = 60) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= longest else text[: longest - 1] + '…'}”"


def listed(items: Sequence[str], most: int = 6, total: int | None = None) -> str:
    """ "a, b and c", or "a, b and 7 more". `total` is the full count when `items` is only the start."""
    shown = list(items[:most])
    rest = (len(items) if total is None else total) - len(shown)
    if rest:
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def named(names: Sequence[str], most: int = 6) -> str:
    return listed([quoted(name) for name in names[:most]], most, len(names))


def row_numbers(rows: Ints) -> str:
    """Rows as the preview numbers them, from 1."""
    numbers = listed([str(row + 1) for row in rows[:5]], total=len(rows))
    return f"row {numbers}" if len(rows) == 1 else f"rows {numbers}"
