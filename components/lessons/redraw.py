"""The callbacks of a part.

The browser keeps one request in flight and then sends the newest values, so a dragged slider redraws as
fast as the server answers and never queues up work. Only the figures change, so Plotly updates in place.
"""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, no_update, set_props

from ...engine.errors import InputError
from ..figures.theme import Look
from ..panels.shell import SCHEME
from ..panels.widgets import message, stats
from .controls import Value
from .drawing import for_watching
from .lesson import Part, Stage
from .live import LiveFits, NotYet


def read_request(part: Part, request: Any) -> dict[str, Value]:
    """What the browser sends is checked like anything else that comes from outside."""
    sent = request if isinstance(request, dict) else {}
    return {control.name: control.read(sent.get(control.name)) for control in part.controls}


def register_part(app: Dash, part: Part, fits: LiveFits) -> None:
    _register_browser_side(app, part)
    shown = [Output(part.id(f"{plot.name}-plot"), "figure") for plot in part.plots]
    shown += [Output(part.id(name), "children") for name in ("stats", "says", "detail", *part.cells)]

    @app.callback(
        *shown,
        Output(part.id("problem"), "children"),
        Input(part.id("request"), "data"),
        Input(SCHEME, "data"),
        Input(part.id("retry"), "n_intervals"),
        running=[(Output(part.id("busy"), "data"), True, False)],
    )
    def redraw(request: Any, scheme: str, retries: int | None) -> list[Any]:
        try:
            scene = part.draw(Stage(Look(dark=scheme == "dark"), fits), **read_request(part, request))
        except NotYet as wait:
            set_props(part.id("retry"), {"max_intervals": (retries or 0) + 1})
            return [*[no_update] * len(shown), message(str(wait))]
        except InputError as error:
            return [*[no_update] * len(shown), message(str(error), "error")]
        words = [stats(scene.stats.items()), scene.says, scene.detail]
        return [*map(for_watching, scene.charts), *words, *(scene.cells[name] for name in part.cells), None]


def _register_browser_side(app: Dash, part: Part) -> None:
    def run(function: str, *dependencies: Any) -> None:
        name = ClientsideFunction("lessons", function)
        app.clientside_callback(name, *dependencies, prevent_initial_call=True)

    setup, busy = State(part.id("setup"), "data"), part.id("busy")
    values = [Input(part.id(control.name), "value") for control in part.controls]
    run("send", Input(busy, "data"), *values, State(part.id("request"), "data"), setup)
    run("reset", Input(part.id("reset"), "n_clicks"), setup)
    if part.player:
        slider = part.id(part.player.slider.name)
        run(
            "play",
            *(Input(part.id(name), "n_clicks") for name in ("play", "forward", "reset")),
            Input(part.id("tick"), "n_intervals"),
            State(part.id("tick"), "disabled"),
            State(busy, "data"),
            *(State(slider, name) for name in ("id", "value", "min", "max")),
            setup,
        )
