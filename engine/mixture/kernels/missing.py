"""Missing cells, integrated out.

With precision P and missing columns M, the cells' conditional covariance is C = (P_MM)^-1 and their
conditional mean is mu_M - C P_MO (x_O - mu_O). The density of the observed cells is the full density at
the row so completed, times (2 pi)^(|M|/2) |C|^(1/2). So completed rows go through the ordinary pass, and
a pattern costs a factorisation the size of its gaps only.
"""

from ...arrays import Ints
from .compiled import inner_loop, keep_out_of_line, kernel
from .lanes import GROUP, STRIP, Lanes, View, group, scalars_of, strips_of
from .layout import Rows, Spec, Work, group_count
from .linalg import cholesky, gram, invert_factor, log2_diagonal
from .maximise import LOG2_TAU


@inner_loop
def condition(precision: View, gaps: Ints, line: int, factor: View, covariance: View) -> None:
    """C for one pattern, and in `factor` a triangular root of it."""
    count = gaps[line, 0]
    for a in range(count):
        for b in range(a + 1):
            factor[a, b] = precision[gaps[line, a + 1], gaps[line, b + 1]]
    cholesky(factor, factor, count)
    invert_factor(factor, count)
    gram(factor, covariance, count)


@inner_loop
def incomplete_rows(rows: Rows, first: int, count: int) -> tuple[int, int]:
    return max(first * STRIP, rows.complete), min((first + count) * STRIP, rows.complete + len(rows.pattern))


@kernel
def fill_batch(rows: Rows, first: int, count: int, spec: Spec, work: Work) -> None:
    """Complete the strips for each component, and leave each row's log2 density factor in the posteriors."""
    keep_out_of_line()
    p, gaps, values = spec.p, rows.gaps, strips_of(rows.values)
    for s in range(count):
        for k in range(spec.k):
            work.posteriors[s, k] = 0.0
            for j in range(p):
                work.filled[s, k, j] = values[first + s, j]
    cells, filled, factors = scalars_of(values), scalars_of(work.filled), scalars_of(work.posteriors)
    begin, end = incomplete_rows(rows, first, count)
    for g in range(group_count(spec)):
        mean, precision, factor, covariance = (
            work.model[g, p],
            work.precision[g],
            work.spare[g],
            work.other[g],
        )
        offsets, pulls, found = factor[p], covariance[p], scalars_of(covariance[p])
        components, line = min(GROUP, spec.k - g * GROUP), -1
        for row in range(begin, end):
            if rows.pattern[row - rows.complete] != line:
                line = rows.pattern[row - rows.complete]
                condition(precision, gaps, line, factor, covariance)
                pulls[p] = log2_diagonal(factor, gaps[line, 0]) + 0.5 * gaps[line, 0] * LOG2_TAU
            s, place, missing = (row >> 5) - first, row & (STRIP - 1), gaps[line, 0]
            for j in range(p):
                offsets[j] = cells[first + s, j, place] - mean[j]
            for a in range(missing):
                offsets[gaps[line, a + 1]] = 0.0
            for a in range(missing):
                pull: Lanes = group(0.0)
                coupling = precision[gaps[line, a + 1]]
                for j in range(p):
                    pull += coupling[j] * offsets[j]
                pulls[a] = pull
            for a in range(missing):
                column = gaps[line, a + 1]
                expected = mean[column]
                for b in range(missing):
                    expected -= covariance[a, b] * pulls[b]
                pulls[p - 1] = expected  # free: at least one column is observed
                for lane in range(components):
                    filled[s, g * GROUP + lane, column, place] = found[p - 1, lane]
            for lane in range(components):
                factors[s, g * GROUP + lane, place] = found[p, lane]


@kernel
def add_conditional_covariances(rows: Rows, first: int, count: int, spec: Spec, work: Work) -> None:
    """Add what the completed cells leave out of the second moments."""
    keep_out_of_line()
    gaps, posteriors, sums = rows.gaps, scalars_of(work.posteriors), scalars_of(work.sums)
    weights = scalars_of(strips_of(rows.weights))
    begin, end = incomplete_rows(rows, first, count)
    while begin < end:
        line, stop = rows.pattern[begin - rows.complete], begin + 1
        while stop < end and rows.pattern[stop - rows.complete] == line:
            stop += 1
        for g in range(group_count(spec)):
            condition(work.precision[g], gaps, line, work.spare[g], work.other[g])
        covariance = scalars_of(work.other)
        for k in range(spec.k):
            mass = 0.0
            for row in range(begin, stop):
                mass += posteriors[(row >> 5) - first, k, row & (STRIP - 1)] * weights[0, row]
            for a in range(gaps[line, 0]):
                for b in range(a + 1):
                    sums[k, gaps[line, a + 1], gaps[line, b + 1], 0] += mass * covariance[k >> 3, a, b, k & 7]
        begin = stop
