"""My analyses: the list, and renaming, duplicating and deleting one, from the list or from its own page."""

import time

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, State, ctx, dcc, html
from dash.development.base_component import Component

from ...engine.wording import counted
from ..server.workspace import Entry, Workspace
from . import shell
from .widgets import READ_ON_PRESS, aria_label, button, card, copyable, icon, message, note

STATES = {"running": "Running", "stopped": "Stopped", "failed": "Failed"}
ACTIONS = {"rename": ("Rename", "edit"), "duplicate": ("Duplicate", "copy"), "delete": ("Delete", "trash")}
SHOWN = 4


def layout(workspace: Workspace) -> Component | None:
    entries, settings = workspace.listing(), workspace.settings
    if not entries:
        return None
    rows = [_row(entry, settings.path_prefix) for entry in entries]
    older = None
    if len(rows) > SHOWN:
        summary = html.Summary(f"Show {len(rows) - SHOWN:,} more")
        older = html.Details([summary, html.Ul(rows[SHOWN:], className="library")], className="folded")
    elsewhere = button("Use another browser", "owner-link", "key", size="xs") if settings.is_shared else None
    return card(
        "My analyses", html.Ul(rows[:SHOWN], className="library"), older, actions=elsewhere, id="library"
    )


def action(kind: str, ref: str, name: str) -> Component:
    """The small button for one of `ACTIONS`."""
    label, drawing = ACTIONS[kind]
    names = {"title": label, **aria_label(f"{label} {name}")}
    return html.Button(icon(drawing), id={"manage": kind, "ref": ref}, className="icon-button", **names)


def register(app: Dash, workspace: Workspace) -> None:
    @shell.on_click(app, {"manage": "rename", "ref": ALL}, rests=False)
    def ask_for_name() -> None:
        access = workspace.access(ctx.triggered_id["ref"])
        shell.open_dialog(
            "Rename",
            dcc.Store(id="managed", data=access.ref),
            dmc.TextInput(
                id="new-name", label="Name", value=access.name, **shell.FIRST_FOCUS, **READ_ON_PRESS
            ),
            shell.dialog_buttons(button("Save", "rename-save", primary=True)),
        )

    @app.callback(
        Input("rename-save", "n_clicks"),
        Input("new-name", "n_submit"),
        State("managed", "data"),
        State("new-name", "value"),
        prevent_initial_call=True,
    )
    def rename(clicks: int | None, submits: int | None, ref: str, name: str) -> None:
        if clicks or submits:
            workspace.rename(ref, name)
            shell.redraw()

    @shell.on_click(app, {"manage": "duplicate", "ref": ALL})
    def duplicate() -> None:
        workspace.copy(ctx.triggered_id["ref"])
        shell.redraw(keep_dialog=True)

    @shell.on_click(app, {"manage": "delete", "ref": ALL}, rests=False)
    def ask_before_deleting() -> None:
        access = workspace.access(ctx.triggered_id["ref"])
        shell.open_dialog(
            f"Delete “{access.name}”?",
            dcc.Store(id="managed", data=access.ref),
            html.P("Its data and results are removed from the disk, and its share links stop working."),
            shell.dialog_buttons(dmc.Button("Delete for good", id="delete-confirm", color="red.9")),
        )

    @shell.on_click(app, "delete-confirm", State("managed", "data"))
    def delete(ref: str) -> None:
        workspace.delete(ref)
        shell.redraw()

    @shell.on_click(app, "owner-link", rests=False)
    def show_owner_link() -> None:
        shell.open_dialog(
            "Your analyses in another browser",
            html.P(
                "Open this link there. Keep a copy: it also brings them back if this browser forgets you."
            ),
            copyable(workspace.sharing.owner_url() or "", "Your private link"),
            message("Anyone with this link can open, change and delete all your analyses.", "warning"),
        )


def _row(entry: Entry, home: str) -> Component:
    facts = [f"{counted(entry.rows, 'row')} × {counted(entry.columns, 'column')}", _age(entry.updated)]
    if entry.shares:
        facts.append("shared")
    link = dcc.Link(entry.name, href=f"{home}analysis/{entry.id}")
    buttons = [action(kind, entry.id, entry.name) for kind in ACTIONS]
    outcome = html.Span(STATES.get(entry.state, entry.winner), className=f"pill {entry.state}")
    return html.Li(
        [html.Div([link, note(" · ".join(facts))]), outcome, html.Div(buttons, className="actions")]
    )


def _age(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"
