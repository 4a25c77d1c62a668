"""Running long work from a terminal: progress on standard error, and a clean stop on Ctrl-C."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ...engine.jobs.runners import open_runner
from ...engine.mixture.results import Progress
from ...engine.mixture.runner import Runner
from ...engine.mixture.warmup import compile_kernels, kernels_ready


class Report:
    """Says what is going on, once the work has lasted long enough for anyone to wonder."""

    def __init__(self) -> None:
        self._line, self._done = "", threading.Event()
        self._in_place = sys.stderr.isatty()
        self._speaker = threading.Thread(target=self._speak, daemon=True)
        self._speaker.start()

    def __call__(self, progress: Progress) -> None:
        self._line = f"{progress.message} ({progress.fraction:.0%})"

    def stage(self, message: str, needs_kernels: bool = False) -> None:
        if needs_kernels and not kernels_ready():
            self._line = "Compiling the fitting engine for this computer. This happens once"
            compile_kernels()
        self._line = message

    def close(self) -> None:
        self._done.set()
        self._speaker.join()

    def _speak(self) -> None:
        shown = ""
        while not self._done.wait((0.2 if self._in_place else 3.0) if shown else 1.0):
            if self._line != shown:
                line = f"\r{self._line}...".ljust(len(shown) + 4) if self._in_place else f"{self._line}...\n"
                shown = self._line
                print(line, end="", file=sys.stderr, flush=True)
        if shown and self._in_place:
            print("\r".ljust(len(shown) + 4), end="\r", file=sys.stderr, flush=True)


@contextmanager
def working(cluster: str | None) -> Iterator[tuple[Runner, Report]]:
    with ExitStack() as stack:
        report = Report()
        stack.callback(report.close)
        if cluster:
            report.stage("Reaching the scheduler")
        yield stack.enter_context(open_runner(cluster)), report
