"""Is there a valley between the components, or do they only tile one hill?"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..arrays import Floats
from ..mixture.model import Parameters
from ..mixture.scoring import score_rows


@dataclass(frozen=True, eq=False)
class Separation:
    """Summary: (k, k) figures for each pair of components, 1 on the diagonal."""

    valleys: Floats  # the lowest density between the two, as a share of the lower peak; 1 is no dip at all
    overlaps: Floats  # Bhattacharyya coefficient: 1 for the same Gaussian, 0 for no common ground

    def count_hills(self, components: tuple[int, ...], depth: float) -> int:
        """How many groups remain if those with no valley below `depth` between any of their parts are joined.

        Every pair must agree, so that a faint bridge does not join two distinct peaks.
        """
        hills = {component: [component] for component in components}
        for a, b in sorted(combinations(components, 2), key=lambda pair: -self.valleys[pair]):
            if hills[a] is not hills[b] and self.valleys[np.ix_(hills[a], hills[b])].min() >= depth:
                joined = hills[a] + hills[b]
                hills.update(dict.fromkeys(joined, joined))
        return len({min(hill) for hill in hills.values()})


def measure_separation(parameters: Parameters) -> Separation:
    valleys, overlaps = np.ones((2, parameters.k, parameters.k))
    for a, b in combinations(range(parameters.k), 2):
        # A basis in which a's covariance is the identity and b's is diagonal.
        root = np.linalg.cholesky(parameters.covariances[a])
        other = np.linalg.solve(root, np.linalg.cholesky(parameters.covariances[b]))
        axes, spreads, _ = np.linalg.svd(other)
        variances = spreads**2
        offset = axes.T @ np.linalg.solve(root, parameters.means[b] - parameters.means[a])

        pooled = (1 + variances) / 2
        distance = np.sum(offset**2 / pooled) / 8 + np.sum(np.log(pooled / spreads)) / 2
        overlaps[a, b] = overlaps[b, a] = np.exp(-distance)

        # Every peak and pass of a pair lies on its ridgeline (Ray and Lindsay 2005), which bends.
        odds = np.geomspace(variances.min() / 1e3, variances.max() * 1e3, 400)[:, None]
        path = parameters.means[a] + (offset * odds / (odds + variances)) @ (root @ axes).T
        heights = score_rows(path, parameters).log_density
        lower_peak = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
        valleys[a, b] = valleys[b, a] = np.exp(np.min(heights - lower_peak))
    return Separation(valleys, overlaps)
