"""The first screen: a drop zone, the user's analyses and the examples."""

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, State, dcc, html
from dash.development.base_component import Component

from ..server.workspace import Workspace
from . import dropzone, gallery, library, shell
from .widgets import READ_ON_PRESS, button, message, note, stack

QUESTIONS = (
    ("Which model fits best?", "14 families of Gaussian mixture, compared by BIC."),
    ("How sure is each row?", "A probability for every assignment."),
    ("What are the clusters like?", "Profiles and projections in your own units."),
    ("Would they come back?", "Refits on resamples, a verdict and a report."),
)


def layout(workspace: Workspace) -> Component:
    questions = [html.Li([html.Strong(question), note(answer)]) for question, answer in QUESTIONS]
    pitch = html.Div([html.H1("Find clusters you can defend"), html.Ol(questions)], className="pitch")
    if not workspace.admitted():
        lessons = dcc.Link("The lessons", href=f"{workspace.settings.path_prefix}learn/")
        needs_link = "To upload or fit on this server, open its access link. Ask whoever runs it for that. "
        hero = html.Div([pitch, message([needs_link, lessons, " can be read without it."])], className="hero")
        return stack(hero, library.layout(workspace))
    settings = workspace.settings
    where = "It goes to this server only." if settings.is_shared else "It stays on this computer."
    zone = dropzone.layout(
        settings,
        "Drop a table here",
        "CSV, text, Excel, ODS, Parquet, SPSS, Stata or a .mixscope bundle, "
        f"up to {settings.limits.upload_mb:,} MB. {where}",
        button("Paste from a spreadsheet", "paste-open", "paste"),
    )
    hero = html.Div([pitch, zone], className="hero")
    return stack(hero, library.layout(workspace), gallery.layout())


def register(app: Dash) -> None:
    @shell.on_click(app, "paste-open", rests=False)
    def ask_for_text() -> None:
        box = dmc.Textarea(
            id="paste-text",
            label="Your cells",
            description="Copy a range in your spreadsheet, with its header row, and paste it here.",
            autosize=True,
            minRows=8,
            maxRows=14,
            **shell.FIRST_FOCUS,
            **READ_ON_PRESS,
        )
        shell.open_dialog(
            "Paste a table", box, shell.dialog_buttons(button("Read it", "paste-read", primary=True))
        )

    app.clientside_callback(
        ClientsideFunction("upload", "pasted"), Input("paste-read", "n_clicks"), State("paste-text", "value")
    )
