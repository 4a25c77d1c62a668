"""What surrounds every page: the header, the colour scheme, the address and the passing notices."""

import logging
import time
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, ctx, dcc, html, set_props

from ...engine.errors import InputError
from .widgets import aria_label, icon, stack

URL = "url"  # the one dcc.Location
SCHEME = "colour-scheme"  # a dcc.Store whose data is "light" or "dark"
PAGE = "page"
RELOAD = "reload"  # a dcc.Store; any new value draws the page again
DIALOG = "dialog"
DESTINATION = "destination"
DRAFT = "draft"  # a dcc.Store of the settings not yet fitted, which the tab keeps through a reload
FIRST_FOCUS: Mapping[str, Any] = MappingProxyType({"data-autofocus": True})  # where a dialog starts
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
            dcc.Store(id=DRAFT, storage_type="session"),
            html.Header(header, className="site-header"),
            html.Main(id=PAGE, tabIndex=-1),
            dmc.Modal(id=DIALOG, size="lg", padding="lg", closeButtonProps=aria_label("Close")),
            dmc.NotificationContainer(id="notices", position="bottom-center"),
        ],
        theme=theme,
        defaultColorScheme="auto",
    )


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("mixscope", "followColourScheme"),
        Output(SCHEME, "data"),
        Output(RELOAD, "data"),  # so that the router waits for the scheme
        Input(SCHEME, "id"),
    )
    app.clientside_callback(ClientsideFunction("mixscope", "pageDrawn"), Input(PAGE, "children"))
    app.clientside_callback(
        ClientsideFunction("mixscope", "go"), Input(DESTINATION, "data"), prevent_initial_call=True
    )


def on_click(app: Dash, id: Any, *states: Any, rests: bool = True) -> Callable[[Callable[..., None]], None]:
    """Run the decorated function with the states' values when the button is pressed.

    An `id` with wildcards serves many buttons, and `ctx.triggered_id` tells which was pressed.
    The button rests while its request runs, so that a second click does not act twice. One that only opens
    a dialog should not, since a disabled button loses the keyboard's focus.
    """

    def attach(action: Callable[..., None]) -> None:
        resting = [(Output(id, "disabled"), True, False)] if rests else None

        @app.callback(inputs=[Input(id, "n_clicks"), *states], prevent_initial_call=True, running=resting)
        def pressed(_: Any, *values: Any) -> None:
            # Dash also calls when the button merely enters the page.
            if ctx.triggered_id and ctx.triggered[0]["value"]:
                action(*values)

    return attach


def open_dialog(title: str, *children: Any) -> None:
    """From inside a callback. The dialog stands outside the page, so a redraw spares what is typed in it."""
    set_props(DIALOG, {"opened": True, "title": title, "children": stack(*children)})


def dialog_buttons(*buttons: Any) -> Any:
    return html.Div(list(buttons), className="actions dialog-buttons")


def close_dialog() -> None:
    set_props(DIALOG, {"opened": False})


def go(address: str, leaving: str | None = None) -> None:
    """From inside a callback, move to another page as a link would. Back leads to `leaving`, if given."""
    close_dialog()
    set_props(DESTINATION, {"data": {"address": address, "leaving": leaving, "at": time.time()}})


def redraw(keep_dialog: bool = False) -> None:
    """From inside a callback, draw the present page again.

    A button outside any dialog keeps it: the user may have opened one while the answer was on its way.
    """
    if not keep_dialog:
        close_dialog()
    set_props(RELOAD, {"data": time.time()})


def explanation(error: Exception) -> str:
    """What to tell the user. A fault of ours goes to the log, and never to the page."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger(__name__).error("The page failed", exc_info=error)
    return "Something went wrong on the server, and its log has the details. Your analyses are saved."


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
