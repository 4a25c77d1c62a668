"""Everything but the screen. `Mixture` and `MixtureSearch` are the public Python interface."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .estimators import Mixture, MixtureSearch

__all__ = ["Mixture", "MixtureSearch"]


def __getattr__(name: str) -> Any:
    # Importing scikit-learn takes longer than a small search, so the commands do without it.
    if name in __all__:
        from . import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
