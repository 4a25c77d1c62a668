"""What a search is asked to do."""

from dataclasses import dataclass

from ..errors import InputError
from .families import family_named

MAX_K = 50
MAX_COLUMNS = 200
MAX_STARTS = 1000


@dataclass(frozen=True)
class SearchSettings:
    k_values: tuple[int, ...] = tuple(range(1, 10))
    families: tuple[str, ...] | None = None  # None: all that suit the number of columns
    starts: int | None = None  # fresh starts for each candidate, besides those from its neighbours
    seed: int = 0
    prior: bool = False
    noise: bool = False

    def __post_init__(self) -> None:
        if not self.k_values:
            raise InputError("No K is chosen. Give a range such as 1-9.")
        if min(self.k_values) < 1 or max(self.k_values) > MAX_K:
            raise InputError(f"K must be between 1 and the limit of {MAX_K}. Choose a range within that.")
        if self.starts is not None and not 1 <= self.starts <= MAX_STARTS:
            raise InputError(f"The number of starts must be between 1 and the limit of {MAX_STARTS}.")
        if self.seed < 0:
            raise InputError("The seed must be a whole number, 0 or more.")
        object.__setattr__(self, "k_values", tuple(sorted({int(k) for k in self.k_values})))
        if self.families is not None:
            if not self.families:
                raise InputError("No covariance family is chosen. Choose at least one, such as VVV.")
            object.__setattr__(self, "families", tuple(family_named(code).code for code in self.families))
