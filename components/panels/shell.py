"""What surrounds every page: the header, the colour scheme, the address and the passing notices."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, dcc, html, set_props

from .widgets import aria_label, icon

URL = "url"  # the one dcc.Location
SCHEME = "colour-scheme"  # a dcc.Store whose data is "light" or "dark"
PAGE = "page"
RELOAD = "reload"  # a dcc.Store; any new value draws the page again
DESTINATION = "destination"
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
# Mantine's greys for dark surfaces, from text to background, tinted to match assets/base.css.
DARK = "#e6e8ee #c3c8d4 #a3aab9 #858d9e #3b414e #2e333e #242831 #1b1e25 #16181e #111318"


def layout(home: str) -> Any:
    theme = {
        "fontFamily": FONT,
        "headings": {"fontFamily": FONT},
        "primaryColor": "indigo",
        "primaryShade": 8,
        "defaultRadius": "md",
        "cursorType": "pointer",
        "respectReducedMotion": True,
        "colors": {"dark": DARK.split()},
    }
    toggle = dmc.ColorSchemeToggle(
        id="scheme-toggle",
        lightIcon=icon("moon"),
        darkIcon=icon("sun"),
        variant="subtle",
        color="gray",
        size="lg",
        **aria_label("Switch between light and dark"),
    )
    links = [dcc.Link("Analyses", href=home), dcc.Link("Learn", href=f"{home}learn/")]
    brand = dcc.Link([html.Span(className="logo"), "Mixscope"], href=home, className="brand")
    header = html.Div([brand, html.Nav(links, **aria_label("Main")), toggle], className="header-row")
    return dmc.MantineProvider(
        [
            dcc.Location(id=URL, refresh=False),
            dcc.Store(id=SCHEME),
            dcc.Store(id=RELOAD),
            dcc.Store(id=DESTINATION),
            html.Header(header, className="site-header"),
            html.Main(id=PAGE, tabIndex=-1),
            dmc.NotificationContainer(id="notices", position="bottom-center"),
        ],
        theme=theme,
        defaultColorScheme="auto",
    )


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("mixscope", "followColourScheme"),
        Output(SCHEME, "data"),
        Input(SCHEME, "id"),
    )
    app.clientside_callback(
        ClientsideFunction("mixscope", "go"), Input(DESTINATION, "data"), prevent_initial_call=True
    )


def go(address: str) -> None:
    """From inside a callback, move to another page of the app, as a link would."""
    set_props(DESTINATION, {"data": {"address": address, "at": time.time()}})


def redraw() -> None:
    """From inside a callback, draw the present page again."""
    set_props(RELOAD, {"data": time.time()})


def notify(text: str, failed: bool = False) -> None:
    """From inside a callback, show a passing notice. A failure stays longer."""
    notice = {
        "action": "show",
        "message": text,
        "color": "red" if failed else "teal",
        "autoClose": 12000 if failed else 4000,
        "withBorder": True,
        "closeButtonProps": aria_label("Close"),
    }
    set_props("notices", {"sendNotifications": [notice]})
