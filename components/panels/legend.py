"""The clusters' numbers, names, colours and sizes, which stand above every view, and naming them."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, State, html
from dash.development.base_component import Component

from ...engine.analysis import name_clusters
from ..figures.theme import cluster_colour, cluster_groups
from ..server.workspace import Workspace
from . import options, shell
from .scene import HERE, Scene, open_scene
from .widgets import READ_ON_PRESS, aria_label, button, icon, note, swatch

BY_CLUSTER = "-"


def layout(scene: Scene, can_colour: bool) -> Component:
    view = scene.view
    groups = cluster_groups(view.candidate.k, view.names, scene.analysis.settings.noise)
    chips = [
        html.Li(
            [swatch(group.colour), group.title, html.Span(f"({size:,})", title="Rows", className="muted")]
        )
        for group, size in zip(groups, view.uncertainty.sizes, strict=True)
    ]
    if scene.access.can_edit:
        chips.append(
            html.Li(html.Button([icon("edit"), "Name clusters"], id="names-open", className="quiet-link"))
        )
    colouring = None
    if can_colour and scene.label_columns:
        choices = {BY_CLUSTER: "cluster", **{name: name for name in scene.label_columns}}
        colouring = options.select(
            "colour", "Colour by", choices, scene.option("colour", choices), className="inline"
        )
    return html.Div(
        [html.Ul(chips, id="legend", **aria_label("Clusters and their rows")), colouring], className="legend"
    )


def register(app: Dash, workspace: Workspace) -> None:
    @shell.on_click(app, "names-open", HERE, rests=False)
    def ask(here: dict[str, Any]) -> None:
        view = open_scene(workspace, here).view
        given = view.analysis.names.get(view.candidate) or ("",) * view.candidate.k
        boxes = [
            dmc.TextInput(
                id={"cluster-name": index},
                label=f"Cluster {index + 1}",
                description=view.traits[index] or None,
                leftSection=swatch(cluster_colour(index)),
                value=name,
                **READ_ON_PRESS,
                **(shell.FIRST_FOCUS if index == 0 else {}),
            )
            for index, name in enumerate(given)
        ]
        shell.open_dialog(
            "Name the clusters",
            note(
                f"The names belong to {view.candidate}, and show in every view, the report and the downloads."
            ),
            *boxes,
            shell.dialog_buttons(button("Save", "names-save", primary=True)),
        )

    @shell.on_click(app, "names-save", HERE, State({"cluster-name": ALL}, "value"))
    def save(here: dict[str, Any], names: list[str | None]) -> None:
        candidate, typed = open_scene(workspace, here).view.candidate, [name or "" for name in names]
        workspace.edit(here["ref"], lambda analysis: name_clusters(analysis, typed, candidate))
        shell.redraw()
