"""What a sound fit needs, judged relative to the data, and the words for one that fails.

`kernels/soundness.py` applies these rules.
"""

import math

import numpy as np

from ..arrays import Floats
from .canonical import Standard
from .families import FAMILIES
from .kernels.layout import BELOW_ROUNDING, SINGULAR, TIED_VALUES, TOO_FEW_ROWS
from .model import Candidate
from .results import Status

_TIES_WATCHED = 64


def variance_floors(data: Standard) -> tuple[Floats, Floats]:
    """The floors and the ties of `kernels.layout.Limits`."""
    p = len(data.grid)
    floors, ties = np.empty((2, p)), np.zeros((p, _TIES_WATCHED, 2))
    floors[:] = (4 * data.grid) ** 2
    for j, column in enumerate(data.ascending):
        gaps = column[1:] - column[:-1]
        ends = np.flatnonzero(gaps)
        if len(ends) in (0, len(gaps)):
            continue
        bounds = np.concatenate(([-1], ends, [len(gaps)]))
        counts = bounds[1:] - bounds[:-1]
        commonest = np.argsort(-counts, kind="stable")[:_TIES_WATCHED]
        ties[j, : len(commonest), 0] = column[bounds[commonest + 1]]
        ties[j, : len(commonest), 1] = counts[commonest]
        # Rounding to a step adds step^2 / 12 of variance. Below step^2 / 2 pi, a component's density
        # would give one level of the scale a probability above 1.
        step = gaps[ends].min()
        along = min(step**2 / (2 * math.pi), 0.5 * float(column.var()))
        floors[:, j] = np.maximum(floors[:, j], (along * 2 * math.pi / 12, along))
    return floors, ties


def rows_needed(candidate: Candidate, p: int, prior: bool) -> tuple[float, float]:
    """The fewest rows a component may have, and the number from which it may also be thin."""
    volume, shape, orientation = FAMILIES[candidate.family].letters
    ample = 2.0 * (p + 1)
    if candidate.k == 1:
        return 0.0, 0.0
    if "V" not in (volume, shape, orientation):
        return 1.0, 0.0
    if prior:
        return 2.0, 0.0
    if orientation == "V" or (orientation == "E" and shape == "V"):
        # A shared orientation can turn to suit one small component, so it counts as its own.
        return max(p + 2.0, min(ample, 1.5 * p + 2)), ample
    return (min(5.0, ample), min(10.0, ample)) if shape == "V" else (min(4.0, ample), min(6.0, ample))


def total_rows_needed(candidate: Candidate, p: int, prior: bool) -> int:
    """Each mean uses up a row. With K > 1 the search can exploit a covariance that rests on barely enough."""
    for_covariance = 1 if prior or FAMILIES[candidate.family].is_diagonal else p
    if candidate.k == 1:
        return 1 + for_covariance
    each = rows_needed(candidate, p, prior)[0]
    return max(math.ceil(each * candidate.k), 2 * candidate.k, candidate.k + 2 * for_covariance)


def explain_shortage(candidate: Candidate, n: int, p: int, prior: bool) -> str:
    remedy = (
        "fewer columns or a family along the axes" if candidate.k == 1 else "a smaller K or a simpler family"
    )
    return (
        f"It needs at least {total_rows_needed(candidate, p, prior)} rows to estimate its means and "
        f"covariances in {p} column{'s' * (p > 1)}, and there are {n}. Choose {remedy}."
    )


def explain_failure(code: int, candidate: Candidate, p: int, prior: bool) -> tuple[Status, str]:
    fewest = math.ceil(rows_needed(candidate, p, prior)[0])
    shortage = f"too few rows for its own covariance (it needs {fewest}, and more if it is thin)"
    explanations: dict[int, tuple[Status, str]] = {
        TOO_FEW_ROWS: (
            "too-few-rows",
            f"No start was sound: a component ended with {shortage if fewest > 1 else 'no rows'}. "
            "Choose a smaller K or a simpler family.",
        ),
        SINGULAR: (
            "singular",
            "No start was sound: a covariance became singular. Leave out columns that repeat others, "
            "choose a simpler family, or use the prior.",
        ),
        BELOW_ROUNDING: (
            "below-rounding",
            "No start was sound: a component became narrower than the rounding of the data. "
            "Choose a smaller K, or leave out columns with few distinct values.",
        ),
        TIED_VALUES: (
            "tied-values",
            "No start was sound: a component collapsed onto tied values (repeated rows, a scale's levels "
            "or a ceiling). Choose a smaller K or a family with equal covariances.",
        ),
    }
    return explanations[code]
