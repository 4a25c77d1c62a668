"""What are the clusters like?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..mixture.model import Parameters
from .projection import mixture_moments, parameters_of

LEVEL = 0.95
MARKED = 0.5  # standard deviations from the overall mean
FEWEST_REFITS = 10  # percentiles of fewer would pass for an interval and be none


@dataclass(frozen=True, eq=False)
class Description:
    """Summary: the components in the terms that people read."""

    weights: Floats  # (k,)
    means: Floats  # (k, p)
    spreads: Floats  # (k, p) standard deviations
    correlations: Floats  # (k, p, p)


@dataclass(frozen=True, eq=False)
class Intervals:
    """Summary: percentile intervals at `LEVEL`, from refits whose labels were matched to the fit's."""

    lower: Description
    upper: Description
    refits: int


@dataclass(frozen=True, eq=False)
class Profile:
    """Summary: sizes and estimates, with intervals once there are refits."""

    sizes: Ints  # (k,) rows assigned
    estimate: Description
    intervals: Intervals | None


def describe(parameters: Parameters) -> Description:
    spreads = np.sqrt(np.diagonal(parameters.covariances, axis1=1, axis2=2))
    correlations = parameters.covariances / (spreads[:, :, None] * spreads[:, None, :])
    return Description(parameters.weights, parameters.means, spreads, correlations)


def traits(parameters: Parameters, groups: list[int], columns: tuple[str, ...]) -> tuple[str, ...]:
    """For each of `groups`, the two columns on which its mean is farthest from theirs together."""
    found = [""] * parameters.k
    if len(groups) > 1:
        centre, covariance = mixture_moments(parameters_of(parameters, groups))
        for group in groups:
            offsets = (parameters.means[group] - centre) / np.sqrt(np.diag(covariance))
            marked = [j for j in np.argsort(-np.abs(offsets))[:2] if abs(offsets[j]) >= MARKED]
            found[group] = ", ".join(f"{'high' if offsets[j] > 0 else 'low'} {columns[j]}" for j in marked)
    return tuple(found)


def percentile_intervals(
    estimate: Description, refits: Sequence[Description], scale: float
) -> Intervals | None:
    """`scale` brings the scatter of refits on fewer rows down to that of the whole table."""
    if len(refits) < FEWEST_REFITS:
        return None
    bounds = []
    for name, centre in vars(estimate).items():
        draws = np.stack([getattr(refit, name) for refit in refits])
        # Order statistics at (B + 1) q keep the stated level; the default rule is short with 100 refits.
        ends = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0, method="weibull")
        bounds.append(centre + scale * (ends - centre))
    lower, upper = (Description(*side) for side in zip(*bounds, strict=True))
    return Intervals(lower, upper, len(refits))


def in_original_units(profile: Profile, undo: Callable[[Floats], Floats]) -> Profile:
    """Carry a profile back through rising transforms. `undo` maps a (k, p) array column by column.

    A mean becomes the component's median (after a log, its geometric mean) and a spread becomes half the
    width of its central 68%. Both are the mean and standard deviation still where the transform is linear.
    Correlations stay those of the fitted scale.
    """
    centres = profile.estimate.means

    def carried(part: Description) -> Description:
        spreads = (undo(centres + part.spreads) - undo(centres - part.spreads)) / 2
        return Description(part.weights, undo(part.means), spreads, part.correlations)

    known = profile.intervals
    intervals = known and Intervals(carried(known.lower), carried(known.upper), known.refits)
    return Profile(profile.sizes, carried(profile.estimate), intervals)
