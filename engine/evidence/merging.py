"""Do several components make one cluster? Merging by entropy (Baudry et al. 2010)."""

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
    labels: Ints = _merged_posteriors(posteriors, groups).argmax(axis=1)
    return labels


def merge_by_entropy(posteriors: Floats, k: int) -> Merging:
    n = len(posteriors)
    rows = (
        np.random.default_rng(0).choice(n, MERGING_ROWS, replace=False) if n > MERGING_ROWS else slice(None)
    )
    shares: dict[Group, Floats] = {(index,): posteriors[rows, index] for index in range(k)}
    drops: dict[tuple[Group, Group], float] = {}
    steps = [_step(posteriors, tuple(shares), None)]
    while len(shares) > 1:
        pairs = list(combinations(sorted(shares), 2))
        for a, b in pairs:
            if (a, b) not in drops:
                drops[a, b] = float(np.sum(entr(shares[a]) + entr(shares[b]) - entr(shares[a] + shares[b])))
        a, b = max(pairs, key=drops.__getitem__)
        shares[tuple(sorted(a + b))] = shares.pop(a) + shares.pop(b)
        steps.append(_step(posteriors, tuple(sorted(shares)), (a, b)))
    return Merging(tuple(steps), MERGING_ROWS if n > MERGING_ROWS else None)


def _merged_posteriors(posteriors: Floats, groups: tuple[Group, ...]) -> Floats:
    classes = posteriors.shape[1]
    noise = [(index,) for index in range(sum(map(len, groups)), classes)]
    membership = np.array(
        [[index in group for group in (*groups, *noise)] for index in range(classes)], float
    )
    merged: Floats = posteriors @ membership
    return merged


def _step(posteriors: Floats, groups: tuple[Group, ...], merged: tuple[Group, Group] | None) -> MergeStep:
    shares = _merged_posteriors(posteriors, groups)
    sizes = np.bincount(shares.argmax(axis=1), minlength=len(groups))[: len(groups)]
    entropy = max(float(entr(shares, out=shares).sum()), 0.0)
    return MergeStep(groups, merged, tuple(sizes.tolist()), entropy, relative_entropy(entropy, *shares.shape))
