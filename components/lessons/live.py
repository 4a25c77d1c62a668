"""The lessons' fits: run within the server's limits, and kept, since a class asks for the same ones."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar

from ...engine.mixture.runner import Runner

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MOST_KEPT = 1024  # results of a few hundred rows each


class NotYet(Exception):
    """The server cannot fit just now. The page says why and asks again."""


class LiveFits:
    """`turn()` gives a runner when the server's limits allow one, and raises otherwise."""

    def __init__(
        self, turn: Callable[[], AbstractContextManager[Runner]], most_kept: int = MOST_KEPT
    ) -> None:
        self._turn = turn
        self._most_kept = most_kept
        self._kept: OrderedDict[Hashable, Future[Any]] = OrderedDict()
        self._lock = Lock()

    def __call__(
        self,
        compute: Callable[Concatenate[Runner, Arguments], Result],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Result:
        """`compute(runner, ...)`, run once however many ask for it at the same time. Failures are not kept."""
        key = (compute, arguments, tuple(named.items()))
        mine: Future[Result] = Future()
        with self._lock:
            future: Future[Result] = self._kept.setdefault(key, mine)
            self._kept.move_to_end(key)
            if len(self._kept) > self._most_kept:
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
