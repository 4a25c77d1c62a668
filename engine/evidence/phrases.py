"""Figures and clauses as they are written in a sentence."""

import math
from collections.abc import Iterable, Sequence

from .. import wording


def listed(items: Iterable[object], most: int | None = None) -> str:
    """Any items, and all of them unless `most` is given."""
    words = [str(item) for item in items]
    return wording.listed(words, most or len(words))


def clauses(parts: Sequence[str]) -> str:
    """Clauses may hold an "and" of their own, so they are set apart more firmly than a list's items."""
    separator = "; " if len(parts) > 2 else ", "
    return separator.join([*parts[:-1], f"and {parts[-1]}"]) if len(parts) > 1 else "".join(parts)


def figure(value: float) -> str:
    return f"{value:,.1f}".replace("-", "−")


def percent(share: float) -> str:
    if 0 < share < 0.0005:
        return "under 0.1%"
    return f"{share:.1%}" if 0 < share < 0.095 or 0.995 <= share < 1 else f"{share:.0%}"


def against(value: float, *limits: float) -> str:
    """Two decimals, rounded so that a value under a limit never reads as reaching it."""
    crosses = any(value < limit <= round(value, 2) for limit in limits)
    return f"{math.floor(value * 100) / 100 if crosses else value:.2f}"
