"""The decorators that compile and cache the kernels."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba notices edits to a cached function's own file only. Naming the cache after all the kernels'
# sources makes it notice edits to callees too.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
FINGERPRINT = hashlib.sha256(_SOURCES).hexdigest()[:12]

# Without Numba's runtime there is no reference counting for threads to contend over.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A function that only other kernels call."""
    return cast(Function, njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inner_loop(function: Function) -> Function:
    """A kernel so short and hot that a call would cost more than its work."""
    return cast(Function, njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def entry_point(function: Function) -> Function:
    """A kernel that Python calls. It is compiled once, cached on disk, and releases the GIL."""
    function.__qualname__ += f"_{FINGERPRINT}"
    return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))
