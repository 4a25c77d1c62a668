"""The place where a file is dropped, chosen or pasted. assets/upload.js does the sending."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from ..server.settings import ServerSettings
from .widgets import icon

OPEN = "open"


def layout(settings: ServerSettings, title: str, hint: str, *others: Any, target: str = OPEN) -> Component:
    """The file's own page opens when it has arrived, unless `target` names a Store to take its id."""
    marks: dict[str, Any] = {
        "data-upload": target,
        "data-home": settings.path_prefix,
        "data-limit-mb": settings.limits.upload_mb,
    }
    chooser: dict[str, Any] = {"data-choose-file": "", "className": "button primary"}
    parts = [
        html.Span(icon("upload"), className="dropzone-icon"),
        html.P(title, className="dropzone-title"),
        html.P(hint, className="muted"),
        html.Div([html.Button("Choose a file", **chooser), *others], className="actions"),
        html.Div(className="upload-bar"),
        html.P(className="upload-status", role="status"),
    ]
    return html.Div(parts, className="dropzone", **marks)
