"""The covariance families: volume, shape and orientation are each Equal, Variable or the Identity."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import MappingProxyType

from ..errors import InputError


@dataclass(frozen=True)
class Family:
    code: str
    description: str

    @property
    def letters(self) -> str:
        """Volume, shape and orientation. One column has a volume only."""
        return self.code.ljust(3, "I")

    @property
    def is_diagonal(self) -> bool:
        return self.letters[2] == "I"

    @property
    def is_shared(self) -> bool:
        """Whether all components have the very same covariance."""
        return "V" not in self.letters

    @property
    def depends_on_units(self) -> bool:
        """Whether rescaling one column changes the clustering."""
        return self.code in ("EII", "VII", "EVE", "VVE", "EEV", "VEV")

    def contains(self, other: "Family") -> bool:
        """Whether every mixture of the other family is also one of this family."""
        return all("IEV".index(a) >= "IEV".index(b) for a, b in zip(self.letters, other.letters, strict=True))

    def is_next_to(self, code: str) -> bool:
        """Whether the two differ in just one letter."""
        return sum(a != b for a, b in zip(self.code, code, strict=True)) == 1

    def covariance_parameters(self, k: int, p: int) -> tuple[int, int, int]:
        """How many free parameters volume, shape and orientation take."""
        volume, shape, orientation = ({"I": 0, "E": 1, "V": k}[letter] for letter in self.letters)
        return volume, shape * (p - 1), orientation * p * (p - 1) // 2

    def n_parameters(self, k: int, p: int, noise: bool = False) -> int:
        """Weights, means and covariances; noise adds its weight and its volume."""
        return (k - 1) + k * p + sum(self.covariance_parameters(k, p)) + 2 * noise


FAMILIES = MappingProxyType(
    {
        code: Family(code, description)
        for code, description in {
            "EII": "round, equal size",
            "VII": "round, varying size",
            "EEI": "along the axes, equal size and shape",
            "VEI": "along the axes, varying size, equal shape",
            "EVI": "along the axes, equal size, varying shape",
            "VVI": "along the axes, varying size and shape",
            "EEE": "tilted, equal size, shape and direction",
            "VEE": "tilted, varying size, equal shape and direction",
            "EVE": "tilted, varying shape, equal size and direction",
            "VVE": "tilted, varying size and shape, equal direction",
            "EEV": "tilted, varying direction, equal size and shape",
            "VEV": "tilted, varying size and direction, equal shape",
            "EVV": "tilted, varying shape and direction, equal size",
            "VVV": "tilted, varying size, shape and direction",
            "E": "one column, equal spread",
            "V": "one column, varying spread",
        }.items()
    }
)
MULTIVARIATE = tuple(code for code in FAMILIES if len(code) == 3)
UNIVARIATE = ("E", "V")


def family_named(code: str) -> Family:
    try:
        return FAMILIES[code.strip().upper()]
    except KeyError:
        raise InputError(
            f"There is no covariance family called {code!r}. Choose from {', '.join(MULTIVARIATE)} "
            "(or E and V for one column)."
        ) from None


def families_for(p: int, codes: Iterable[str] | None = None) -> tuple[str, ...]:
    """The families to fit on `p` columns, simplest first. With one column only the volume letter counts."""
    available = UNIVARIATE if p == 1 else MULTIVARIATE
    if codes is None:
        return available
    wanted = {family_named(code).code[0] if p == 1 else family_named(code).code for code in codes}
    if not wanted <= set(available):
        raise InputError(
            f"Families E and V are for one column, and {p} are chosen. Choose from {', '.join(available)}."
        )
    return tuple(code for code in available if code in wanted)
