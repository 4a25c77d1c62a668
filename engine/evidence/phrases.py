"""Numbers and lists as they are written in a sentence."""

import math
from collections.abc import Iterable


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], most: int | None = None) -> str:
    words = [str(item) for item in items]
    if most is not None and len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    if 0 < share < 0.0005:
        return "under 0.1%"
    return f"{share:.1%}" if 0 < share < 0.095 or 0.995 <= share < 1 else f"{share:.0%}"


def against(value: float, *limits: float) -> str:
    """Two decimals, rounded so that a value under a limit never reads as reaching it."""
    crosses = any(value < limit <= round(value, 2) for limit in limits)
    return f"{math.floor(value * 100) / 100 if crosses else value:.2f}"
