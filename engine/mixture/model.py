"""A candidate model and its parameters."""

from dataclasses import dataclass
from typing import NamedTuple

from ..arrays import Floats


class Candidate(NamedTuple):
    family: str
    k: int

    def __str__(self) -> str:
        return f"{self.family}, K = {self.k}"


@dataclass(frozen=True, eq=False)
class Parameters:
    """A mixture in the units of its data. `weights` and `noise_weight` sum to 1.

    Fitted components are numbered by falling weight.
    """

    weights: Floats  # (k,)
    means: Floats  # (k, p)
    covariances: Floats  # (k, p, p)
    noise_weight: float = 0.0
    # (p,) log widths whose sum is the log volume of the uniform noise; a row counts those it has observed.
    noise_log_widths: Floats | None = None

    @property
    def k(self) -> int:
        return len(self.weights)

    @property
    def p(self) -> int:
        return int(self.means.shape[1])

    @property
    def has_noise(self) -> bool:
        return self.noise_log_widths is not None
