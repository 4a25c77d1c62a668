"""Check the diagnostics by simulation: false alarms, planted faults, verdicts, the test's size and coverage.

Every table goes through the default search, so the figures include the effect of choosing the model.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from common import planted, print_table

from mixscope.engine import analysis as steps
from mixscope.engine.arrays import Floats
from mixscope.engine.evidence.fitted import Fitted
from mixscope.engine.evidence.likelihood_ratio import likelihood_ratio_test
from mixscope.engine.evidence.stability import ResamplingSettings, assess_stability
from mixscope.engine.mixture.fitting import fit_candidate
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.settings import SearchSettings
from mixscope.engine.tables import Selection, table_from_frame

Rng = np.random.Generator
Maker = Callable[[Rng], Floats]
Rows = Iterator[list[object]]
LEVELS = ("clear", "tentative", "fragile", "one-group")


def round_groups(sizes: tuple[int, ...], p: int, gap: float, rng: Rng) -> Floats:
    X = rng.standard_normal((sum(sizes), p))
    X[:, 0] += gap * np.repeat(np.arange(len(sizes)), sizes)
    return X


def tilted_groups(n: int, p: int, k: int, gap: float, rng: Rng) -> Floats:
    X, labels = planted(n, p, k, int(rng.integers(2**31)), separation=0)
    X[:, 0] += gap * labels
    return X


def with_gaps(rng: Rng) -> Floats:
    X = tilted_groups(400, 4, 3, 9, rng)
    X[:, 1:][rng.random((400, 3)) < 0.15] = np.nan
    return X


def with_noise(rng: Rng) -> Floats:
    return np.vstack([round_groups((200, 150), 2, 8, rng), rng.uniform(-15, 23, (35, 2))])


def heavy_tails(rng: Rng) -> Floats:
    X = rng.standard_normal((600, 3))
    X[:300] /= np.sqrt(rng.chisquare(4, (300, 1)) / 4)
    X[300:, 0] += 20
    return X


def flat_box(rng: Rng) -> Floats:
    return np.vstack([rng.uniform(-2, 2, (400, 3)), rng.standard_normal((200, 3)) + 12])


def one_far_row(rng: Rng) -> Floats:
    return np.vstack([round_groups((150, 100), 2, 8, rng), [[0, 15]]])


def gradient(rng: Rng) -> Floats:
    return rng.uniform(0, 12, (500, 1)) + rng.standard_normal((500, 3))


def skewed_cloud(rng: Rng) -> Floats:
    return np.exp(0.6 * rng.standard_normal((500, 3)))


FROM_THE_MODEL: dict[str, tuple[Maker, SearchSettings]] = {
    "1 group, 100 x 3": (partial(round_groups, (100,), 3, 0), SearchSettings()),
    "2 groups, 200 x 1": (partial(round_groups, (120, 80), 1, 5), SearchSettings()),
    "2 overlapping groups, 500 x 2": (partial(round_groups, (300, 200), 2, 3), SearchSettings()),
    "3 groups, 150 x 4": (partial(tilted_groups, 150, 4, 3, 9), SearchSettings()),
    "4 groups, 2,000 x 8": (partial(tilted_groups, 2000, 8, 4, 6), SearchSettings()),
    "3 groups, 400 x 4, missing cells": (with_gaps, SearchSettings()),
    "3 groups, 150 x 4, prior": (partial(tilted_groups, 150, 4, 3, 9), SearchSettings(prior=True)),
    "2 groups and noise, 385 x 2": (with_noise, SearchSettings(noise=True)),
}
# A fault is fitted at the K named, since a free search would spend extra components on some of them.
FAULTS: dict[str, tuple[Maker, Candidate, str]] = {
    "Heavy tails (t, 4 d.f.), 300 rows": (heavy_tails, Candidate("VVV", 2), "poor-fit"),
    "A uniform box, 400 rows": (flat_box, Candidate("VVV", 2), "poor-fit"),
    "A group of 6 rows": (partial(round_groups, (200, 100, 6), 2, 8), Candidate("EEE", 3), "tiny"),
    "One far row inside a component": (one_far_row, Candidate("VVV", 2), "outlier-driven"),
    "One far row with its own component": (one_far_row, Candidate("EEE", 3), "outlier-driven"),
    "35 scattered rows": (with_noise, Candidate("VVV", 3), "outlier-driven"),
    "One group fitted as two": (partial(round_groups, (1000,), 2, 0), Candidate("EII", 2), "near-duplicate"),
}
SHAPES: dict[str, Maker] = {
    "2 separated groups, 300 x 2": partial(round_groups, (180, 120), 2, 7),
    "3 separated groups, 450 x 4": partial(tilted_groups, 450, 4, 3, 9),
    "One Gaussian cloud, 300 x 3": partial(round_groups, (300,), 3, 0),
    "A gradient, 500 x 3": gradient,
    "One skewed cloud, 500 x 3": skewed_cloud,
}
NULLS: dict[str, tuple[Maker, Candidate]] = {
    "V, 1 against 2, 100 x 1": (partial(round_groups, (100,), 1, 0), Candidate("V", 1)),
    "EEE, 2 against 3, 150 x 2": (partial(round_groups, (90, 60), 2, 5), Candidate("EEE", 2)),
    "VVV, 2 against 3, 200 x 3": (partial(tilted_groups, 200, 3, 2, 7), Candidate("VVV", 2)),
}


def tables(make: Maker, count: int) -> Iterator[Floats]:
    return (make(np.random.default_rng([2027, number])) for number in range(count))


def searched(X: Floats, settings: SearchSettings) -> steps.Analysis:
    frame = pd.DataFrame(X).add_prefix("x")
    table = table_from_frame(frame, "simulated")
    return steps.run_search(steps.new_analysis(table, Selection(tuple(frame.columns)), settings))


def share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({np.mean(hits):.1%})"


def false_alarms(count: int) -> Rows:
    for name, (make, settings) in FROM_THE_MODEL.items():
        views = (searched(X, settings).view() for X in tables(make, count))
        found = [{flag.kind for check in view.checks for flag in check.flags} for view in views]
        kinds = Counter(kind for flags in found for kind in flags)
        yield [name, share([bool(flags) for flags in found]), ", ".join(f"{k} {n}" for k, n in kinds.items())]


def planted_faults(count: int) -> Rows:
    for name, (make, candidate, kind) in FAULTS.items():
        checks = (Fitted(X, fit_candidate(X, candidate)).checks for X in tables(make, count))
        found = [{flag.kind for check in each for flag in check.flags} for each in checks]
        yield [name, kind, share([kind in flags for flags in found]), share([bool(flags) for flags in found])]


def verdicts(count: int) -> Rows:
    for name, make in SHAPES.items():
        levels: Counter[str] = Counter()
        for X in tables(make, count):
            analysis = searched(X, SearchSettings())
            # The contest between values of K has no bearing on the level, so it is skipped.
            stability = assess_stability(analysis.fitted(), analysis.settings, ResamplingSettings())
            levels[analysis.changed(stabilities={analysis.selected: stability}).view().verdict.level] += 1
        yield [name, *(levels[level] for level in LEVELS)]


def sizes_of_the_test(count: int) -> Rows:
    for name, (make, candidate) in NULLS.items():
        tests = [
            likelihood_ratio_test(Fitted(X, fit_candidate(X, candidate)), SearchSettings(seed=number), 19)
            for number, X in enumerate(tables(make, count))
        ]
        tests = [test for test in tests if test.usable]
        rejected = share([test.p_value <= 0.05 for test in tests])
        yield [name, rejected, f"{np.mean([t.p_value for t in tests]):.3f}", sum(t.failed for t in tests)]


def coverage(count: int) -> Rows:
    for method in ("bootstrap", "subsample"):
        covered: dict[str, list[bool]] = {"means": [], "spreads": []}
        for X in tables(partial(round_groups, (200, 100), 2, 5), count):
            fitted = Fitted(X, fit_candidate(X, Candidate("VVV", 2)))
            found = assess_stability(fitted, SearchSettings(), ResamplingSettings(100, method)).intervals
            for part, truth in (("means", np.array([[0, 0], [5, 0]])), ("spreads", 1)):
                inside = (getattr(found.lower, part) <= truth) & (truth <= getattr(found.upper, part))
                covered[part] += inside.ravel().tolist()
        yield [method, *map(share, covered.values())]


PARTS: dict[str, tuple[tuple[str, ...], Callable[[int], Rows], int]] = {
    "flags": (("Data from the model", "Analyses with any flag", "Kinds"), false_alarms, 100),
    "faults": (("Planted fault", "Its flag", "Raised", "Any flag raised"), planted_faults, 200),
    "verdicts": (("Data", *LEVELS), verdicts, 40),
    "size": (
        ("Null model", "p ≤ 0.05 (19 draws)", "Mean p (0.525 expected)", "Failed draws"),
        sizes_of_the_test,
        400,
    ),
    "coverage": (("95% intervals, 300 x 2", "Means covered", "Spreads covered"), coverage, 100),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--tables", type=int, help="simulated tables for each line")
    options = parser.parse_args()
    for part in options.only or PARTS:
        header, measure, count = PARTS[part]
        print_table(header, measure(options.tables or (2 if options.quick else count)))
        print()


if __name__ == "__main__":
    main()
