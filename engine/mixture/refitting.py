"""Many fits to subsets of one table."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from .fitting import fit_prepared
from .model import Candidate, Parameters
from .packing import pack_rows
from .problem import Problem, is_sampled, prepare
from .results import Fit
from .runner import Stop
from .settings import SearchSettings
from .soundness import shortage


class Refitter:
    """A subset is judged as the whole table would be: a component needs only its share of the rows.

    Otherwise a small cluster would fail in most resamples for having lost rows, and look unstable. A small
    table is prepared once, and its subsets keep its scale, rounding, prior and noise.
    """

    def __init__(self, X: Floats, settings: SearchSettings, top_k: int) -> None:
        self.X, self.settings = X, settings
        self._whole = None if is_sampled(*X.shape, top_k) else prepare(X, settings, top_k)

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
        if len(rows) <= candidate.k and (failed := shortage(candidate, *X.shape, settings)):
            return failed
        weights = np.ones(len(rows)) if row_weights is None else np.asarray(row_weights, dtype=np.float64)
        if self._whole is None:
            problem = prepare(X, settings, candidate.k, weights)
        else:
            problem = _subset(replace(self._whole, settings=settings), X, rows, weights)
        problem = replace(problem, row_share=max(0.5, len(rows) / len(self.X)))
        return fit_prepared(problem, X, candidate, start, weights, stop)


def _subset(whole: Problem, X: Floats, rows: Ints, weights: Floats) -> Problem:
    frame, points, places = whole.frame, whole.points, whole.places[rows]
    spaces = points.spaces.take(places, axis=2)
    point_weights = weights * (points.weights[places] > 0)
    return replace(
        whole,
        n=len(rows),
        tiers=(pack_rows(frame.standard_values(X), weights, whole.noise_log_widths)[0],),
        points=replace(
            points,
            values=spaces[2],
            spaces=spaces,
            weights=point_weights if point_weights.any() else weights,
            crowding=points.crowding[places],
        ),
        log_jacobian=frame.log_jacobian(X, weights),
    )
