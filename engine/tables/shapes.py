"""Simulated data that each make one point, for the examples and the lessons.

Each function returns the rows and the group that each row was drawn from, counted from 0.
"""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints

Sample = tuple[Floats, Ints]
OUTLIER = -1  # the group of a row that belongs to none


def random_rotation(p: int, rng: Generator) -> Floats:
    q, r = np.linalg.qr(rng.standard_normal((p, p)))
    rotation: Floats = q * np.sign(np.diag(r))
    return rotation


def skewed(normal: Floats, skew: float) -> Floats:
    """Bend standard normal values into log-normal ones of mean 0 and variance 1; skew 0 leaves them."""
    if skew < 1e-8:
        return normal
    bent: Floats = np.expm1(skew * normal - skew**2 / 2) / np.sqrt(np.expm1(skew**2))
    return bent


def with_outliers(sample: Sample, count: int, rng: Generator) -> Sample:
    """Replace the last rows by uniform ones, in a box twice as wide as the data."""
    X, groups = sample[0].copy(), sample[1].copy()
    if count:
        low, high = X.min(axis=0), X.max(axis=0)
        X[-count:] = low + (high - low) * rng.uniform(-0.5, 1.5, (count, X.shape[1]))
        groups[-count:] = OUTLIER
    return X, groups


def round_groups(n: int, k: int, gap: float, rng: Generator) -> Sample:
    """Two to four groups of spread 1 in a plane, at the corners of a regular figure with sides `gap`."""
    groups = np.arange(n) % k
    angles = 2 * np.pi * np.arange(k) / k
    centres = np.column_stack([np.cos(angles), np.sin(angles)]) * gap / (2 * np.sin(np.pi / k))
    return centres[groups] + rng.standard_normal((n, 2)), groups


def hidden_groups(n: int, loudness: float, rng: Generator) -> Sample:
    """Three groups in one plane of five dimensions; the other three vary by `loudness` and hold nothing."""
    plane, groups = round_groups(n, 3, 6.0, rng)
    return _rotated(plane, rng.standard_normal((n, 3)) * loudness * [1.0, 0.9, 0.8], rng), groups


def nested_groups(n: int, loudness: float, rng: Generator) -> Sample:
    """Two groups with one mean in five dimensions: in one plane, the second is six times as wide."""
    groups = np.arange(n) % 2
    plane = rng.standard_normal((n, 2)) * np.array([0.6, 3.6])[groups, None]
    return _rotated(plane, rng.standard_normal((n, 3)) * loudness * [1.0, 0.9, 0.8], rng), groups


def _rotated(signal: Floats, rest: Floats, rng: Generator) -> Floats:
    """Mix the columns, so that no single one gives the groups away."""
    X = np.hstack([signal, rest])
    return X @ random_rotation(X.shape[1], rng)


def skewed_cloud(n: int, skew: float, rng: Generator) -> Sample:
    """One population of two correlated log-normal measurements, like incomes or concentrations."""
    logs = rng.standard_normal((n, 2)) @ np.array([[1.0, 0.5], [0.0, 0.75**0.5]])
    return np.exp(skew * logs), np.zeros(n, dtype=np.int64)


def gradient(n: int, length: float, rng: Generator) -> Sample:
    """One population spread evenly along a line, with scatter of spread 1 about it."""
    along = rng.uniform(-0.5, 0.5, (n, 1)) * length
    return along * [0.8, 0.6] + rng.standard_normal((n, 2)), np.zeros(n, dtype=np.int64)


def rare_group(n: int, rng: Generator) -> Sample:
    """Three large groups in four columns, and a tight one with 1% of the rows."""
    groups = rng.choice(4, n, p=[0.5, 0.3, 0.19, 0.01])
    centres = np.array([[0, 0, 0, 0], [7, 1, 3, 0], [2, 7, 0, 4], [8, 7, 6, 6]])
    X = rng.standard_normal((n, 4))
    for group, size in enumerate([1.2, 1.0, 0.9, 0.5]):
        spread = size * np.array([1.4, 1.0, 0.8, 0.6])
        X[groups == group] = (X[groups == group] * spread) @ random_rotation(4, rng) + centres[group]
    return X, groups
