"""The whole default search on all cores, beside `Mclust()` with its defaults and a scikit-learn grid.

The grid is scikit-learn's 4 families at K = 1 to 9, from one start each. `--large` takes 100,000 rows
instead, and `--wide` wdbc; there mclust is stopped after 100 seconds.
"""

import subprocess
import sys
import warnings

import numpy as np
from common import CLASSICS, best_seconds, planted, print_table, r_table, run_r, with_gaps
from sklearn.mixture import GaussianMixture

from mixscope.engine.mixture.search import search
from mixscope.engine.mixture.warmup import compile_kernels

MCLUST_LIMIT = 100 if "--wide" in sys.argv else 3600
MCLUST = """
seconds <- min(replicate(REPEATS, system.time(fit <<- Mclust(X, verbose = FALSE))[["elapsed"]]))
result <- list(seconds = seconds, bic = -as.vector(t(fit$BIC)))
"""


def grid(X):
    with warnings.catch_warnings(action="ignore"):
        for kind in ("spherical", "diag", "tied", "full"):
            for k in range(1, 10):
                GaussianMixture(k, covariance_type=kind, random_state=0).fit(X).bic(X)


def measure(name, X):
    repeats = 5 if X.size < 5000 else 1
    own, stopped, no_worse = best_seconds(lambda: search(X), 2 + repeats), "", ""
    try:
        mclust = run_r(MCLUST.replace("REPEATS", str(repeats)), X, MCLUST_LIMIT)
    except subprocess.TimeoutExpired:
        mclust, stopped = {"seconds": MCLUST_LIMIT}, "over "
    if len(X) >= 5000:  # on smaller tables some of mclust's fits are unsound; optima.py sorts those out
        pairs = zip(search(X).fits, mclust["bic"], strict=True)
        no_worse = f"{np.mean([fit.bic <= bic + 0.5 for fit, bic in pairs if bic is not None]):.1%}"
    sklearn, seconds = best_seconds(lambda: grid(X), min(repeats, 2)), mclust["seconds"]
    times = (f"{stopped}{seconds:.3g}", f"{stopped}{seconds / own:.1f}", f"{sklearn / own:.1f}")
    return name, f"{len(X):,} x {X.shape[1]}", f"{own:.3g}", *times, no_worse


def tables():
    if "--large" in sys.argv:
        yield "simulated", planted(100_000, 8, 5, seed=301)[0]
        return
    if "--wide" in sys.argv:
        yield "wdbc", r_table("wdbc[, -(1:2)]")
        return
    for name, expression in CLASSICS.items():
        yield name, r_table(expression)
        if "--quick" in sys.argv:
            return
    yield "quakes", r_table("quakes[, 1:4]")
    yield "gvhd", r_table("GvHD.pos")
    for n, p, k in [(150, 2, 3), (500, 2, 3), (5_000, 2, 3), (5_000, 5, 4), (10_000, 8, 5)]:
        yield "simulated", planted(n, p, k, seed=100 + p)[0]


if __name__ == "__main__":
    compile_kernels()
    header = (
        "Data",
        "Rows x columns",
        "Seconds",
        "mclust's seconds",
        "Times mclust",
        "Times the grid",
        "No worse",
    )
    print_table(header, (measure(*table) for table in tables()))
    if len(sys.argv) == 1:
        X = planted(10_000, 8, 5, seed=108)[0]
        gappy = with_gaps(X, 0.1)
        ratio = best_seconds(lambda: search(gappy)) / best_seconds(lambda: search(X))
        print(f"\nWith 10% of the cells of 10,000 x 8 missing, the search takes {ratio:.1f} times as long.")
