"""Compiling the kernels ahead of the first fit."""

from pathlib import Path

import numpy as np

from .kernels.race import race
from .kernels.scores import score


def kernels_ready() -> bool:
    """Whether a fit can begin without compiling: the slow kernels are loaded, or cached on disk."""
    slow: tuple = (race, score)  # type: ignore[type-arg]
    return all(
        kernel.signatures or any(Path(kernel.stats.cache_path).glob(f"*{kernel.py_func.__qualname__}*.nbc"))
        for kernel in slow
    )


def compile_kernels() -> None:
    """Compile or load every kernel, by running the smallest search that uses them all."""
    from .runner import ThreadRunner
    from .search import search
    from .settings import SearchSettings

    X = np.random.default_rng(0).standard_normal((20, 2))
    search(X, SearchSettings(k_values=(1, 2), families=("VVV",), starts=4), ThreadRunner(1))
