"""Whether a run has found clusters or has collapsed onto an accident of the data."""

import math

from .compiled import inner_loop, kernel
from .covariances import pooled
from .lanes import View, add_products, all_above, group, lane_sum, scalars_of, strips_of, where_above
from .layout import (
    BATCH,
    BELOW_ROUNDING,
    SINGULAR,
    SOUND,
    TIED_VALUES,
    TOO_FEW_ROWS,
    Limits,
    Rows,
    Spec,
    Work,
    group_count,
)
from .linalg import cholesky
from .scores import posteriors_of

# Variances as shares of the variance pooled over the components.
THIN = 0.02
NARROW = 0.1
# A narrow component that has this share of its weight on one value sits on that value.
TIED_SHARE = 0.4


@inner_loop
def has_rows(moments: View, least: float, spec: Spec) -> bool:
    for g in range(group_count(spec)):
        if not all_above(
            where_above(moments[g, spec.p, spec.p], 0.0, moments[g, 0, spec.p], math.inf), least
        ):
            return False
    return True


@kernel
def why_collapsed(moments: View, limits: Limits, spec: Spec, work: Work) -> int:
    """The cause of a covariance that is too narrow."""
    if not has_rows(moments, spec.fewest_rows, spec):
        return TOO_FEW_ROWS
    cells, status = scalars_of(moments), SINGULAR
    for k in range(spec.k):
        for j in range(spec.p):
            if cells[k >> 3, j, j, k & 7] <= limits.floors[1, j] and limits.ties[j, 0, 1] > 1:
                work.tied[j] = 1
                status = TIED_VALUES
    return status


@inner_loop
def weight_on_value(rows: Rows, k: int, j: int, value: float, margin: float, spec: Spec, work: Work) -> float:
    """The share of component k's weight that lies on rows whose column j has this value."""
    values, weights, strips = strips_of(rows.values), strips_of(rows.weights), len(rows.values)
    on_value, total = group(0.0), group(0.0)
    for first in range(0, strips, BATCH):
        count = min(BATCH, strips - first)
        posteriors_of(rows, first, count, spec, work)
        for s in range(count):
            mass, offset = work.posteriors[s, k] * weights[first + s], values[first + s, j] - value
            on_value = add_products(on_value, mass, where_above(offset * offset, margin, 0.0, 1.0))
            total = add_products(total, mass, 1.0)
    return lane_sum(on_value) / lane_sum(total)  # type: ignore[no-any-return]


@kernel
def sits_on_ties(rows: Rows, moments: View, limits: Limits, spec: Spec, work: Work) -> bool:
    p, model, counts = spec.p, scalars_of(work.model), scalars_of(moments)
    for j in range(p):
        if limits.ties[j, 0, 1] < 2:
            continue
        typical = pooled(work.model, j, j, work.model, spec)
        for k in range(spec.k):
            variance, mean = model[k >> 3, j, j, k & 7], model[k >> 3, p, j, k & 7]
            if variance > NARROW * typical:
                continue
            for tie in range(limits.ties.shape[1]):
                value, count = limits.ties[j, tie, 0], limits.ties[j, tie, 1]
                if count < max(2.0, TIED_SHARE * counts[k >> 3, 0, p, k & 7]):
                    break
                # By Cantelli's inequality a value farther out cannot hold that share.
                if (value - mean) ** 2 > variance * (1 - TIED_SHARE) / TIED_SHARE:
                    continue
                if weight_on_value(rows, k, j, value, limits.floors[0, j], spec, work) > TIED_SHARE:
                    work.tied[j] = 1
                    return True
    return False


@kernel
def judge(rows: Rows, moments: View, limits: Limits, spec: Spec, work: Work) -> int:
    """SOUND, or what is wrong with `work.model`, which was estimated from `moments`."""
    p, slack = spec.p, work.spare[0]
    if not has_rows(moments, spec.fewest_rows, spec):
        return TOO_FEW_ROWS
    for g in range(group_count(spec)):
        model = work.model[g]
        live = where_above(model[p, p], 0.0, 1.0, 0.0)
        for i in range(p):
            for j in range(i):
                slack[i, j] = model[i, j]
            slack[i, i] = model[i, i] - live * limits.floors[0, i]
            if not all_above(model[i, i], live * limits.floors[1, i]):
                work.tied[i] = 1
                return BELOW_ROUNDING
        if not cholesky(slack, slack, p):
            return BELOW_ROUNDING
        # Among many rows a few always lie close to some plane, and a component can cling to them.
        thinnest = where_above(spec.ample_rows, moments[g, 0, p], THIN * live, 0.0)
        if lane_sum(thinnest) > 0:
            for i in range(p):
                for j in range(i + 1):
                    slack[i, j] = model[i, j] - thinnest * pooled(work.model, i, j, work.model, spec)
            if not cholesky(slack, slack, p):
                return TOO_FEW_ROWS
    return TIED_VALUES if spec.k > 1 and sits_on_ties(rows, moments, limits, spec, work) else SOUND
