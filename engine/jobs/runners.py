"""The runner for one piece of work that a command or an estimator waits for."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..mixture.runner import Runner, ThreadRunner


@contextmanager
def open_runner(cluster: str | None, workers: int | None = None) -> Iterator[Runner]:
    """Threads, or the Dask scheduler at `cluster`. Whatever still runs on an interrupt is stopped."""
    with ExitStack() as stack:
        runner: Runner = ThreadRunner(workers)
        if cluster:
            from .cluster import DaskRunner

            runner = stack.enter_context(DaskRunner(cluster))
        try:
            yield runner
        except BaseException:
            runner.stop.set()
            raise
