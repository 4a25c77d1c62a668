"""A lesson as a page. The frames are drawn at once, and `redraw.py` fills them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from dash import dcc, get_relative_path, html

from ..figures.chart import Chart
from ..panels.charts import figure
from ..panels.widgets import aria_label, button, card, heading, icon, link_button, message, stack, table
from .controls import Control, Value, read_address
from .formula import formula, prose
from .lesson import Answer, Lesson, Part, Plot, Question

RETRY_MILLISECONDS = 1500


def lesson_page(lesson: Lesson, course: Sequence[Lesson], query: Mapping[str, str]) -> Any:
    index = course.index(lesson)
    formulas = [
        html.Figure([html.Figcaption(caption), formula(latex)]) for caption, latex in lesson.formulas.items()
    ]
    words = html.Div([html.P(prose(paragraph)) for paragraph in lesson.text], className="lesson-text")
    neighbours = [(other.name, other.title) for other in course] + [("simulator", "The simulator")]
    return learn_page(
        lesson.name,
        lesson.title,
        f"Lesson {index + 1} of {len(course)} · {lesson.idea}",
        card(None, words, html.Div(formulas, className="lesson-formulas"), className="lesson-idea"),
        *(part_card(part, query) for part in lesson.parts),
        card("Check yourself", html.Div(list(map(_question, lesson.questions)), className="questions")),
        html.Nav(
            [
                _link(*neighbours[index - 1], icon_name="back") if index else html.Span(),
                _link(*neighbours[index + 1], icon_name="arrow", primary=True),
            ],
            className="lesson-next",
            **aria_label("Previous and next lesson"),
        ),
    )


def learn_page(name: str, title: str, lead: str, *cards: Any) -> Any:
    top = heading(title, lead, _link("", "All lessons", icon_name="book"))
    marks: dict[str, Any] = {"data-address": address(name)}
    return html.Div(stack(top, *cards), className="learn", **marks)


def part_card(part: Part, query: Mapping[str, str], *actions: Any) -> Any:
    values, problems = read_address(part.controls, query)
    widgets = [
        control.widget(part.id(control.name), values[control.name])
        for control in part.controls
        if control.name not in part.in_sheet
    ]
    live: dict[str, Any] = {"aria-live": "polite"}
    bench = [
        html.Div([*widgets, _player(part), *actions], className="bench-controls"),
        html.Div(id=part.id("stats"), className="bench-stats"),
        html.Div(
            [_sheet(part, values), *(_plot(part, plot) for plot in part.plots)], className="bench-plots"
        ),
        html.Div(id=part.id("says"), className="bench-says", **live),
        html.Div(id=part.id("detail"), className="bench-detail"),
    ]
    arrangement = "with-sheet" if part.sheet else "one-plot" if len(part.plots) == 1 else ""
    return card(
        part.title,
        *(message(problem, "warning") for problem in problems),
        html.Div(id=part.id("problem")),
        html.Div(bench, className=f"bench {arrangement}"),
        dcc.Store(id=part.id("setup"), data=setup(part.name, part.controls)),
        dcc.Store(id=part.id("request"), data=values),
        dcc.Store(id=part.id("busy"), data=False),
        dcc.Interval(id=part.id("retry"), interval=RETRY_MILLISECONDS, max_intervals=0),
        lead=prose(part.prompt),
        actions=button("Reset", part.id("reset"), "restart", size="xs", **aria_label(f"Reset: {part.title}")),
        id=f"part-{part.name}",
    )


def setup(part: str, controls: Sequence[Control]) -> dict[str, Any]:
    """What assets/lessons.js needs to know of a part."""
    return {"part": part, "defaults": [[control.name, control.default] for control in controls]}


def plot_frame(plot: Plot, id: str) -> Any:
    """A titled place for a chart that is yet to come."""
    clear = "rgba(0,0,0,0)"
    hidden = {"visible": False}
    blank = {"xaxis": hidden, "yaxis": hidden, "paper_bgcolor": clear, "plot_bgcolor": clear}
    chart = Chart(plot.name, plot.title, plot.reading, [], blank)
    return html.Div([html.H3(plot.title), figure(chart, id)], className="lesson-plot")


def _plot(part: Part, plot: Plot) -> Any:
    frame = plot_frame(plot, part.id(f"{plot.name}-plot"))
    if not plot.drags:
        return frame
    followers = [{"id": part.id(slider.name), **asdict(slider)} for slider in plot.drags]
    marks: dict[str, Any] = {"data-drags": json.dumps(followers)}
    return html.Div(frame, **marks)


def _player(part: Part) -> Any:
    if part.player is None:
        return None
    buttons = [
        button("Play", part.id("play"), "play", primary=True, w=104),
        button("Step", part.id("forward"), "step"),
        dcc.Interval(id=part.id("tick"), interval=part.player.milliseconds, disabled=True),
    ]
    return html.Div(buttons, className="actions")


def _sheet(part: Part, values: Mapping[str, Value]) -> Any:
    if part.sheet is None:
        return None
    entries = {name: html.Span(id=part.id(name)) for name in part.cells}
    for control in part.controls:
        entries[control.name] = control.widget(part.id(control.name), values[control.name], labelled=False)
    rows = [[title, *(entries[name] for name in row)] for title, row in part.sheet.rows.items()]
    return html.Div(table(part.sheet.header, rows, part.sheet.label), className="lesson-sheet")


def _question(question: Question) -> Any:
    """Each answer unfolds to say why it is right or wrong."""
    answers = [
        html.Details(
            [
                html.Summary(prose(answer.text)),
                html.P([icon("check" if answer.right else "alert"), html.Span(_verdict(answer))]),
            ],
            className="answer right" if answer.right else "answer wrong",
        )
        for answer in question.answers
    ]
    return html.Div([html.H3(prose(question.text)), *answers], className="question")


def _verdict(answer: Answer) -> list[Any]:
    return [html.B("Right. " if answer.right else "Not so. "), *prose(answer.why)]


def _link(name: str, title: str, **style: Any) -> Any:
    return link_button(title, address(name), **style)


def address(name: str) -> str:
    """Of a page under /learn/, with the server's path prefix."""
    return str(get_relative_path(f"/learn/{name}"))
