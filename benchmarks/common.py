"""What the benchmarks share: planted data, a stopwatch, the R peer and a table printer."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mixscope.engine.arrays import Floats, Ints


def planted(n: int, p: int, k: int, seed: int = 0, separation: float = 3.0) -> tuple[Floats, Ints]:
    """Rows from `k` Gaussians with their own weights and covariances, and each row's component."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(k, n, p=rng.dirichlet(np.full(k, 8.0)))
    X = rng.standard_normal((n, p))
    for component in range(k):
        rotation = np.linalg.qr(rng.standard_normal((p, p)))[0]
        spread = rng.uniform(0.5, 1.5, p) * rng.uniform(0.7, 1.3)
        centre = rng.standard_normal(p) * separation * (4 / max(p, 4)) ** 0.5
        X[labels == component] = (X[labels == component] * spread) @ rotation + centre
    return X, labels


def best_seconds(function: Callable[[], object], repeats: int = 3) -> float:
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - began)
    return min(seconds)


def run_r(code: str, X: Floats, timeout: float | None = None) -> Any:
    """Run R code with mclust loaded and the matrix `X` defined; return its `result`, through JSON."""
    with tempfile.TemporaryDirectory() as folder:
        np.asfortranarray(X).T.tofile(Path(folder) / "X.bin")
        (Path(folder) / "run.R").write_text(
            "suppressMessages(library(mclust))\n"
            f"X <- matrix(readBin('X.bin', 'double', {X.size}), nrow = {len(X)})\n{code}\n"
            "jsonlite::write_json(result, 'result.json', auto_unbox = TRUE, digits = NA, na = 'null')\n"
        )
        subprocess.run(
            ["Rscript", "run.R"], cwd=folder, check=True, stdout=subprocess.DEVNULL, timeout=timeout
        )
        return json.loads((Path(folder) / "result.json").read_text())


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def r_table(expression: str) -> Floats:
    """A data set that R, mclust or MASS ships."""
    code = f"data(GvHD); result <- unname(as.matrix({expression}))"
    return np.array(run_r(code, np.zeros((1, 1))), dtype=float)


def with_gaps(X: Floats, share: float, seed: int = 0) -> Floats:
    X = np.where(np.random.default_rng(seed).random(X.shape) < share, np.nan, X)
    return X[~np.isnan(X).all(axis=1)]


CLASSICS = {
    "faithful": "faithful",
    "iris": "iris[, 1:4]",
    "diabetes": "diabetes[, -1]",
    "banknote": "banknote[, -1]",
    "thyroid": "thyroid[, -1]",
    "acidity": "acidity",
}


def run_command(*arguments: object, **environment: str) -> tuple[float, float, str]:
    """Seconds, peak MiB and standard output of one whole `mixscope` command."""
    command = [sys.executable, "-m", "mixscope.app", *map(str, arguments)]
    began = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=os.environ | environment
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss / 1024, output


def save_csv(X: Floats, path: Path) -> Path:
    pd.DataFrame(X.round(6)).add_prefix("x").to_csv(path, index=False)
    return path
