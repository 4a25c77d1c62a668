"""Which job goes next. Each size of job has its own lane, so a small one never waits for a large."""

import math
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ..mixture.results import Progress
from ..mixture.runner import Stop
from .requests import Request
from .status import JobStatus, State

SUSPECT_CRASHES = 2


@dataclass(frozen=True)
class Lane:
    most_cost: float
    slots: int
    niceness: int  # pages are drawn at 0, so they come first when the cores are busy


LANES = (Lane(5e7, 2, 3), Lane(2e9, 1, 7), Lane(math.inf, 1, 11))


@dataclass(eq=False)
class Job:
    """A job that has not ended. The queue changes it under its lock; its own thread sets `progress`."""

    id: int
    analysis: str
    owner: str
    request: Request
    cost: float
    crashes: int = 0
    state: State = "queued"
    stop: Stop = field(default_factory=Stop)
    progress: Progress = field(default_factory=lambda: Progress(0.0, "Starting"))
    began: float = 0.0

    @property
    def lane(self) -> Lane:
        return next(lane for lane in LANES if self.cost <= lane.most_cost)

    def report(self, progress: Progress) -> None:
        self.progress = Progress(
            progress.fraction, progress.message, progress.comparison or self.progress.comparison
        )

    def status(self, waiting: str) -> JobStatus:
        what, progress = (self.id, self.request.kind, self.request.candidate, self.state), self.progress
        if self.state != "running":
            return JobStatus(*what, message=waiting if self.state == "queued" else progress.message)
        left = seconds_left(progress.fraction, time.monotonic() - self.began)
        return JobStatus(*what, progress.fraction, progress.message, left, progress.comparison)


def seconds_left(fraction: float, elapsed: float) -> float | None:
    return elapsed * (1 - fraction) / fraction if fraction >= 0.01 and elapsed >= 2 else None


def next_job(queued: Collection[Job], running: Collection[Job], turns: Mapping[str, float]) -> Job | None:
    """The job to start now, if any. `turns` says when each owner last had one started."""
    used, busy = Counter(job.lane for job in running), {job.analysis for job in running}
    # Jobs that were running at several crashes take turns, so that the innocent ones get through.
    suspect_runs = any(job.crashes >= SUSPECT_CRASHES for job in running)
    ready = [
        job
        for job in queued
        if used[job.lane] < job.lane.slots
        and job.analysis not in busy
        and not (suspect_runs and job.crashes >= SUSPECT_CRASHES)
    ]

    def rank(job: Job) -> tuple[float, ...]:
        return job.lane.niceness, job.crashes, job.request.kind != "search", turns.get(job.owner, 0.0), job.id

    return min(ready, key=rank, default=None)


def lower_priority(lane: Lane) -> None:
    """For the calling thread and those that it starts. Only Linux gives a thread a priority of its own."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + lane.niceness)
