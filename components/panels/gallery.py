"""The example cards: one click to results, or to the settings first."""

import base64
from functools import cache
from typing import Any

import numpy as np
from dash import ALL, Dash, ctx, html
from dash.development.base_component import Component

from ...engine.tables.cells import spread_rows
from ...engine.tables.examples import EXAMPLES, load_example
from ..figures.theme import PALETTE
from ..server.workspace import Workspace
from . import shell
from .widgets import aria_label, note, stack

SKETCH_ROWS = 260


def layout() -> Component:
    title = html.Div([html.H2("Or try an example"), note("One click fits it and opens the results.")])
    return stack(title, html.Div([_card(name) for name in EXAMPLES], className="gallery"), id="examples")


def register(app: Dash, workspace: Workspace) -> None:
    home = workspace.settings.path_prefix

    @shell.on_click(app, {"example": ALL, "then": ALL})
    def open_example() -> None:
        name = ctx.triggered_id["example"]
        table = load_example(name)
        if ctx.triggered_id["then"] == "fit":
            shell.go(f"{home}analysis/{workspace.start_table(table, EXAMPLES[name].selection)}")
        else:
            shell.go(f"{home}table/{workspace.uploads.add(table)}?example={name}")


def _card(name: str) -> Component:
    example = EXAMPLES[name]
    settings: dict[str, Any] = {"className": "quiet-link", **aria_label(f"Preview {example.title}")}
    parts = [
        html.Img(src=_sketch(name), alt=""),
        html.H3(html.Button(example.title, id={"example": name, "then": "fit"})),
        html.P(example.shows),
        html.P(f"{example.credit}. {example.licence}.", className="credit"),
        html.Button("Preview", id={"example": name, "then": "preview"}, **settings),
    ]
    return html.Article(parts, className="example")


@cache
def _sketch(name: str) -> str:
    """The example's first two columns as dots, coloured by its known label."""
    table, selection = load_example(name), EXAMPLES[name].selection
    rows = spread_rows(table.n_rows, SKETCH_ROWS)
    places = np.array([table.column(column).values for column in selection.columns[:2]]).T[rows]
    label = selection.label_column
    groups = table.column(label).categories()[0][rows] if label else np.zeros(len(rows), int)
    low, high = np.nanmin(places, axis=0), np.nanmax(places, axis=0)
    places = (places - low) / (high - low) * (230, -76) + (15, 86)
    paths = ""
    for group in np.unique(groups):
        dots = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in places[(groups == group) & ~np.isnan(places.sum(1))])
        paths += f'<path d="{dots}" stroke="{PALETTE[group]}"/>'
    image = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 260 96" stroke-width="3.6" '
        f'stroke-linecap="round" stroke-opacity=".8">{paths}</svg>'
    )
    return f"data:image/svg+xml;base64,{base64.b64encode(image.encode()).decode()}"
