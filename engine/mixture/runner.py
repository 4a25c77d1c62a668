"""Where independent pieces of work run. Results never depend on the runner."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

import numpy as np

from ..errors import Cancelled

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")


class Stop:
    """A request to cancel. It lives in an array so that compiled loops can see it."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, dtype=np.int64)

    def set(self) -> None:
        self.flag[0] = 1

    def is_set(self) -> bool:
        return bool(self.flag[0])

    def check(self) -> None:
        if self.flag[0]:
            raise Cancelled


class Runner(Protocol):
    stop: Stop

    def map(
        self,
        function: Callable[[Shared, Task, Stop], Result],
        shared: Shared,
        tasks: Sequence[Task],
        brief: bool = False,
    ) -> Iterator[Result]:
        """Yield `function(shared, task, stop)` for each task, in the tasks' order.

        `function` is a module-level function. `shared` is large and is the same object over many calls;
        tasks are small. `brief` tasks spend most of their time in Python, where threads would only get
        in each other's way. Raises `Cancelled` once `stop` is set.
        """
        ...


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThreadRunner:
    """Runs tasks on threads of this process; with one worker, on the calling thread."""

    def __init__(self, workers: int | None = None, stop: Stop | None = None) -> None:
        self.stop = stop or Stop()
        self.workers = workers or available_cores()
        # The pool's threads start on first use and end when the runner is collected.
        self._pool = ThreadPoolExecutor(self.workers, "mixscope-fit") if self.workers > 1 else None

    def map(
        self,
        function: Callable[[Shared, Task, Stop], Result],
        shared: Shared,
        tasks: Sequence[Task],
        brief: bool = False,
    ) -> Iterator[Result]:
        def run(task: Task) -> Result:
            self.stop.check()
            return function(shared, task, self.stop)

        if self._pool is None or brief or len(tasks) == 1:
            return map(run, tasks)
        return self._pool.map(run, tasks)
