"""The repeated experiment: how often is each K chosen?

The browser asks for one repeat at a time and keeps the tally. So the server holds no job, a class takes
turns, and closing the page ends the work.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, no_update
from pydantic import Field, TypeAdapter, ValidationError

from ...engine.errors import InputError
from ...engine.mixture.results import model_identity
from ...engine.simulator import EXTRA_K, MAX_REPEATS, Design, Outcome, run_repeat
from ...engine.wording import counted
from ..figures.chart import Chart
from ..figures.theme import Look
from ..panels.shell import SCHEME
from ..panels.widgets import aria_label, button, card, stats
from .controls import Choice, read_address
from .drawing import for_watching, paired_bars
from .layout import RETRY_MILLISECONDS, plot_frame, setup
from .lesson import Plot
from .live import LiveFits, NotYet
from .simulator import PART, read_design

REPEATS = Choice("repeats", "Repeats", {str(n): str(n) for n in (10, 20, 50, 100, MAX_REPEATS)}, "20")
PLOT = Plot(
    "chosen-k", "How often each K is chosen", "Each repeat draws new rows from the same true mixture."
)
RUN, TALLY, NEXT = "experiment-run", "experiment-tally", "experiment-next"
PAUSE_MILLISECONDS = 20


@dataclass(frozen=True)
class Tally:
    design: Design
    outcomes: Annotated[tuple[Outcome, ...], Field(max_length=MAX_REPEATS)] = ()
    running: bool = False
    clicks: int = 0  # of the button so far; counting them loses none when requests overtake each other


TALLIES = TypeAdapter(Tally)


def layout(query: Mapping[str, str]) -> Any:
    repeats = read_address([REPEATS], query)[0][REPEATS.name]
    live: dict[str, Any] = {"aria-live": "polite"}
    controls = [
        REPEATS.widget("experiment-repeats", repeats),
        button("Run", RUN, primary=True),
        dmc.Progress(id="experiment-progress", value=0, **aria_label("Repeats done")),
    ]
    bench = [
        html.Div(controls, className="bench-controls"),
        html.Div(id="experiment-stats", className="bench-stats"),
        html.Div(plot_frame(PLOT, "experiment-plot"), className="bench-plots"),
        html.Div(id="experiment-says", className="bench-says", **live),
    ]
    return card(
        "Repeat the experiment",
        html.Div(bench, className="bench"),
        dcc.Store(id=TALLY),
        dcc.Store(id="experiment-setup", data=setup("experiment", [REPEATS])),
        dcc.Interval(id=NEXT, interval=PAUSE_MILLISECONDS, max_intervals=0),
        lead=(
            f"One sample can be lucky. Each repeat searches all families, from K = 1 to {EXTRA_K} above the "
            "truth."
        ),
        id="part-experiment",
    )


def register(app: Dash, fits: LiveFits) -> None:
    app.clientside_callback(
        ClientsideFunction("lessons", "remember"),
        Input("experiment-repeats", "value"),
        State("experiment-setup", "data"),
        prevent_initial_call=True,
    )

    @app.callback(
        Output(TALLY, "data"),
        Output(NEXT, "max_intervals"),
        Output(NEXT, "interval"),
        Output(RUN, "children"),
        Output("experiment-progress", "value"),
        Output("experiment-plot", "figure"),
        Output("experiment-stats", "children"),
        Output("experiment-says", "children"),
        Input(RUN, "n_clicks"),
        Input(NEXT, "n_intervals"),
        Input(PART.id("request"), "data"),
        Input(SCHEME, "data"),
        State("experiment-repeats", "value"),
        State(TALLY, "data"),
    )
    def advance(
        clicks: int | None, ticks: int | None, request: Any, scheme: str, repeats: str, saved: Any
    ) -> Any:
        wanted, before = int(REPEATS.read(repeats)), _read_tally(saved)
        try:
            design = read_design(request)
        except InputError:  # the part above says what is wrong
            design = before.design
        tally = steered(before, design, clicks or 0, wanted)
        blank = not (before.outcomes or before.running or tally.running) and before.design.k == design.k
        if blank and ctx.triggered_id == PART.id("request"):
            return no_update
        pause, problem = PAUSE_MILLISECONDS, ""
        try:
            if tally.running and before.running:  # the click itself is answered at once
                outcomes = (*tally.outcomes, fits(run_repeat, design, len(tally.outcomes)))
                tally = replace(tally, outcomes=outcomes, running=len(outcomes) < wanted)
        except NotYet as wait:
            pause, problem = RETRY_MILLISECONDS, str(wait)
        except InputError as error:
            tally, problem = replace(tally, running=False), str(error)
        done = len(tally.outcomes)
        return (
            TALLIES.dump_python(tally, mode="json"),
            (ticks or 0) + tally.running,
            pause,
            "Stop" if tally.running else "Continue" if 0 < done < wanted else "Run",
            min(100, 100 * done / wanted),
            for_watching(_chart(tally, Look(dark=scheme == "dark"))),
            stats(_figures(tally).items()),
            problem or _finding(tally),
        )


def steered(tally: Tally, design: Design, clicks: int, wanted: int) -> Tally:
    """The tally after the student's moves: a new design empties it, and the button starts and stops it."""
    if design != tally.design:
        tally = Tally(design, clicks=tally.clicks)
    if (clicks - tally.clicks) % 2:
        afresh = not tally.running and len(tally.outcomes) >= wanted
        tally = replace(tally, running=not tally.running, outcomes=() if afresh else tally.outcomes)
    return replace(tally, clicks=clicks, running=tally.running and len(tally.outcomes) < wanted)


def _read_tally(saved: Any) -> Tally:
    try:
        return TALLIES.validate_python(saved)
    except ValidationError:
        return Tally(Design())


def _chart(tally: Tally, look: Look) -> Chart:
    ks, truth = tally.design.search_settings.k_values, tally.design.k
    choices = {
        "BIC": Counter(outcome.by_bic.k for outcome in tally.outcomes),
        "ICL": Counter(outcome.by_icl.k for outcome in tally.outcomes),
    }
    names = [f"{k} (true)" if k == truth else k for k in ks]
    series = {name: [counts[k] for k in ks] for name, counts in choices.items()}
    chart = paired_bars(names, series, x_title="K chosen", y_title="Repeats", look=look)
    chart.layout["yaxis"] |= {"range": [0, 1.15 * max(len(tally.outcomes), 5)], "tickformat": "d"}
    for trace in chart.data:
        trace |= {"text": [count or "" for count in map(int, trace["y"])], "texttemplate": "%{text}"}
    return chart


def _figures(tally: Tally) -> dict[str, str]:
    outcomes, truth = tally.outcomes, model_identity(tally.design.candidate)
    hits = {
        "BIC finds the true K": sum(outcome.by_bic.k == truth.k for outcome in outcomes),
        "ICL finds the true K": sum(outcome.by_icl.k == truth.k for outcome in outcomes),
        "BIC finds K and family": sum(model_identity(outcome.by_bic) == truth for outcome in outcomes),
    }
    shares = {name: f"{count / len(outcomes):.0%}" if outcomes else "–" for name, count in hits.items()}
    return {"Repeats done": str(len(outcomes)), **shares}


def _finding(tally: Tally) -> str:
    if tally.running:
        return "Running."
    if not tally.outcomes:
        return "Press Run. Changing the truth above clears the count."
    ks, truth = [outcome.by_bic.k for outcome in tally.outcomes], tally.design.k
    fewer, more = sum(k < truth for k in ks), sum(k > truth for k in ks)
    return (
        f"In {counted(len(ks), 'repeat')}, BIC chose the true K = {truth} in {ks.count(truth)}, "
        f"fewer components in {fewer} and more in {more}."
    )
