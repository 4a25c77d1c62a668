"""The small pieces that every page is made of. Text given to them stays text."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

Tone = Literal["info", "success", "warning", "error"]
TONE_ICONS = {"info": "info", "success": "check", "warning": "alert", "error": "alert"}
# For every box that a button reads. Mantine otherwise hands its value over on a timer, which a key or a click
# can overtake. With this it does so within the very event of Enter, or of leaving the box.
READ_ON_PRESS: Mapping[str, Any] = MappingProxyType({"debounce": True})
# For a button that reads live controls. assets/page.js holds its press until their changes have landed.
PATIENT: Mapping[str, Any] = MappingProxyType({"data-patient": True})


def icon(name: str) -> Component:
    """One of the drawings in assets/icons.css, in the colour of the text around it."""
    return html.Span(className=f"icon icon-{name}")


def heading(title: str, lead: Any = None, actions: Any = None) -> Component:
    """The top of a page: its one `h1`, a line that says what it is for, and its buttons."""
    words = [html.H1(title), html.P(lead, className="lead") if lead else None]
    return html.Div([html.Div(words), html.Div(actions, className="actions")], className="page-heading")


def card(title: str | None, *children: Any, lead: Any = None, actions: Any = None, **props: Any) -> Component:
    """A titled surface. `actions` stand at the right of the title."""
    words = html.Div([html.H2(title), html.P(lead, className="muted") if lead else None])
    head = [html.Div([words, html.Div(actions, className="actions")], className="card-head")] if title else []
    return html.Section([*head, *children], className=f"card {props.pop('className', '')}", **props)


def columns(
    *children: Any, split: Literal["even", "wide-left", "wide-right", "two-to-three", "three-to-two"] = "even"
) -> Component:
    """Side by side on a laptop, one above the other on a phone."""
    return html.Div(list(children), className=f"columns {split}")


def stack(*children: Any, **props: Any) -> Component:
    return html.Div([child for child in children if child is not None], className="stack", **props)


def controls(*children: Any) -> Component:
    """A row of inputs that wraps."""
    return html.Div([child for child in children if child is not None], className="controls")


def message(text: Any, tone: Tone = "info", action: Any = None) -> Component:
    """A notice in the flow of the page. Screen readers announce an error at once."""
    parts = [icon(TONE_ICONS[tone]), html.Div(text, className="message-text"), action]
    return html.Div(parts, className=f"message {tone}", role="alert" if tone == "error" else "status")


def note(text: Any) -> Component:
    return html.P(text, className="muted")


def folded(summary: Any, *children: Any, **props: Any) -> Component:
    """Something that most people can leave closed."""
    return html.Details([html.Summary(summary), stack(*children)], className="folded", **props)


def button(label: str, id: Any, icon_name: str | None = None, primary: bool = False, **props: Any) -> Any:
    left = icon(icon_name) if icon_name else None
    return dmc.Button(label, id=id, leftSection=left, variant="filled" if primary else "default", **props)


def link_button(label: str, href: str, icon_name: str | None = None, primary: bool = False) -> Component:
    """A link to another page of the app that looks like a button."""
    content = [icon(icon_name) if icon_name else None, label]
    return dcc.Link(content, href=href, className="button primary" if primary else "button")


def download_link(label: str, href: str, primary: bool = False) -> Component:
    return html.A(
        [icon("download"), label], href=href, download="", className="button" + " primary" * primary
    )


def stats(figures: Iterable[tuple[str, str]], **props: Any) -> Component:
    """A row of headline numbers, given as (label, value)."""
    items = [html.Div([html.Dt(label), html.Dd(value)]) for label, value in figures]
    return html.Dl(items, className="stats", **props)


def swatch(colour: str) -> Component:
    return html.Span(className="swatch", style={"background": colour})


def table(
    header: Sequence[Any],
    rows: Iterable[Sequence[Any]],
    label: str,
    word_columns: Sequence[int] = (),
    **props: Any,
) -> Component:
    """A short table whose first cell names each row. Cells align right, except in `word_columns`."""
    styles = ["words" if index in word_columns else None for index in range(len(header))]

    def line(row: Sequence[Any]) -> Component:
        cells = [html.Td(cell, className=style) for cell, style in zip(row[1:], styles[1:], strict=False)]
        return html.Tr([html.Th(row[0], scope="row"), *cells])

    titles = [html.Th(name, scope="col", className=style) for name, style in zip(header, styles, strict=True)]
    head, body = html.Thead(html.Tr(titles)), html.Tbody([line(row) for row in rows])
    props = {"aria-label": label, "role": "group", "tabIndex": 0, "className": "table", **props}
    return html.Div(html.Table([head, body]), **props)


def aria_label(text: str) -> dict[str, Any]:
    """The name of a control that shows no label, to be unpacked among its properties."""
    return {"aria-label": text}


def copyable(text: str, label: str, prose: bool = False) -> Component:
    """Text with a button that copies it. assets/page.js serves the button."""
    marks: dict[str, Any] = {"data-copy": "", "className": "button", **aria_label(f"Copy: {label}")}
    shown = html.P(text) if prose else html.Code(text)
    return html.Div([shown, html.Button([icon("copy"), "Copy"], **marks)], className="copyable")


def labelled(choices: Mapping[str, str]) -> list[dict[str, str]]:
    """The `data` of a Mantine select, from each value's words."""
    return [{"value": value, "label": text} for value, text in choices.items()]


def bullets(lines: Iterable[str]) -> Component:
    return html.Ul([html.Li(line) for line in lines], className="notes")
