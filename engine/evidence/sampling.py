"""Which rows stand for a large table in a plot?"""

import numpy as np

from ..arrays import Ints

# This share of a sample is split evenly between the clusters, so that a small one stays visible.
EVEN_SHARE = 0.2


def stratified_sample(labels: Ints, limit: int, seed: int = 0) -> Ints:
    """At most `limit` rows in rising order: all of them if they fit, else some of every cluster."""
    if len(labels) <= limit:
        return np.arange(len(labels))
    sizes = np.bincount(labels)
    assured = np.minimum(sizes, max(1, int(EVEN_SHARE * limit / np.count_nonzero(sizes))))
    spare = sizes - assured
    shared_out = np.cumsum(spare) * max(limit - assured.sum(), 0) // spare.sum()
    quotas = assured + np.diff(shared_out, prepend=0)
    rng = np.random.default_rng(seed)
    picks = [
        rng.choice(np.flatnonzero(labels == label), quota, replace=False)
        for label, quota in enumerate(quotas)
    ]
    return np.sort(np.concatenate(picks))


def largest(values: np.ndarray, count: int) -> Ints:
    """Where the `count` largest values are, largest first, without sorting the rest."""
    top = np.arange(len(values)) if len(values) <= count else np.argpartition(-values, count)[:count]
    return top[np.lexsort((top, -values[top]))]
