"""The lessons' fits: run within the server's limits, and kept, since a class asks for the same ones."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import BoundedSemaphore, Lock
from typing import Any, Concatenate, ParamSpec, TypeVar

from ...engine.mixture.runner import Runner
from ..server.workspace import BusyError, Workspace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MOST_KEPT = 512  # the largest result, a simulated sample, is about 150 kB
COMPILING = "Mixscope is compiling its engine, which it does only once. This page will fill by itself."
BUSY = "The server is busy with other people’s fits. This page will try again by itself."


class NotYet(Exception):
    """The server cannot fit just now. The page says why and asks again."""


class LiveFits:
    """`most_at_once` holds these fits to a part of the server's allowance, which leaves room for others."""

    def __init__(self, workspace: Workspace, most_at_once: int | None = None) -> None:
        self._workspace = workspace
        self._places = BoundedSemaphore(most_at_once) if most_at_once else None
        self._kept: OrderedDict[Hashable, Future[Any]] = OrderedDict()
        self._lock = Lock()

    def __call__(
        self,
        compute: Callable[Concatenate[Runner, Arguments], Result],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Result:
        """`compute(runner, ...)`, run once however many ask at the same time. A failure is not kept."""
        self._workspace.visitors.require_admitted()
        key = (compute, arguments, tuple(named.items()))
        mine: Future[Result] = Future()
        with self._lock:
            future: Future[Result] = self._kept.setdefault(key, mine)
            self._kept.move_to_end(key)
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
        if future is mine:
            try:
                with self._turn() as runner:
                    result = compute(runner, *arguments, **named)
                mine.set_result(result)
            except Exception as error:
                with self._lock:
                    self._kept.pop(key, None)
                mine.set_exception(error)
        return future.result()

    @contextmanager
    def _turn(self) -> Iterator[Runner]:
        if not self._workspace.kernels_ready():
            raise NotYet(COMPILING)
        if self._places and not self._places.acquire(blocking=False):
            raise NotYet(BUSY)
        try:
            with self._workspace.live_fit() as runner:
                yield runner
        except BusyError:
            raise NotYet(BUSY) from None
        finally:
            if self._places:
                self._places.release()
