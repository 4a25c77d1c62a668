"""The things a student can move. Each reads its value from the address or the browser, and bounds it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ...engine.errors import InputError
from ..panels.widgets import aria_label

Value = int | float | str


@dataclass(frozen=True)
class Number:
    """A typed number. With a whole `step` its values are integers."""

    name: str  # its key in the address, and the argument that receives it
    label: str
    low: float
    high: float
    default: float
    step: float = 1

    def read(self, raw: object) -> Value:
        try:
            number = float(str(raw))
        except ValueError:
            number = math.nan
        if not self.low <= number <= self.high:
            raise InputError(f"{self.label} must be a number from {self.low:,} to {self.high:,}.")
        # On the step's grid, so that there are only so many states to compute and to keep.
        return round(self.low + round((number - self.low) / self.step) * self.step, 6)

    def widget(self, id: str, value: Value, labelled: bool = True) -> Any:
        naming = {"label": self.label} if labelled else aria_label(self.label)
        bounds = {"min": self.low, "max": self.high, "allowDecimal": self.step < 1, "decimalScale": 2}
        return dmc.NumberInput(id=id, value=value, **bounds, **naming)


@dataclass(frozen=True)
class Slider(Number):
    def widget(self, id: str, value: Value, labelled: bool = True) -> Any:
        slider = dmc.Slider(
            id=id,
            value=value,
            min=self.low,
            max=self.high,
            step=self.step,
            updatemode="drag",
            thumbLabel=self.label,
            thumbSize=22,
            showLabelOnHover=False,
        )
        shown: dict[str, Any] = {"id": f"{id}-shown", "data-value": value}
        caption = html.Div([html.Span(self.label), html.B(**shown)], className="control-label")
        return html.Div([caption, slider], className="lesson-slider")


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    options: Mapping[str, str]  # value -> what is shown
    default: str

    def read(self, raw: object) -> Value:
        if not isinstance(raw, str) or raw not in self.options:
            raise InputError(f"{self.label} must be one of {', '.join(self.options)}.")
        return raw

    def widget(self, id: str, value: Value, labelled: bool = True) -> Any:
        """Buttons for all the options or, where there is no room for a label, a list that drops down."""
        if not labelled:
            data = [{"value": key, "label": text} for key, text in self.options.items()]
            naming = aria_label(self.label)
            return dmc.Select(id=id, value=value, data=data, allowDeselect=False, **naming)
        radios = [dmc.Radio(label=text, value=key) for key, text in self.options.items()]
        buttons = html.Div(radios, className="keys many" if len(radios) > 7 else "keys")
        return dmc.RadioGroup(buttons, id=id, value=value, label=self.label, className="lesson-choice")


Control = Number | Choice


def read_address(controls: Sequence[Control], query: Mapping[str, str]) -> tuple[dict[str, Value], list[str]]:
    """Every control's value, and a sentence for each one in the address that cannot be used."""
    values: dict[str, Value] = {}
    problems = []
    for control in controls:
        try:
            values[control.name] = control.read(query.get(control.name, control.default))
        except InputError as error:
            values[control.name] = control.default
            problems.append(f"In this link, “{control.name}” is set back to {control.default}. {error}")
    return values, problems
