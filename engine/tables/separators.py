"""Which character separates the cells of a text file, judged by the table that each choice would give."""

import csv
import re
from collections import Counter
from itertools import compress, islice

import numpy as np

from ..errors import InputError
from ..wording import quoted
from .cells import cells_from
from .grid import Content
from .parsing import Kind, classify

# Two or more blanks, so that a cell can hold single spaces.
ALIGNED = "  "
NAMES = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "whitespace": " ",
    "aligned": ALIGNED,
    "comma": ",",
    "semicolon": ";",
    "none": "",
}
# Stands in for the separator of a one-column file.
NO_SEPARATOR = "\x1f"
# Not "#1", "#N/A" or a column that is named "#".
COMMENT = r"^#(?:[ #]|[^\d,;|\t][^,;|\t]*$)"
_CANDIDATES = ("\t", ";", ",", "|", " ", ALIGNED)
_SAMPLE_BYTES = 20_000


def separator_character(option: str) -> str:
    """ " " is any run of blanks, and "" means one column."""
    separator = NAMES.get(option.lower(), option)
    if (
        len(separator.replace(ALIGNED, " ")) > 1
        or not separator.isascii()
        or (separator and separator in '"\r\n\0')
    ):
        raise InputError(
            f"{quoted(option)} cannot be a separator. Give one character, such as , or ; or one of the "
            "words tab, space, aligned and none."
        )
    return separator


def separator_option(separator: str) -> str:
    return {"\t": "tab", " ": "space", ALIGNED: "aligned", "": "none"}.get(separator, separator)


def sample_lines(data: Content) -> list[str]:
    """The first lines that hold anything, after any opening comments."""
    lines: list[str] = []
    size = 0
    for found in re.finditer(rb"[^\r\n]+", memoryview(data)[:8_000_000]):
        line = found[0].decode(errors="replace")
        if line.strip() and (lines or not re.match(COMMENT, line)):
            lines.append(line)
            size += len(line)
        if len(lines) >= 200 or (size > _SAMPLE_BYTES and len(lines) >= 25):
            break
    return lines


def split_lines(lines: list[str], separator: str) -> list[list[str]]:
    if separator == ALIGNED:
        return [re.split(r"\s{2,}|\t", line.strip()) for line in lines]
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator or NO_SEPARATOR, skipinitialspace=True))
    except csv.Error:  # An open quote made one vast cell.
        return [line.split(separator or NO_SEPARATOR) for line in lines]


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells in the lines that hold numbers."""
    if len({len(row) for row in rows}) == 1:
        return len(rows[0])
    widths = [len(row) for row, numbers in zip(rows, _numbers(rows), strict=True) if any(numbers)]
    counts = Counter(widths or map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=1)


def choose_separator(lines: list[str]) -> str:
    if _is_one_column(lines):
        return ""
    scores = {sep: _score(lines, sep) for sep in _CANDIDATES if any(sep in line for line in lines)}
    best = max(scores, key=scores.__getitem__, default="")
    return best if scores.get(best, 0) > 0 else ""


def _numbers(rows: list[list[str]]) -> list[list[bool]]:
    """Which cells of each row are numbers."""
    flags = iter((classify(cells_from([cell for row in rows for cell in row])) == Kind.NUMBER).tolist())
    return [list(islice(flags, len(row))) for row in rows]


def _score(lines: list[str], separator: str) -> float:
    """High when lines have equal widths, much of the text becomes numbers, and a header fits."""
    rows = split_lines(lines, separator)
    width = usual_width(rows)
    if width < 2:
        return 0.0
    numbers = _numbers(rows)
    regular = [i for i, row in enumerate(rows) if len(row) == width]
    numeric = sum(len(cell) + 1 for i in regular for cell in compress(rows[i], numbers[i]))
    if separator in (" ", ALIGNED) and not numeric:
        return 0.0  # These are sentences.
    has_header = not any(numbers[regular[0]])
    score = len(regular) / len(rows) + numeric / sum(len(line) + 1 for line in lines) + 0.25 * has_header
    # Blanks also part the words of a label, and a date from its time.
    return score - 0.2 * (separator in (" ", ALIGNED) and any(sep in lines[-1] for sep in "\t;|"))


def _is_one_column(lines: list[str]) -> bool:
    """Each line is one number, even though 1,5 or 12 345 could be split in two."""
    kinds = classify(
        cells_from([line.strip().strip('"') if line.count('"') == 2 else line for line in lines])
    )
    numbers = np.flatnonzero(kinds == Kind.NUMBER)
    if len(numbers) <= 2 * (kinds[numbers[0] if len(numbers) else 0 :] == Kind.TEXT).sum():
        return False
    header = lines[numbers[0] - 1 : numbers[0]]
    for separator in ("\t", ",", " "):
        widths = {len(row) for row in split_lines([*header, *(lines[i] for i in numbers)], separator)}
        if len(widths) == 1 and widths != {1}:
            return False
    return True
