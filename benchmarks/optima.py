"""How good the default search's optima are, beside mclust's default start and scikit-learn's.

The yardstick for each candidate is the best plainly sound fit of 31 mclust starts. mclust's results take
some minutes, so they are kept in the temporary folder. The last table counts how often a single Gaussian
cloud is given K = 1.
"""

import hashlib
import json
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from common import CLASSICS, planted, print_table, r_table
from optima_peer import mclust_table
from sklearn.mixture import GaussianMixture

from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.search import search

OTHERS = {
    "trees": "log(trees)",
    "swiss": "swiss[, 1:4]",
    "cats": "MASS::cats[, 2:3]",
    "Pima": "MASS::Pima.te[, 2:6]",
    "Boston": "MASS::Boston[, c('rm', 'lstat', 'dis', 'nox')]",
}
SCIKIT_LEARN = {"VII": "spherical", "VVI": "diag", "EEE": "tied", "VVV": "full", "E": "tied", "V": "full"}


def remembered_table(X, starts):
    path = (
        Path(tempfile.gettempdir()) / f"mixscope-optima-{hashlib.sha256(X.tobytes()).hexdigest()[:16]}.json"
    )
    if not path.exists():
        path.write_text(json.dumps(mclust_table(X, starts)))
    return json.loads(path.read_text())


def scikit_learn_bic(X, row):
    with warnings.catch_warnings(action="ignore"):
        return (
            GaussianMixture(row["k"], covariance_type=SCIKIT_LEARN[row["family"]], random_state=0)
            .fit(X)
            .bic(X)
        )


def outcomes(X):
    """For each measure, whether each candidate meets it."""
    rows, comparison = remembered_table(X, 30), search(X)
    for row in rows:
        fit = comparison[Candidate(row["family"], row["k"])]
        row["ours"] = fit.bic if fit.ok else np.inf
    known = [row for row in rows if np.isfinite(row["best"])]
    return (
        [row["ours"] <= row["best"] + 2 for row in known],
        [row["sound"] and row["default"] <= row["best"] + 2 for row in known],
        [scikit_learn_bic(X, row) <= row["best"] + 2 for row in known if row["family"] in SCIKIT_LEARN],
        [row["ours"] <= row["default"] + 0.5 for row in rows if row["sound"]],
    )


def tables():
    for name, expression in (CLASSICS | OTHERS).items():
        yield name, r_table(expression)
        if "--quick" in sys.argv:
            return
    for n, p, k in [(400, 4, 3), (1_000, 2, 6), (5_000, 2, 4)]:
        yield "simulated", planted(n, p, k, seed=200 + k, separation=2.0)[0]


def optima_rows():
    pooled = [[], [], [], []]
    for name, X in tables():
        measures = outcomes(X)
        for total, measure in zip(pooled, measures, strict=True):
            total += measure
        yield name, f"{len(X):,} x {X.shape[1]}", *(f"{np.mean(measure):.1%}" for measure in measures)
    yield "all", "", *(f"{np.mean(measure):.1%}" for measure in pooled)


def one_group_share(n, p, draws):
    """Half the clouds are round and half have a random covariance."""
    rng = np.random.default_rng([1, n, p])
    shapes = (rng.standard_normal((p, p)) if draw % 2 else np.eye(p) for draw in range(draws))
    return np.mean([search(rng.standard_normal((n, p)) @ shape).best().candidate.k == 1 for shape in shapes])


if __name__ == "__main__":
    header = (
        "Data",
        "Rows x columns",
        "Within 2 BIC of the best",
        "mclust",
        "scikit-learn",
        "No worse than mclust",
    )
    print_table(header, optima_rows())
    print()
    draws = 4 if "--quick" in sys.argv else 400
    shares = ((n, *(f"{one_group_share(n, p, draws):.1%}" for p in range(1, 6))) for n in (70, 200))
    print_table(("Rows", "1 column", "2", "3", "4", "5"), shares)
