"""Do several components make one cluster? Merging by entropy (Baudry et al. 2010)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import entr

from ..arrays import Floats, Ints
from ..mixture.criteria import relative_entropy

MERGING_ROWS = 50_000

Group = tuple[int, ...]


@dataclass(frozen=True)
class MergeStep:
    """Summary: the components gathered into one cluster fewer than at the step before."""

    groups: tuple[Group, ...]  # each cluster's components; the noise is never merged and is not listed
    merged: tuple[Group, Group] | None  # the two that were just joined; None at the first step
    sizes: tuple[int, ...]  # rows assigned to each group
    entropy: float  # total over the rows: a steep drop means that the two were hard to tell apart
    relative_entropy: float


@dataclass(frozen=True)
class Merging:
    """Summary: from K clusters down to one. The fit and its BIC are the same at every step."""

    steps: tuple[MergeStep, ...]
    sample_rows: int | None  # pairs were chosen on a sample of this size; the figures use all the rows

    def with_clusters(self, count: int) -> MergeStep:
        return self.steps[len(self.steps) - count]

    @property
    def elbow(self) -> int | None:
        """The number of clusters at which the entropy bends most, if it clearly does. A hint, not a test."""
        drops = -np.diff([step.entropy for step in self.steps])
        # Merges that each gain under 1% of the entropy of a coin toss for every row gain nothing.
        worthwhile = drops > 0.01 * np.log(2) * sum(self.steps[0].sizes)
        bends = np.where(worthwhile[:-1] & (drops[:-1] > 3 * drops[1:]), drops[:-1] - drops[1:], 0)
        return len(self.steps) - 1 - int(bends.argmax()) if bends.any() else None


def merged_labels(posteriors: Floats, groups: tuple[Group, ...]) -> Ints:
    """Row-level: each row's most probable group, with the noise (if any) after the last."""
    noise = [(index,) for index in range(sum(map(len, groups)), posteriors.shape[1])]
    labels: Ints = np.argmax([posteriors[:, group].sum(axis=1) for group in (*groups, *noise)], axis=0)
    return labels


def merge_by_entropy(posteriors: Floats, k: int) -> Merging:
    n, classes = posteriors.shape
    sample = (
        np.random.default_rng(0).choice(n, MERGING_ROWS, replace=False) if n > MERGING_ROWS else slice(None)
    )
    # A group goes by its first component, in `labels` and in `entropies`.
    labels, largest = posteriors.argmax(axis=1), posteriors.max(axis=1)
    entropies = np.array([entr(column).sum() for column in posteriors.T])
    groups: list[Group] = [(index,) for index in range(k)]

    def step(merged: tuple[Group, Group] | None) -> MergeStep:
        sizes, total = np.bincount(labels, minlength=k), max(float(entropies.sum()), 0.0)
        relative = relative_entropy(total, n, len(groups) + classes - k)
        return MergeStep(tuple(groups), merged, tuple(int(sizes[g[0]]) for g in groups), total, relative)

    steps = [step(None)]
    for a, b in _merging_order(posteriors[sample, :k]):
        joined = tuple(sorted(a + b))
        groups = sorted({*groups, joined} - {a, b})
        shares = posteriors @ np.isin(np.arange(classes), joined).astype(np.float64)
        labels[(shares > largest) | (labels == b[0])] = a[0]
        np.maximum(largest, shares, out=largest)
        entropies[[a[0], b[0]]] = entr(shares).sum(), 0
        steps.append(step((a, b)))
    return Merging(tuple(steps), MERGING_ROWS if n > MERGING_ROWS else None)


def _merging_order(posteriors: Floats) -> Iterator[tuple[Group, Group]]:
    """At each step, the two groups whose union lowers the entropy most."""
    shares: dict[Group, Floats] = {(index,): column for index, column in enumerate(posteriors.T.copy())}
    drops: dict[tuple[Group, Group], float] = {}
    while len(shares) > 1:
        pairs = list(combinations(sorted(shares), 2))
        for a, b in pairs:
            if (a, b) not in drops:
                drops[a, b] = float(np.sum(entr(shares[a]) + entr(shares[b]) - entr(shares[a] + shares[b])))
        a, b = max(pairs, key=drops.__getitem__)
        shares[tuple(sorted(a + b))] = shares.pop(a) + shares.pop(b)
        yield a, b
