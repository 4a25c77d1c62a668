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
