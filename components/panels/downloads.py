"""The files that an analysis can be taken away in."""

from collections.abc import Sequence
from typing import Any

from dash import Dash, html
from dash.development.base_component import Component

from ..server.workspace import Workspace
from . import shell
from .scene import HERE, Scene, open_scene
from .widgets import download_link, note


def layout(scene: Scene, only: Sequence[str] = ()) -> Component:
    def file(label: str, name: str, **options: Any) -> Component:
        return download_link(
            label, scene.workspace.download_url(scene.ref, name, scene.view.candidate, **options)
        )

    summary = file("Summary only", "report.html", summary_only=True)
    offers = {
        "Report": ("One page that opens offline and prints well.", [summary]),
        "Candidates": ("The comparison of every model fitted.", [file("CSV", "candidates.csv")]),
    }
    if scene.shows_rows:
        offers["Report"][1].insert(0, file("Full report", "report.html"))
        offers |= {
            "Your rows": (
                "Every original row, with its cluster, probabilities and distance.",
                [file("CSV", "rows.csv"), file("Excel", "rows.xlsx")],
            ),
            "Bundle": (
                "The whole analysis, data included, for another Mixscope.",
                [file("Bundle", "analysis.mixscope")],
            ),
        }
    items = [
        html.Li([html.Div([html.Strong(title), note(words)]), html.Div(links, className="actions")])
        for title, (words, links) in offers.items()
        if title in only or not only
    ]
    return html.Ul(items, className="library downloads")


def register(app: Dash, workspace: Workspace) -> None:
    @shell.on_click(app, "download-open", HERE, rests=False)
    def offer(here: dict[str, Any]) -> None:
        scene = open_scene(workspace, here)
        shell.open_dialog(f"Download {scene.view.candidate}", layout(scene))
