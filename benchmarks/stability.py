"""100 bootstrap refits from fresh starts, against R's fpc::clusterboot with mclust on the same candidate.

Mixscope's time also covers the weighted refits for the intervals and each row's stability. R's covers
`clusterboot` alone, not start-up. `--workers 1` compares one core with one core.
"""

import argparse

import numpy as np
from common import best_seconds, planted, print_table, run_r
from sklearn.datasets import load_iris

from mixscope.engine.arrays import Floats
from mixscope.engine.evidence.fitted import Fitted
from mixscope.engine.evidence.stability import ResamplingSettings, Stability, assess_stability
from mixscope.engine.mixture.fitting import fit_candidate
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.runner import ThreadRunner
from mixscope.engine.mixture.settings import SearchSettings

# Like Mixscope, clusterboot is told to use each drawn row once.
CLUSTERBOOT = """
suppressMessages(library(fpc))
seconds <- system.time(boot <- clusterboot(
    X, B = {refits}, bootmethod = "boot", multipleboot = FALSE, clustermethod = noisemclustCBI,
    G = {k}, modelNames = "{family}", verbose = FALSE, count = FALSE, seed = 1))[["elapsed"]]
result <- list(seconds = seconds, jaccard = boot$bootmean)
"""


def compare(name: str, X: Floats, candidate: Candidate, refits: int, workers: int | None) -> list[object]:
    runner = ThreadRunner(workers)

    def resample() -> Stability:
        fitted = Fitted(X, fit_candidate(X, candidate))
        return assess_stability(fitted, SearchSettings(), ResamplingSettings(refits), runner)

    ours = resample().clusters  # also loads the kernels
    seconds = best_seconds(resample)
    theirs = run_r(CLUSTERBOOT.format(refits=refits, **candidate._asdict()), X)
    return [
        name,
        candidate,
        f"{seconds:.2f}",
        f"{theirs['seconds']:.2f}",
        f"{theirs['seconds'] / seconds:.1f}",
        ours.usable,
        f"{ours.jaccard.mean():.2f}, {np.mean(theirs['jaccard']):.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    parser.add_argument("--workers", type=int, help="threads; by default every core")
    options = parser.parse_args()
    cases = [
        ("iris, 150 x 4", load_iris().data, Candidate("VVV", 3)),
        ("simulated, 500 x 4", planted(500, 4, 3)[0], Candidate("VVV", 3)),
        ("simulated, 10,000 x 8", planted(10_000, 8, 5)[0], Candidate("VVV", 5)),
    ]
    header = [
        "Data",
        "Candidate",
        "Mixscope (s)",
        "clusterboot (s)",
        "Times as fast",
        "Usable",
        "Jaccard: ours, R",
    ]
    print_table(header, (compare(*case, 3 if options.quick else 100, options.workers) for case in cases))


if __name__ == "__main__":
    main()
