"""The Dash app: the shell around every page, and the router that fills it."""

import logging
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import dash
from dash import Dash, Input, Output
from flask import Flask

from ..engine.errors import InputError
from .panels import shell
from .panels.widgets import heading

ASSETS = Path(__file__).resolve().parent.parent / "assets"
INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="LOGO">{%css%}</head>
<body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""


def create_dashboard(flask_app: Flask, workspace: Any, path_prefix: str = "/") -> Dash:
    """Add the page to `flask_app`. Browsers see it under `path_prefix`; Flask's routes start at "/"."""
    home = f"/{path_prefix.strip('/')}/".replace("//", "/")
    # Mantine needs React 19, and Dash would serve 18.
    dash._dash_renderer._set_react_version("19.2.4")  # type: ignore[no-untyped-call]
    app = Dash(
        __name__,
        server=flask_app,
        title="Mixscope",
        update_title=None,
        assets_folder=str(ASSETS),
        index_string=INDEX.replace("LOGO", f"{home}assets/logo.svg"),
        requests_pathname_prefix=home,
        routes_pathname_prefix="/",
        suppress_callback_exceptions=True,
        add_log_handler=False,
        on_error=_explain,
    )
    app.layout = shell.layout(home)
    shell.register(app)

    @app.callback(Output(shell.PAGE, "children"), Input(shell.URL, "pathname"), Input(shell.URL, "search"))
    def route(pathname: str, search: str) -> Any:
        path = "/" + pathname.removeprefix(home.rstrip("/")).lstrip("/")
        if path.startswith("/learn"):
            from . import lessons

            return lessons.page(path, dict(parse_qsl(search.lstrip("?"))))
        return heading("Mixscope")

    return app


def _explain(error: Exception) -> None:
    """A callback that fails changes nothing on the page, so the user's settings stay."""
    if isinstance(error, InputError):
        shell.notify(str(error), failed=True)
    else:
        logging.getLogger(__name__).error("A callback failed", exc_info=error)
        shell.notify("Something went wrong on the server. Your work is saved; try again.", failed=True)
