"""Many fits to subsets of one table."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from .fitting import fit_prepared
from .model import Candidate, Parameters
from .packing import pack_rows
from .problem import is_sampled, prepare
from .results import Fit
from .runner import Stop
from .settings import SearchSettings
from .soundness import shortage
from .starts import Points


class Refitter:
    """A subset is judged as the whole table would be: a component needs only its share of the rows.

    Otherwise a small cluster would fail in most resamples for having lost rows, and look unstable. A small
    table is prepared once, and its subsets keep its scale, rounding, prior and noise.
    """

    def __init__(self, X: Floats, settings: SearchSettings, top_k: int) -> None:
        self.X, self.settings = X, settings
        self._whole = None if is_sampled(len(X), X.shape[1], top_k) else prepare(X, settings, top_k)

    def fit(
        self,
        rows: Ints,
        candidate: Candidate,
        seed: int,
        stop: Stop,
        start: Parameters | None = None,
        row_weights: Floats | None = None,
    ) -> Fit:
        X, settings = self.X[rows], replace(self.settings, seed=seed)
        if len(rows) <= candidate.k and (failed := shortage(candidate, len(X), X.shape[1], settings)):
            return failed
        weights = np.ones(len(rows)) if row_weights is None else np.asarray(row_weights, dtype=np.float64)
        share = min(max(0.5, len(rows) / len(self.X)), 0.99)
        if self._whole is None:
            problem = replace(prepare(X, settings, candidate.k, weights), row_share=share)
        else:
            frame, widths = self._whole.frame, self._whole.noise_log_widths
            problem = replace(
                self._whole,
                settings=settings,
                n=len(rows),
                tiers=(pack_rows(frame.standard_values(X), weights, widths)[0],),
                points=self._whole.points if start else _subset(self._whole.points, self._whole.places[rows]),
                log_jacobian=frame.log_jacobian(X, weights),
                row_share=share,
            )
        return fit_prepared(problem, X, candidate, start, weights, stop)


def _subset(points: Points, places: Ints) -> Points:
    spaces, weights = points.spaces.take(places, axis=2), points.weights[places]
    weights = weights if weights.any() else np.ones(len(places))
    return Points(spaces[2], weights, points.spreads, spaces, points.crowding[places], points.noise)
