"""The whole default search on all cores, beside `Mclust()` with its defaults and a scikit-learn grid.

The grid is scikit-learn's 4 families at K = 1 to 9, from one start each. `--large` adds 100,000 rows and
wdbc; mclust is stopped after 13 minutes.
"""

import subprocess
import sys
import warnings

from common import CLASSICS, best_seconds, planted, print_table, r_table, run_r, with_gaps
from sklearn.mixture import GaussianMixture

from mixscope.engine.mixture.search import search
from mixscope.engine.mixture.warmup import compile_kernels

MCLUST_LIMIT = 13 * 60


def grid(X):
    with warnings.catch_warnings(action="ignore"):
        for kind in ("spherical", "diag", "tied", "full"):
            for k in range(1, 10):
                GaussianMixture(k, covariance_type=kind, random_state=0).fit(X).bic(X)


def measure(name, X):
    repeats = 3 if X.size < 5000 else 1
    own, stopped = best_seconds(lambda: search(X), 2 + repeats), ""
    try:
        code = f"result <- min(replicate({repeats}, system.time(Mclust(X, verbose = FALSE))[['elapsed']]))"
        mclust = run_r(code, X, MCLUST_LIMIT)
    except subprocess.TimeoutExpired:
        mclust, stopped = MCLUST_LIMIT, "over "
    sklearn = best_seconds(lambda: grid(X), repeats)
    shape = f"{len(X):,} x {X.shape[1]}"
    return (
        name,
        shape,
        f"{own:.3f}",
        f"{stopped}{mclust:.3g}",
        f"{stopped}{mclust / own:.1f}",
        f"{sklearn / own:.1f}",
    )


def tables():
    if "--large" in sys.argv:
        yield "simulated", planted(100_000, 8, 5, seed=103)[0]
        yield "wdbc", r_table("wdbc[, -(1:2)]")
        return
    for name, expression in CLASSICS.items():
        yield name, r_table(expression)
        if "--quick" in sys.argv:
            return
    yield "quakes", r_table("quakes[, 1:4]")
    yield "gvhd", r_table("GvHD.pos")
    for n, p, k in [(500, 2, 3), (5_000, 2, 3), (5_000, 5, 4), (10_000, 8, 5)]:
        yield "simulated", planted(n, p, k, seed=100 + p)[0]


if __name__ == "__main__":
    compile_kernels()
    header = ("Data", "Rows x columns", "Seconds", "mclust's seconds", "Times mclust", "Times the grid")
    print_table(header, (measure(*table) for table in tables()))
    if len(sys.argv) == 1:
        X = planted(10_000, 8, 5, seed=108)[0]
        gappy = with_gaps(X, 0.1)
        ratio = best_seconds(lambda: search(gappy)) / best_seconds(lambda: search(X))
        print(f"\nWith 10% of the cells of 10,000 x 8 missing, the search takes {ratio:.1f} times as long.")
