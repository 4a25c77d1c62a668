"""Controls and links whose state lives in the address, so that reload, Back and a shared link all keep it."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Dash, Input, State, html
from dash.development.base_component import Component

from ...engine.mixture.model import Candidate
from .scene import Scene, candidate_key
from .widgets import aria_label, labelled


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("mixscope", "optionChanged"),
        Input({"option": ALL}, "value"),
        State({"option": ALL}, "data-drawn"),
        State({"option": ALL}, "id"),
        prevent_initial_call=True,
    )


def option(name: str, value: Any) -> dict[str, Any]:
    """The properties that tie a control to this name in the address."""
    return {"id": {"option": name}, "value": value, "data-drawn": value}


def select(name: str, label: str, choices: Mapping[str, str], value: str, **props: Any) -> Any:
    props = {"size": "xs", "w": 170, "label": label, **props}
    return dmc.Select(
        data=labelled(choices), allowDeselect=False, checkIconPosition="right", **option(name, value), **props
    )


def toggle(name: str, label: str, choices: Mapping[str, str], value: str) -> Any:
    return dmc.SegmentedControl(data=labelled(choices), size="xs", **option(name, value), **aria_label(label))


def link(content: Any, href: str, **props: Any) -> Component:
    """A link within the app that, unlike dcc.Link, takes ARIA attributes. assets/page.js follows it."""
    props = {"data-inside": "", **props}
    return html.A(content, href=href, **props)


def candidate_choices(scene: Scene, *also: Candidate) -> dict[str, str]:
    """The sound candidates, best first, each with its gap. `also` are listed even if they have a twin."""
    comparison, criterion = scene.analysis.comparison, scene.analysis.choice.criterion
    ranked = comparison.ranked(criterion)
    choices = {}
    for fit in (*ranked, *(comparison[candidate] for candidate in also)):
        gap = fit.score(criterion) - ranked[0].score(criterion)
        standing = f"lowest {criterion.upper()}" if fit is ranked[0] else f"+{gap:,.1f}"
        choices[candidate_key(fit.candidate)] = f"{fit.candidate} ({standing})"
    return choices
