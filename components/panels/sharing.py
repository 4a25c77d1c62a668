"""The Share dialog, and what the person who gets a link is told."""

from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import ALL, Dash, State, ctx, html
from dash.development.base_component import Component

from ..server.workspace import Workspace
from . import downloads, shell
from .scene import HERE, Scene, candidate_key, open_scene
from .widgets import button, copyable, message, stack


def notice(scene: Scene) -> Component | None:
    if scene.access.can_edit:
        return None
    if scene.access.summary_only:
        return message(
            "Shared with you as a summary only: it shows no row, id or single point, and is read-only."
        )
    words = "Shared with you, read-only. Explore as you like: nothing you do changes it."
    return message(words, action=button("Make my own copy", "copy-mine", "copy", size="xs"))


def register(app: Dash, workspace: Workspace) -> None:
    @shell.on_click(app, "share-open", HERE, rests=False)
    def offer(here: dict[str, Any]) -> None:
        _open_dialog(open_scene(workspace, here))

    @shell.on_click(app, "share-create", HERE, State("share-summary", "checked"))
    def create(here: dict[str, Any], summary_only: bool | None) -> None:
        workspace.sharing.create(here["ref"], bool(summary_only))
        _open_dialog(open_scene(workspace, here), bool(summary_only))

    @shell.on_click(app, {"revoke": ALL}, HERE, State("share-summary", "checked"))
    def revoke(here: dict[str, Any], summary_only: bool | None) -> None:
        workspace.sharing.revoke(here["ref"], ctx.triggered_id["revoke"])
        _open_dialog(open_scene(workspace, here), bool(summary_only))

    @shell.on_click(app, "copy-mine", HERE)
    def copy(here: dict[str, Any]) -> None:
        shell.go(
            f"{workspace.settings.path_prefix}analysis/{workspace.copy(here['ref'])}?{urlencode(here['query'])}"
        )
        shell.notify("This is your own copy.")


def _open_dialog(scene: Scene, summary_only: bool = False) -> None:
    sharing = scene.workspace.sharing
    query = urlencode({**scene.query, "candidate": candidate_key(scene.view.candidate)})
    links = [
        html.Div(
            [
                html.Strong("Summary only" if share.summary_only else "With the rows"),
                html.Button("Revoke", id={"revoke": share.token}, className="quiet-link"),
                copyable(share.url, "Share link"),
            ],
            className="share",
        )
        for share in sharing.links(scene.ref, query)
    ]
    only_summary = dmc.Checkbox(
        id="share-summary",
        label="Summary only",
        description="No row, id or single point reaches the reader.",
        checked=summary_only,
    )
    making = [
        html.P(
            "Whoever has a link sees this candidate and view, can explore everything, and can change nothing."
        ),
        html.Div([only_summary, button("Create link", "share-create", primary=True)], className="card-head"),
        *links,
    ]
    if command := sharing.network_command():
        making = [
            message(
                "Mixscope is running on this computer only, so other people cannot open a link to it.",
                "warning",
            ),
            html.H3("Send a file instead"),
            downloads.layout(scene, only=("Report", "Bundle")),
            html.H3("Or serve it to your network"),
            html.P("Stop Mixscope, start it again with this command, and come back here for a link."),
            copyable(command, "Command"),
            html.H3("Links"),
            *making,
        ]
    shell.open_dialog("Share", stack(*making))
