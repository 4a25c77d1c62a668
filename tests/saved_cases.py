"""Small analyses for the tests of the store, the jobs and the server."""

import dataclasses
import time
from collections.abc import Mapping
from functools import cache

import numpy as np
import pyarrow as pa

from mixscope.engine.analysis import (
    choose,
    name_clusters,
    new_analysis,
    run_k_test,
    run_search,
    run_stability,
)
from mixscope.engine.evidence.stability import ResamplingSettings
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.settings import SearchSettings
from mixscope.engine.tables import table_from_text

SEARCH = SearchSettings(k_values=(1, 2, 3), families=("EII", "VVV"))
RESAMPLING = ResamplingSettings(refits=20)
# The first fit on a machine compiles the kernels.
PATIENCE_SECONDS = 600


def csv_text(n=80, seed=0, groups=2):
    """Round groups far apart, with an id and a label for each row."""
    rng = np.random.default_rng(seed)
    labels = np.arange(n) % groups
    X = rng.standard_normal((n, 2)) + 9 * labels[:, None]
    rows = (f"patient-{i:03},{x:.6f},{y:.6f},kind {labels[i]}" for i, (x, y) in enumerate(X))
    return "\n".join(["id,x,y,kind", *rows]) + "\n"


def unfitted(n=80, seed=0, groups=2, search=SEARCH):
    return new_analysis(table_from_text(csv_text(n, seed, groups), name="two.csv"), None, search, RESAMPLING)


@cache
def finished():
    """With every field filled in."""
    analysis = run_k_test(run_stability(run_search(unfitted())), draws=5)
    return choose(name_clusters(analysis, ["Low", "High"]), "bic", Candidate("EII", 2), "It is the simplest.")


def assert_same(one, other, where="analysis"):
    """Equal in every field and type, to the last bit."""
    if dataclasses.is_dataclass(one):
        assert type(one) is type(other), where
        for field in dataclasses.fields(one):
            assert_same(getattr(one, field.name), getattr(other, field.name), f"{where}.{field.name}")
    elif isinstance(one, np.ndarray):
        np.testing.assert_array_equal(one, other, where, strict=True)
    elif isinstance(one, pa.Array | pa.ChunkedArray):
        assert one.to_pylist() == other.to_pylist(), where
    elif isinstance(one, Mapping | tuple):
        assert type(one) is type(other), where
        items = [list(each.items() if isinstance(each, Mapping) else each) for each in (one, other)]
        for index, (first, second) in enumerate(zip(*items, strict=True)):
            assert_same(first, second, f"{where}[{index}]")
    else:
        assert one == other or (one != one and other != other), where


def wait_until(condition, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
