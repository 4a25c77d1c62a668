"""Boxes for numbers, and turning what they hold into checked values."""

from typing import Any, Literal, overload

import dash_mantine_components as dmc

from ...engine.errors import InputError
from ...engine.evidence.stability import ResamplingSettings
from .widgets import READ_ON_PRESS, labelled

METHODS = {"bootstrap": "Bootstrap", "subsample": "Subsample"}


@overload
def whole_number(value: Any, name: str) -> int: ...
@overload
def whole_number(value: Any, name: str, optional: Literal[True]) -> int | None: ...
def whole_number(value: Any, name: str, optional: bool = False) -> int | None:
    """`name` begins the message. An empty box holds None or ""."""
    if optional and value in (None, ""):
        return None
    try:
        return int(str(value))
    except ValueError:
        raise InputError(f"{name} must be a whole number. Type one in its box.") from None


def number_box(id: str, label: str, value: int | None, **props: Any) -> Any:
    """A box for a whole number. It clamps nothing: the server names the limit that a value passes."""
    shown = "" if value is None else value
    return dmc.NumberInput(
        id=id, label=label, value=shown, allowDecimal=False, allowNegative=False, **READ_ON_PRESS, **props
    )


def kept(ref: str) -> dict[str, Any]:
    """The properties that keep a box's value when a job ends and its analysis is drawn again."""
    return {"persistence": ref, "persistence_type": "memory"}


def resampling_boxes(settings: ResamplingSettings, **props: Any) -> list[Any]:
    method = dmc.Select(
        id="method",
        label="Resampling",
        data=labelled(METHODS),
        value=settings.method,
        allowDeselect=False,
        **READ_ON_PRESS,
        **props,
    )
    return [number_box("refits", "Stability refits", settings.refits, **props), method]


def read_resampling(refits: Any, method: Any) -> ResamplingSettings:
    return ResamplingSettings(whole_number(refits, "The number of refits"), method)
