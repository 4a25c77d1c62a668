"""A chart on the page: the graph, its line on how to read it, and buttons that save it."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from ..figures.chart import Chart, sentences
from .sheets import csv_link
from .widgets import card


def figure(chart: Chart, id: Any = None) -> Component:
    """The graph with its caption. assets/page.js serves the two buttons."""
    graph = dcc.Graph(
        id=id or f"chart-{chart.name}",
        figure=chart.figure,
        config=chart.config,  # type: ignore[arg-type]
        style={"height": chart.layout.get("height", 420)},
    )
    saving: list[Any] = [html.Button(kind.upper(), **_saving(chart, kind)) for kind in ("svg", "png")]
    saving += [csv_link(chart.sheet)] if chart.sheet else []
    caption = [html.Span(sentences(chart.reading, chart.note)), html.Span(saving, className="save-chart")]
    marks: dict[str, Any] = {"data-chart": chart.name}
    return html.Figure([graph, html.Figcaption(caption)], className="chart", **marks)


def chart_card(
    chart: Chart, *below: Any, id: Any = None, actions: Any = None, above: Any = None
) -> Component:
    return card(chart.title, above, figure(chart, id), *below, actions=actions)


def _saving(chart: Chart, kind: str) -> dict[str, Any]:
    return {"data-save-chart": kind, "aria-label": f"Save as {kind.upper()}: {chart.title}"}
