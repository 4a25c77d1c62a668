"""Data from a known mixture, and the experiment of searching it again and again."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
from numpy.random import Generator

from .arrays import Floats, Ints
from .errors import InputError
from .mixture.families import family_named
from .mixture.model import Candidate, Parameters
from .mixture.runner import Runner
from .mixture.search import search
from .mixture.settings import SearchSettings
from .tables.examples import TRUE_GROUP, simulated_selection, simulated_table
from .tables.selection import Selection
from .tables.shapes import random_rotation, skewed, with_outliers
from .tables.table import Table

LIMITS = MappingProxyType(
    {
        "k": (1, 6),
        "rows": (50, 2000),
        "columns": (1, 8),
        "separation": (0, 10),
        "imbalance": (1, 20),
        "skew": (0, 1),
        "outliers": (0, 0.2),
        "seed": (0, 9999),
    }
)
MAX_REPEATS = 200
EXTRA_K = 3  # how far above the true K the experiment searches
LAYOUTS_TRIED = 40


@dataclass(frozen=True)
class Design:
    """What to simulate. The seed fixes the true mixture and every sample from it."""

    k: int = 3
    rows: int = 300
    columns: int = 2
    separation: float = 4.0  # Mahalanobis distance of the closest two means, under their mean covariance
    family: str = "VVV"  # with one column only its first letter counts
    imbalance: float = 1.0  # the largest weight over the smallest
    skew: float = 0.0  # log-normal shape of each group; means and covariances stay as they are
    outliers: float = 0.0  # share of the rows that is uniform noise
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"The simulator's {name} must be between {low} and {high}.")
        object.__setattr__(self, "family", family_named(self.family).code)

    @property
    def candidate(self) -> Candidate:
        """The candidate that the data come from, skew and outliers aside."""
        letters = family_named(self.family).letters
        return Candidate(letters[0] if self.columns == 1 else letters, self.k)

    @property
    def search_settings(self) -> SearchSettings:
        return SearchSettings(k_values=tuple(range(1, self.k + EXTRA_K + 1)))


@dataclass(frozen=True, eq=False)
class Simulation:
    X: Floats  # (rows, columns)
    groups: Ints  # counted from 0; `shapes.OUTLIER` for noise
    truth: Parameters


@dataclass(frozen=True)
class Outcome:
    """What one fresh sample led the search to choose."""

    by_bic: Candidate
    by_icl: Candidate


def true_mixture(design: Design) -> Parameters:
    rng = np.random.default_rng(design.seed)
    weights = np.geomspace(design.imbalance, 1, design.k)
    covariances = _covariances(family_named(design.family).letters, design.k, design.columns, rng)
    means = _means_one_apart(covariances, rng) * design.separation
    return Parameters(weights / weights.sum(), means, covariances)


def simulate(design: Design, repeat: int = 0) -> Simulation:
    """One sample. Each `repeat` draws new rows from the same true mixture."""
    truth = true_mixture(design)
    rng = np.random.default_rng([design.seed, repeat + 1])
    groups = rng.choice(design.k, design.rows, p=truth.weights)
    standard = skewed(rng.standard_normal((design.rows, design.columns)), design.skew)
    factors = np.linalg.cholesky(truth.covariances)
    X = truth.means[groups] + np.einsum("nij,nj->ni", factors[groups], standard)
    return Simulation(*with_outliers((X, groups), round(design.outliers * design.rows), rng), truth)


def simulated_input(design: Design) -> tuple[Table, Selection]:
    """The first sample, for an ordinary analysis. The table's name, note and labels tell the truth."""
    simulation = simulate(design)
    settings = (
        f"separation {design.separation:g}, imbalance {design.imbalance:g}, skew {design.skew:g}, "
        f"{design.outliers:.0%} outliers, seed {design.seed}"
    )
    note = f"Simulated from {design.candidate}, with {settings}. The column {TRUE_GROUP} holds the truth."
    name = f"Simulated (truth: {design.candidate})"
    return simulated_table((simulation.X, simulation.groups), name, [note]), simulated_selection(
        design.columns
    )


def run_repeat(runner: Runner, design: Design, repeat: int) -> Outcome:
    """Draw a fresh sample and give it the ordinary search over all families."""
    if not 0 <= repeat < MAX_REPEATS:
        raise InputError(f"The experiment stops at the limit of {MAX_REPEATS} repeats.")
    comparison = search(simulate(design, repeat).X, design.search_settings, runner)
    return Outcome(comparison.best("bic").candidate, comparison.best("icl").candidate)


def _covariances(letters: str, k: int, p: int, rng: Generator) -> Floats:
    """Volume x rotation x shape x rotation'. What the family lets vary, varies plainly."""
    volume, shape, orientation = list(letters)
    volumes = rng.permutation(np.geomspace(0.5, 2, k)) if volume == "V" else np.ones(k)
    ratios = {"I": np.ones(k), "E": np.full(k, 5.0), "V": rng.permutation(np.geomspace(10, 1.5, k))}[shape]
    shapes = ratios[:, None] ** (np.linspace(0.5, -0.5, p) if p > 1 else np.zeros(1))
    rotations = _rotations(orientation, k, p, rng)
    covariances: Floats = np.einsum("k,kij,kj,klj->kil", volumes, rotations, shapes, rotations)
    return covariances


def _rotations(orientation: str, k: int, p: int, rng: Generator) -> Floats:
    """Each turns the longest axis into the shortest by its own angle, so that none agree by chance."""
    rotations = np.tile(np.eye(p), (k, 1, 1))
    if orientation == "I" or p == 1:
        return rotations
    # Two components a right angle apart would share their axes.
    angles = rng.uniform(0.5, 1.0) + (orientation == "V") * np.pi * np.arange(k) / max(k, 3)
    rotations[:, 0, 0] = rotations[:, -1, -1] = np.cos(angles)
    rotations[:, -1, 0] = np.sin(angles)
    rotations[:, 0, -1] = -np.sin(angles)
    return rotations if p == 2 else random_rotation(p, rng) @ rotations


def _means_one_apart(covariances: Floats, rng: Generator) -> Floats:
    """The most even of some random layouts, scaled until the closest pair is at distance 1."""
    k, p, _ = covariances.shape
    if k == 1:
        return np.zeros((1, p))
    layouts = rng.standard_normal((LAYOUTS_TRIED, k, p))
    first, second = np.triu_indices(k, 1)
    gaps = layouts[:, first] - layouts[:, second]
    precisions = np.linalg.inv((covariances[first] + covariances[second]) / 2)
    distances = np.sqrt(np.einsum("lci,cij,lcj->lc", gaps, precisions, gaps))
    best = np.argmax(distances.min(axis=1) / distances.max(axis=1))
    means: Floats = (layouts[best] - layouts[best].mean(axis=0)) / distances[best].min()
    return means
