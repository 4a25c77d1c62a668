"""A first guess at what each column is for. Only measurements are ticked by default."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from ..arrays import Bools, Floats
from .cells import Cells, each_column, keep, lengths, matches, spread_rows, take, trim
from .table import Role

GROUPING_NAME = re.compile(
    r"\b(?:class|species|label|diagnosis|group|cluster|type|category|variety|cultivar|target|condition)$"
)
_CODE_NAME = re.compile(
    r"\b(?:code|sex|gender|race|ethnicity|region|country|state|site|batch|treatment|arm|cohort|wave|status"
    r"|zip|zipcode|postcode|fips|plate|block|replicate|rep|origin|channel|grp|cat|flag)$"
)
_ID_NAME = re.compile(
    r"\b(?:id|uid|uuid|pid|rowid|caseid|userid|seqn|barcode|accession|phone|serial|key|rownames?)$|^id\b"
    r"|^(?:subject|subj|participant|patient|respondent|case|record|row|obs|observation|sample|idx|unnamed 0)$"
)
_NUMBER_NAME = re.compile(r"\b(?:no|nr|num|number)$|^index$|^$")
_TIME_NAME = re.compile(r"\b(?:date|time|timestamp|datetime|day|epoch|mjd|jd|dob|created|updated)\b")
_YEAR_NAME = re.compile(r"\b(?:year|yr|jahr|année|annee|año|ano|born|yob)\b")
_CALENDAR_PARTS = {
    "year": 99,
    "yr": 99,
    "month": 12,
    "day": 366,
    "weekday": 7,
    "quarter": 4,
    "week": 53,
    "hour": 24,
}
# Spreadsheet serial days and MJD; Julian days; yyyymmdd; Unix seconds and milliseconds.
_CALENDAR_RANGES = ((25e3, 7e4), (2.4e6, 2.5e6), (1.9e7, 2.1e7), (6e8, 4e9), (6e11, 4e12))
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"^(?:\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH}[ -]\d{{1,4}})(?:$|[ T,:])"
)
_RATING_WORDS = re.compile(
    r"agree|never|always|often|rarely|very|extremely|not at all|satisf|poor|excellent|likely|somewhat|"
    r"\blow\b|\bhigh\b|mild|severe|stimme|trifft",
    re.IGNORECASE,
)
_SAMPLE = 2000
_FEW_LEVELS = 20
_MAX_LABEL_LEVELS = 50


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a role is judged from."""

    name: str  # "" if the file gives none
    cells: Cells
    present: Bools
    values: Floats | None
    value_labels: dict[str, str] = field(default_factory=dict)


def name_words(name: str) -> str:
    """ "SampleID", "sample_id" and "Sample.Id" are all "sample id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def assign_roles(columns: list[Evidence]) -> list[tuple[Role, str]]:
    """Each column's role, and the reason in a phrase."""
    levels = [_few_levels(column) for column in columns]
    scales = [found for found in levels if found is not None and len(found) > 2]
    n_numeric = sum(column.values is not None for column in columns)
    # Items of a questionnaire come in company; a class code stands alone among measurements.
    alone = len(scales) == 1 and n_numeric > 1

    has_header = any(column.name for column in columns)

    def role(j: int) -> tuple[Role, str]:
        column = columns[j]
        if not column.present.any():
            return "constant", "is empty"
        if j == 0 and has_header and not column.name and _are_row_names(column):
            return "id", "is unnamed and differs in every row"
        if column.values is None:
            return _text_role(column)
        return _numeric_role(column, column.values, levels[j], j == 0 and n_numeric > 1, alone)

    return each_column(role, len(columns), len(columns[0].present))


def _first_cells(column: Evidence) -> Cells:
    return trim(keep(column.cells[:_SAMPLE], column.present[:_SAMPLE]))


def _are_row_names(column: Evidence) -> bool:
    sample = _first_cells(column)
    return len(pc.unique(sample)) == len(sample) and not matches(sample, rf"^-?\d*[.,]\d+$|{_DATE}").any()


def _few_levels(column: Evidence) -> Floats | None:
    """The levels of a column of a few whole numbers, or of any two values."""
    if column.values is None:
        return None
    for values in (column.values[:_SAMPLE], column.values):
        levels = np.unique(values[~np.isnan(values)])
        if len(levels) > _FEW_LEVELS or (len(levels) > 2 and (levels != levels.round()).any()):
            return None
    return levels


def _numeric_role(
    column: Evidence, values: Floats, levels: Floats | None, is_first: bool, alone: bool
) -> tuple[Role, str]:
    if (gaps := np.isnan(values)).any():
        values = values[~gaps]
    low, high, words = values.min(), values.max(), name_words(column.name)
    if low == high:
        return "constant", "has one value"
    if not np.isfinite([low, high]).all():
        return "measurement", "holds numbers"
    sample = values[spread_rows(len(values), _SAMPLE)]
    whole = bool((sample == sample.round()).all())
    if reason := _date_reason(words, values, low, high, whole):
        return "date", reason
    if whole and (reason := _id_reason(column, words, values, is_first)):
        return "id", reason
    if (whole or levels is not None) and (reason := _code_reason(column, words, values, levels, alone)):
        return "code", reason
    return "measurement", "is a rating or a count" if levels is not None else "holds numbers"


def _date_reason(words: str, values: Floats, low: float, high: float, whole: bool) -> str | None:
    if whole and _YEAR_NAME.search(words) and low >= 1000 and high <= 2200:
        return "holds years"
    if whole and len(values) >= 10 and low >= 1900 and high <= 2040:
        return "holds years"
    if whole and low >= 0 and high <= _CALENDAR_PARTS.get(words, -1):
        return "is part of a date"
    if _TIME_NAME.search(words):
        if any(start <= low and high <= end for start, end in _CALENDAR_RANGES):
            return "holds dates written as numbers"
        if whole and words.startswith("day ") and low > 1000:
            return "counts calendar days"
        if len(values) >= 20 and (np.diff(values) >= 0).all() and len(np.unique(values)) > len(values) / 4:
            return "is a clock that runs down the rows"
    if re.search(r"\bsec(?:ond)?s?\b", words) and low >= 0 and 85_000 < high <= 86_400:
        return "is the time of day"
    return None


def _id_reason(column: Evidence, words: str, values: Floats, is_first: bool) -> str | None:
    if _ID_NAME.search(words):
        return "is named like an id"
    if GROUPING_NAME.search(words) or _CODE_NAME.search(words):
        return None
    steps = np.diff(values[: 10 * _SAMPLE])
    named_as_number = bool(_NUMBER_NAME.search(words))
    enough = 3 if is_first and named_as_number else 5 if is_first else 10
    if not named_as_number and 1 < values.min() < 100:
        enough = 30  # Heights from 58 to 72 also count up.
    if len(values) >= enough and np.mean(steps == 1) >= 0.9 and values.max() - values.min() >= enough - 1:
        return "counts up row by row"
    sample = _first_cells(column)
    if matches(sample, r"^(?:=\x22|')?0\d+\x22?$").any() and np.ptp(lengths(sample)) == 0:
        return "has leading zeros"
    if len(values) >= 10 and values.min() >= 0 and len(np.unique(values[:_SAMPLE])) == len(values[:_SAMPLE]):
        span = values.max() - values.min()
        if words and named_as_number:
            return "is a number that differs in every row"
        ascending = is_first and (steps > 0).all() and span < 20 * len(values)
        if len(values) >= 20 and (span == len(values) - 1 or ascending):
            return "numbers the rows"
    return None


def _code_reason(
    column: Evidence, words: str, values: Floats, levels: Floats | None, alone: bool
) -> str | None:
    if GROUPING_NAME.search(words) or _CODE_NAME.search(words):
        sample = values[:_SAMPLE]
        postal = re.search(r"code$|zip$|fips$", words)
        # "State" is a place, but "anxiety state" is a score.
        most = _MAX_LABEL_LEVELS if " " not in words or GROUPING_NAME.search(words) else _FEW_LEVELS / 2
        if postal or len(np.unique(sample)) <= max(min(len(sample) / 2, most), 3):
            return "is named like a category"
    if levels is None:
        return None
    labelled = [column.value_labels[key] for level in levels if (key := f"{level:g}") in column.value_labels]
    if len(labelled) == len(levels) and not (len(levels) > 2 and _RATING_WORDS.search(" ".join(labelled))):
        return "has a label for each value"
    if len(values) < 4 * len(levels):
        return None
    if len(levels) == 2:
        return "has only two values"
    if alone and np.count_nonzero(np.diff(values)) == len(levels) - 1 and np.ptp(levels) == len(levels) - 1:
        return "numbers blocks of rows"
    if alone and len(levels) == 3 and levels[0] in (0, 1) and np.ptp(levels) == 2:
        return "has only three values"
    return None


def _text_role(column: Evidence) -> tuple[Role, str]:
    cells = keep(column.cells, column.present)
    sample = trim(take(cells, spread_rows(len(cells), _SAMPLE)))
    distinct = len(pc.unique(sample))
    if len(cells) > 1 and distinct == 1 and len(pc.unique(trim(pc.unique(cells)))) == 1:
        return "constant", "has one value"
    if matches(sample, _DATE).mean() >= 0.9:
        return "date", "holds dates or times"
    if _ID_NAME.search(name_words(column.name)):
        return "id", "is named like an id"
    sparse = column.present.mean() < 0.3
    if distinct <= min(_MAX_LABEL_LEVELS, max(len(sample) / 2, 2)) and not (sparse and distinct > 5):
        return "label", "holds a few categories"
    if distinct >= 0.95 * len(sample) and not sparse and lengths(sample).mean() <= 40:
        return "id", "names the rows"
    return "text", "holds free text"
