"""Retaining another candidate than the lowest BIC, or ranking by ICL, with the reason on record."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, State, html
from dash.development.base_component import Component

from ...engine.analysis import choose
from ...engine.errors import InputError
from ..server.workspace import Workspace
from . import options, shell
from .scene import HERE, Scene, candidate_key, open_scene
from .widgets import READ_ON_PRESS, button, labelled, message

CRITERIA = {
    "bic": "BIC: the best balance of fit and simplicity",
    "icl": "ICL: also rewards well-separated clusters",
}
LOWEST = "lowest"


def layout(scene: Scene) -> Component | None:
    """A line on how the candidate shown stands to the one retained, unless it is simply the lowest BIC."""
    analysis, shown, choice = scene.analysis, scene.view.candidate, scene.analysis.choice
    asked = scene.fit_named(scene.query.get("candidate"))
    if asked and not asked.ok:
        return message(f"{asked.candidate} has no sound fit, so {shown} is shown. {asked.reason}", "warning")

    def change(label: str) -> Any:
        return button(label, {"choose": "notice"}, size="xs") if scene.access.can_edit else None

    if shown != analysis.selected:
        back = options.link(f"back to {analysis.selected}", scene.href(candidate=None))
        return message(
            [f"You are looking at {shown}, which is not the model retained. Go ", back, "."],
            action=change("Retain this one"),
        )
    if choice.retained or choice.criterion != "bic":
        how = "was retained by choice" if choice.retained else "has the lowest ICL"
        why = f" Reason: {choice.reason}" if choice.reason else ""
        return message(
            f"{shown} {how}; the lowest BIC is {analysis.comparison.best().candidate}.{why}",
            action=change("Change"),
        )
    return None


def register(app: Dash, workspace: Workspace) -> None:
    @shell.on_click(app, {"choose": ALL}, HERE, rests=False)
    def ask(here: dict[str, Any]) -> None:
        scene = open_scene(workspace, here)
        analysis, shown = scene.analysis, scene.view.candidate
        retained = shown if shown != analysis.selected else analysis.choice.retained
        models = {LOWEST: "Whichever ranks first", **options.candidate_choices(scene, shown)}
        radios = dmc.Stack([dmc.Radio(text, value=value) for value, text in CRITERIA.items()], gap=8, mt=6)
        shell.open_dialog(
            "Choose the model",
            html.P("The report shows your choice and its reason beside the lowest BIC."),
            dmc.RadioGroup(radios, id="choice-criterion", label="Rank by", value=analysis.choice.criterion),
            dmc.Select(
                id="choice-retained",
                label="Retain",
                data=labelled(models),
                value=candidate_key(retained) if retained else LOWEST,
                allowDeselect=False,
                **READ_ON_PRESS,
            ),
            dmc.Textarea(
                id="choice-reason",
                label="Why",
                value=analysis.choice.reason,
                autosize=True,
                minRows=3,
                **READ_ON_PRESS,
            ),
            shell.dialog_buttons(button("Save", "choice-save", primary=True)),
        )

    @shell.on_click(
        app,
        "choice-save",
        HERE,
        *(State(f"choice-{name}", "value") for name in ("criterion", "retained", "reason")),
    )
    def save(here: dict[str, Any], criterion: Any, key: str, reason: str | None) -> None:
        scene = open_scene(workspace, here)
        fit, why = scene.fit_named(key), (reason or "").strip()
        if (fit or criterion != "bic") and not why:
            raise InputError("Say in a few words why, so that a reader of the report can follow the choice.")
        workspace.edit(
            scene.ref, lambda analysis: choose(analysis, criterion, fit.candidate if fit else None, why)
        )
        if "candidate" in scene.query:
            shell.go(scene.href(candidate=None))
        else:
            shell.redraw()
