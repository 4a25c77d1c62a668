"""Column transforms: fitted once on the analysed rows, then applied unchanged to any new rows."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from ..arrays import Floats

Transform = Literal["none", "log", "arcsinh", "standardise", "log+standardise", "arcsinh+standardise"]
TRANSFORMS: tuple[Transform, ...] = get_args(Transform)


@dataclass(frozen=True)
class FittedTransform:
    """(f(x) - centre) / scale, where f is the natural log, arcsinh(x / cofactor) or nothing."""

    column: str
    kind: Transform = "none"
    cofactor: float = 1.0
    centre: float = 0.0
    scale: float = 1.0

    @property
    def label(self) -> str:
        """The column's name on an axis."""
        label = self.column
        if self.kind.startswith("log"):
            label = f"log({label})"
        elif self.kind.startswith("arcsinh"):
            label = f"arcsinh({label} / {self.cofactor:g})"
        return f"{label}, standardised" if self.kind.endswith("standardise") else label

    def apply(self, values: Floats) -> Floats:
        """A value that has no logarithm becomes NaN."""
        if self.kind.startswith("log"):
            values = np.log(np.where(values > 0, values, np.nan))
        elif self.kind.startswith("arcsinh"):
            values = np.arcsinh(values / self.cofactor)
        return (values - self.centre) / self.scale

    def invert(self, values: Floats) -> Floats:
        """Back to the column's own units."""
        values = values * self.scale + self.centre
        if self.kind.startswith("log"):
            return np.exp(values)
        return np.sinh(values) * self.cofactor if self.kind.startswith("arcsinh") else values


def fit_transform(
    column: str, kind: Transform, values: Floats, cofactor: float | None = None
) -> FittedTransform:
    fitted = FittedTransform(column, kind)
    if kind.startswith("arcsinh"):
        fitted = replace(fitted, cofactor=cofactor or _default_cofactor(values))
    if kind.endswith("standardise"):
        shaped = fitted.apply(values)
        shaped = shaped[np.isfinite(shaped)]
        if len(shaped) > 1:
            fitted = replace(fitted, centre=float(shaped.mean()), scale=float(shaped.std(ddof=1)) or 1.0)
    return fitted


def _default_cofactor(values: Floats) -> float:
    # arcsinh is straight below the cofactor, so a fixed one would do nothing to values near 1e-7.
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(f"{np.quantile(sizes, 0.25):.0e}") if len(sizes) else 1.0
