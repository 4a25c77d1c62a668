"""Fits pause between tasks while a page is being drawn.

A thread's priority shares out the cores, but not Python's interpreter lock, which small fits take often
enough to slow a page several times over.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ..mixture.runner import Result, Shared, Stop, Task, ThreadRunner

PAGE_SECONDS = 0.5  # a page that takes longer is heavy work itself, and is not waited for
GRACE_SECONDS = 1.0


class Foreground:
    """The pages being drawn."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._deadlines: list[float] = []

    @contextmanager
    def drawing(self) -> Iterator[None]:
        deadline = time.monotonic() + PAGE_SECONDS
        with self._changed:
            self._deadlines.append(deadline)
        try:
            yield
        finally:
            with self._changed:
                self._deadlines.remove(deadline)
                self._changed.notify_all()

    def wait(self, most_seconds: float) -> float:
        """Wait until none is, and say how long that took."""
        began = time.monotonic()
        with self._changed:
            while (left := min(max(self._deadlines, default=0), began + most_seconds) - time.monotonic()) > 0:
                self._changed.wait(left)
        return time.monotonic() - began


class CourteousRunner(ThreadRunner):
    """Gives way to the foreground for at most half of its time, so that it ends on the busiest server."""

    def __init__(self, foreground: Foreground, stop: Stop, workers: int | None = None) -> None:
        super().__init__(workers, stop)
        self._foreground, self._began = foreground, time.monotonic()
        self._turn, self._paused = threading.Lock(), 0.0

    def map(
        self,
        function: Callable[[Shared, Task, Stop], Result],
        shared: Shared,
        tasks: Sequence[Task],
        brief: bool = False,
    ) -> Iterator[Result]:
        def after_the_pages(shared: Shared, task: Task, stop: Stop) -> Result:
            with self._turn:  # one thread waits for all, so a pause is counted once
                allowed = GRACE_SECONDS + (time.monotonic() - self._began) / 2 - self._paused
                self._paused += self._foreground.wait(allowed)
            return function(shared, task, stop)

        return super().map(after_the_pages, shared, tasks, brief)
