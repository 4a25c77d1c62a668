"""A table on the page: plain when it is short, a sortable grid when it is not, and always a CSV to save."""

import base64
from typing import Any

from dash import html
from dash.development.base_component import Component

from ..figures.chart import sentences
from ..figures.tables.sheet import Field, Sheet
from . import grid
from .widgets import aria_label, card, swatch, table

MOST_PLAIN_ROWS = 12
MOST_PLAIN_CELLS = 240


def sheet_card(sheet: Sheet, *below: Any, actions: Any = None) -> Component:
    return card(sheet.title, sheet_figure(sheet), *below, actions=actions)


def sheet_figure(sheet: Sheet, body: Any = None) -> Component:
    """`body` replaces the usual table."""
    if body is None and len(sheet):
        is_short = len(sheet) <= MOST_PLAIN_ROWS and len(sheet) * len(sheet.columns) <= MOST_PLAIN_CELLS
        body = _plain(sheet) if is_short else _grid(sheet)
    caption = [
        html.Span(sentences(sheet.reading, sheet.note)),
        html.Span(csv_link(sheet), className="save-chart"),
    ]
    marks: dict[str, Any] = {"data-sheet": sheet.name}
    return html.Figure([body, html.Figcaption(caption[: 2 if len(sheet) else 1])], className="chart", **marks)


def csv_link(sheet: Sheet) -> Component:
    address = f"data:text/csv;base64,{base64.b64encode(sheet.csv()).decode()}"
    label = aria_label(f"Save as CSV: {sheet.title}")
    return html.A("CSV", href=address, download=f"{sheet.name}.csv", **label)


def grid_column(field: Field) -> dict[str, Any]:
    longest = max((len(field.text(row)) for row in range(min(len(field.values), 200))), default=0)
    definition = grid.column(
        field.key, field.title, bool(field.number_format), longest, headerTooltip=field.help
    )
    if field.number_format.endswith("g"):
        definition["valueFormatter"] = {"function": f"params.data.{field.key}_text"}
    elif field.number_format:
        formatter = f"params.value == null ? '' : d3.format('{field.number_format}')(params.value)"
        definition["valueFormatter"] = {"function": formatter}
    if field.colours:
        style = {"function": f"params.data && params.data.{field.key}_style"}
        definition |= {"cellClass": "swatched", "cellStyle": style, "minWidth": definition["minWidth"] + 17}
    return definition


def grid_rows(sheet: Sheet) -> list[dict[str, Any]]:
    """The sheet's rows, with what `grid_column` reads besides the values."""
    rows = sheet.rows
    for field in sheet.columns:
        for index, row in enumerate(rows):
            if field.number_format.endswith("g"):  # d3 would write these with an exponent
                row[f"{field.key}_text"] = field.text(index)
            if field.colours:
                row[f"{field.key}_style"] = {"--swatch": field.colours[index]}
    return rows


def _grid(sheet: Sheet) -> Any:
    columns = [grid_column(field) for field in sheet.columns]
    return grid.grid(f"sheet-{sheet.name}", columns, len(sheet), rowData=grid_rows(sheet))


def _plain(sheet: Sheet) -> Component:
    def cell(field: Field, row: int) -> Any:
        return [swatch(field.colours[row]), field.text(row)] if field.colours else field.text(row)

    header = [
        html.Span(field.title, title=field.help) if field.help else field.title for field in sheet.columns
    ]
    rows = [[cell(field, row) for field in sheet.columns] for row in range(len(sheet))]
    words = [index for index, field in enumerate(sheet.columns) if not field.number_format]
    return table(header, rows, sheet.title, word_columns=words)
