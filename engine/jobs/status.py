"""What a job is asked to do, and how it is getting on."""

from dataclasses import dataclass
from typing import Literal

from ..mixture.model import Candidate
from ..mixture.results import Comparison

Kind = Literal["search", "stability", "k-test"]
State = Literal["queued", "running", "done", "cancelled", "failed"]


@dataclass(frozen=True)
class JobStatus:
    id: int
    kind: Kind
    candidate: Candidate | None  # None for a search
    state: State
    fraction: float = 0.0
    message: str = ""  # what it is doing or waiting for; for a failed job, cause and remedy
    seconds_left: float | None = None  # None until there is enough progress to tell
    partial: Comparison | None = None  # a running search's candidates so far; they may still improve

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


@dataclass(frozen=True)
class Status:
    """Where an analysis stands."""

    revision: int  # changes whenever it is saved
    searched: bool
    jobs: tuple[JobStatus, ...]  # oldest first

    @property
    def active(self) -> JobStatus | None:
        """The running job, or else the first that waits."""
        return min(
            (job for job in self.jobs if job.active), key=lambda job: job.state != "running", default=None
        )

    @property
    def state(self) -> Literal["running", "done", "stopped", "failed"]:
        if self.active:
            return "running"
        if self.searched:
            return "done"
        return "failed" if self.jobs and self.jobs[-1].state == "failed" else "stopped"

    def latest(self, kind: Kind, candidate: Candidate | None = None) -> JobStatus | None:
        alike = [job for job in self.jobs if job.kind == kind and candidate in (None, job.candidate)]
        return alike[-1] if alike else None
