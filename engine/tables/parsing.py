"""Cell text to numbers, however people write them: 1,234.5 or 1.234,5 or (12) or 45% or NA."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..arrays import Bools, Floats
from .cells import (
    Cells,
    for_distinct,
    is_among,
    keep,
    lengths,
    matches,
    sample_of,
    text_bytes,
    to_numpy,
    trim,
)

_MISSING_ANYWHERE = (
    "na", "n/a", "nan", "null", ".", "?", "<na>", "n.a.", "\\n", "#n/a", "#na", "#null!", "#div/0!",
    "#value!", "#num!", "#ref!", "#name?", "#nv", "#wert!", "#n/d", "#n/b",
)  # fmt: skip
# In a column of words these can be real answers.
_MISSING_AMONG_NUMBERS = (
    "-", "--", "---", "–", "—", "..", "...", "…", ":", "*", "none", "missing", "unknown", "nil", "n.a", "n/d",
    "k.a.", "-nan", *(f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"),
)  # fmt: skip
UNITS = (
    r"(?:[kcmµμunpd]?(?:m|g|l|s|mol|hz|pa|v|w|j|cal)|%|‰|°\s?[cf]?|deg\s?[cf]?|degrees?|in|inch(?:es)?|ft|lbs?|oz"
    r"|sec|seconds?|min|mins|minutes?|h|hrs?|hours?|d|days?|weeks?|months?|y|yrs?|years?|ppm|ppb|bpm|mmhg|mph"
    r"|db|k|ha|usd|eur|gbp|[$€£¥])[23²³]?"
)
_CURRENCY = r"(?:[$€£¥₹]|US\$|R\$|USD|EUR|GBP|CHF)"
_GAP = " \u00a0\u202f\u2009"
_EXPONENT = r"(?:e[+-]?\d+)?"
_SAMPLE = 200


def _number_pattern(mark: str, other: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}'’{_GAP}]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    return rf"^[+-]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}$|^[+-]?inf(?:inity)?$"


_WITH_POINT, _WITH_COMMA = _number_pattern(".", ","), _number_pattern(",", ".")
_RESPELLINGS = (
    (r"^=\x22(.*)\x22$|^'(.*)$", r"\1\2"),  # how spreadsheets are told to keep text
    ("[−–‐]", "-"),
    (rf"^([+\-(]?){_CURRENCY}[{_GAP}]*", r"\1"),
    (rf"[{_GAP}]*(?:{_CURRENCY}|%)(\)?)$", r"\1"),
    (r"^\(([\d.,]+)\)$|^([\d.,]*\d)-$", r"-\1\2"),  # accountants' negatives
    (r"^([+-]?\d*\.\d+)[dD]([+-]\d+)$", r"\1e\2"),  # Fortran
    ("∞", "inf"),
)


class Kind(IntEnum):
    EMPTY = 0
    MISSING = 1
    NUMBER = 2
    TEXT = 3


@dataclass(frozen=True)
class NumberStyle:
    decimal: str = "."
    strict: bool = False  # the user named the mark, so the other one is never a decimal mark
    stored: bool = False  # the column stores real fractions, whose text always has a decimal point
    missing_codes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Parsed:
    values: Floats | None  # None if the column is plainly text
    empty: Bools
    present: Bools  # neither empty nor a spelling of missing
    ambiguous: str | None = None  # a cell such as 1,234 that its own column does not settle
    unit: str = ""  # written in the cells, as in 45%
    partly_percent: bool = False  # 45% beside 0.45: the cells may be on two scales

    @cached_property
    def is_number(self) -> Bools:
        return np.zeros_like(self.present) if self.values is None else ~np.isnan(self.values)


def classify(cells: Cells, missing_codes: tuple[str, ...] = ()) -> NDArray[np.int8]:
    """Each cell's `Kind`, under either decimal mark."""
    cells = trim(cells)
    kinds = np.full(len(cells), Kind.TEXT, np.int8)
    kinds[_is_missing(cells, (*_MISSING_AMONG_NUMBERS, *missing_codes))] = Kind.MISSING
    kinds[matches(_respelled(cells), f"{_WITH_POINT}|{_WITH_COMMA}")] = Kind.NUMBER
    kinds[is_among(cells, ["Na"])] = Kind.TEXT  # sodium
    kinds[lengths(cells) == 0] = Kind.EMPTY
    return kinds


def evident_decimal(cells: Cells) -> str | None:
    """The mark shown by most of the cells that can be read only one way."""
    cells = _respelled(trim(cells))
    return _majority(matches(cells, _WITH_POINT), matches(cells, _WITH_COMMA))


def parse_column(cells: Cells, style: NumberStyle) -> Parsed:
    empty = lengths(cells) == 0
    numbers = _plain_numbers(keep(cells, ~empty), style)
    if numbers is not None:
        values = _spread(numbers, ~empty)
        parsed = Parsed(values, empty, ~np.isnan(values))
    else:
        parsed = _parse_mixed(trim(cells), style)
    if parsed.values is not None and style.missing_codes:
        codes = [float(code.replace(",", ".")) for code in style.missing_codes if _is_plain(code)]
        coded = np.isin(parsed.values, codes)
        parsed.values[coded], parsed.present[coded] = np.nan, False
    return parsed


def _is_plain(code: str) -> bool:
    return bool(re.fullmatch(rf"[+-]?(?:\d+(?:[.,]\d*)?{_EXPONENT}|inf(?:inity)?)", code.strip().lower()))


def _parse_mixed(cells: Cells, style: NumberStyle) -> Parsed:
    empty = lengths(cells) == 0
    present = ~empty & ~_is_missing(cells, style.missing_codes)
    filled = keep(cells, present)
    numbers, ambiguous, unit, partly_percent = _plain_numbers(filled, style), None, "", False
    if numbers is None:
        sample = sample_of(filled, _SAMPLE)
        unit = _written_unit(sample)
        kinds = classify(_without(sample, unit))
        # Titles and footnotes can outnumber the numbers of a short column.
        if (kinds == Kind.NUMBER).sum() <= (kinds == Kind.TEXT).sum() // 5:
            return Parsed(None, empty, present)
        present[present] = ~_is_missing(filled, _MISSING_AMONG_NUMBERS)
        numbers, ambiguous = _any_numbers(_without(keep(cells, present), unit), style)
        signs = set(re.findall(f"{_CURRENCY}|%", "".join(sample.to_pylist())))
        unit = unit or " ".join(sorted(signs))
        # Zero is the same on either scale.
        percent = matches(keep(cells, present), "%")[np.abs(numbers) > 0]
        partly_percent = bool(percent.any() and not percent.all())
    return Parsed(_spread(numbers, present), empty, present, ambiguous, unit, partly_percent)


def _spread(numbers: Floats, rows: Bools) -> Floats:
    if len(numbers) == len(rows):
        return numbers
    values = np.full(len(rows), np.nan)
    values[rows] = numbers
    return values


def _is_missing(cells: Cells, more: tuple[str, ...]) -> Bools:
    spellings = [*_MISSING_ANYWHERE, *(code.strip().lower() for code in more)]
    short = lengths(cells) <= max(len(spelling.encode()) for spelling in spellings)
    # Most numbers are ruled out by their last byte alone.
    if not any(spelling[-1:].isdigit() for spelling in spellings):
        offsets, text = text_bytes(cells)
        short &= offsets[1:] > offsets[:-1]
        short[short] = text[offsets[1:][short] - 1] - np.uint8(ord("0")) > 9
    short[short] = for_distinct(keep(cells, short), lambda texts: is_among(pc.utf8_lower(texts), spellings))
    return short


def _plain_numbers(cells: Cells, style: NumberStyle) -> Floats | None:
    """The fast path: every cell is a bare number in the file's style."""
    if style.decimal == "," and not style.stored:
        if (text_bytes(cells)[1] == ord(".")).any():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        # A cast is slow to fail on many cells, so a sample goes first.
        sample_of(cells, _SAMPLE).cast(pa.float64())
        return to_numpy(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _any_numbers(cells: Cells, style: NumberStyle) -> tuple[Floats, str | None]:
    cells = _respelled(cells)
    point, comma = matches(cells, _WITH_POINT), matches(cells, _WITH_COMMA)
    evident = style.decimal if style.strict else _majority(point, comma)
    decimal = evident or style.decimal
    either = point & comma
    either[either] = matches(keep(cells, either), "[.,]")
    if style.strict:
        point, comma = point & (decimal == "."), comma & (decimal == ",")
    if style.stored:
        point |= matches(cells, rf"^-?\d+\.\d+{_EXPONENT}$")
        comma &= ~(point & matches(cells, r"\."))
        either &= comma
    by_comma = comma & (~point | (decimal == ","))
    values = np.full(len(cells), np.nan)
    for rows, mark in ((point & ~by_comma, "."), (by_comma, ",")):
        bare = pc.replace_substring_regex(keep(cells, rows), f"[{',' if mark == '.' else '.'}'’{_GAP}]", "")
        values[rows] = to_numpy(pc.replace_substring(bare, ",", ".").cast(pa.float64()))
    return values, cells[int(either.argmax())].as_py() if either.any() and not evident else None


def _majority(point: Bools, comma: Bools) -> str | None:
    for_point, for_comma = int((point & ~comma).sum()), int((comma & ~point).sum())
    return None if for_point == for_comma == 0 else "." if for_point >= for_comma else ","


def _respelled(cells: Cells) -> Cells:
    if matches(cells, r"[^\d.,e+\-]|-$").any():
        if matches(cells, "[０-９]").any():
            cells = pc.utf8_normalize(cells, "NFKC")
        for pattern, replacement in _RESPELLINGS:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _written_unit(sample: Cells) -> str:
    """The one unit that follows most of the numbers."""
    pattern = re.compile(rf"[+\-−]?[\d.,]*\d[{_GAP}]?({UNITS}(?:/{UNITS})?)", re.IGNORECASE)
    units = Counter(found[1] for text in sample.to_pylist() if (found := pattern.fullmatch(text)))
    unit = next((unit for unit, count in units.items() if count > 0.8 * len(sample)), "")
    return "" if unit in ("k", "K", "M") else unit  # 5k is not 5.


def _without(cells: Cells, unit: str) -> Cells:
    return pc.replace_substring_regex(cells, rf"[{_GAP}]?\Q{unit}\E$", "") if unit else cells
