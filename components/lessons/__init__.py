"""The pages under /learn/: seven lessons and the simulator."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, dcc, html

from ..panels.widgets import heading, icon, message, stack
from ..server.workspace import Workspace
from . import bayes, coclustering, em, experiment, families, misleading, penalty, projection, simulator
from .layout import address, learn_page, lesson_page
from .live import LiveFits
from .redraw import register_part

LESSONS = tuple(
    module.LESSON for module in (em, families, penalty, bayes, coclustering, projection, misleading)
)


def page(path: str, query: Mapping[str, str]) -> Any:
    """The page at a path such as /learn/em, with its controls as the query sets them."""
    name = path.removeprefix("/learn").strip("/")
    if name == "simulator":
        return learn_page(
            name, simulator.TITLE, simulator.IDEA, simulator.layout(query), experiment.layout(query)
        )
    for lesson in LESSONS:
        if lesson.name == name:
            return lesson_page(lesson, LESSONS, query)
    return _contents(missing=bool(name))


def register(app: Dash, workspace: Workspace) -> None:
    fits = LiveFits(workspace)
    for part in (*(part for lesson in LESSONS for part in lesson.parts), simulator.PART):
        register_part(app, part, fits)
    simulator.register(app, workspace)
    experiment.register(app, LiveFits(workspace, max(1, workspace.settings.limits.live_fits // 2)))


def _contents(missing: bool) -> Any:
    entries: list[tuple[Any, str, str, str]] = [
        (number, lesson.name, lesson.title, lesson.idea) for number, lesson in enumerate(LESSONS, start=1)
    ]
    entries.append((icon("settings"), "simulator", simulator.TITLE, simulator.IDEA))
    cards = [
        dcc.Link(
            [html.Span(mark, className="place"), html.H2(title), html.P(idea, className="muted")],
            href=address(name),
            className="card",
        )
        for mark, name, title, idea in entries
    ]
    lead = (
        "Short lessons, each with something to move, computed live by the engine that fits your data. "
        "A lesson’s address holds its settings, so a link hands out exactly what you see."
    )
    return html.Div(
        stack(
            heading("Learn model-based clustering", lead),
            message("There is no lesson at that address. Choose one below.", "warning") if missing else None,
            html.Ol([html.Li(link) for link in cards], className="course"),
        ),
        className="learn",
    )
