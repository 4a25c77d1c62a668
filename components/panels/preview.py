"""The table as it was read, and the options that read it differently."""

import re
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import MATCH, Dash, Input, Output, State
from dash.development.base_component import Component

from ...engine.store.uploads import Upload
from ...engine.tables.table import ReadOptions, Table
from ..server.workspace import Workspace
from . import grid
from .fields import whole_number
from .widgets import READ_ON_PRESS, bullets, button, card, controls, folded, labelled, message, note

UPLOAD = "upload-id"  # a dcc.Store on the page
MOST_COLUMNS = 250
SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "tab": "Tab",
    "space": "Spaces",
    "aligned": "Two or more spaces",
    "|": "Bar",
    "none": "None",
}
DECIMALS = {".": "Point (1.5)", ",": "Comma (1,5)"}
ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030")
OPTION_STATES = tuple(
    State(f"read-{name}", "value")
    for name in ("sheet", "header", "separator", "decimal", "encoding", "missing")
)


def layout(upload: Upload) -> Component:
    table = upload.table
    options = _options(upload) if upload.rereadable else None
    if table is None:
        return card("This file could not be read", message(upload.problem, "error"), options)
    shown, first = table.columns[:MOST_COLUMNS], np.arange(min(table.n_rows, grid.BLOCK_ROWS))
    columns = [
        grid.column("c0", "Row", True, len(str(table.n_rows)), flex=0, width=48, cellClass="row-number"),
        *(
            grid.column(f"c{j}", column.name, column.values is not None, max(map(len, column.texts(first))))
            for j, column in enumerate(shown, 1)
        ),
    ]
    notes = list(table.notes)
    if len(shown) < len(table.columns):
        notes.append(f"The preview shows the first {MOST_COLUMNS} columns.")
    assumed = bullets(notes) if notes else None
    # Only a grid with a new id asks for its rows afresh, as it must when the file is read again.
    rows = grid.paged_grid({"preview": str(hash(upload.options))}, columns, table.n_rows, shown=5)
    return card("Preview", rows, assumed, options, id="preview")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output({"preview": MATCH}, "getRowsResponse"),
        Input({"preview": MATCH}, "getRowsRequest"),
        State(UPLOAD, "data"),
        prevent_initial_call=True,
    )
    def send_rows(request: dict[str, Any], upload_id: str) -> dict[str, Any]:
        return _block(workspace.uploads.table(upload_id), grid.requested_rows(request))


def read_options(
    sheet: str | None,
    header: Any,
    separator: str | None,
    decimal: str | None,
    encoding: str,
    codes: str | None,
) -> ReadOptions:
    """From the values of `OPTION_STATES`."""
    header_row = whole_number(header, "The header row", optional=True)
    # A comma with no space after it may be a decimal mark.
    missing = tuple(filter(None, map(str.strip, re.split(r";|,\s", codes or ""))))
    return ReadOptions(sheet or None, header_row, separator, decimal, encoding or None, missing)


def _block(table: Table, block: slice) -> dict[str, Any]:
    rows = np.arange(*block.indices(table.n_rows))
    cells = [column.texts(rows) for column in table.columns[:MOST_COLUMNS]]
    return {"rowData": grid.records(zip((rows + 1).tolist(), *cells, strict=True)), "rowCount": table.n_rows}


def _options(upload: Upload) -> Component:
    given = upload.options
    found = upload.table.options if upload.table else given
    sheets = list(upload.table.sheets) if upload.table else []

    def field(name: str, label: str, value: Any, worked_out: Any) -> dict[str, Any]:
        placeholder = "Automatic" if worked_out is None else f"Auto: {worked_out}"
        return {
            "id": f"read-{name}",
            "label": label,
            "value": value,
            "placeholder": placeholder,
            "w": 165,
            **READ_ON_PRESS,
        }

    def choice(name: str, label: str, names: dict[str, str]) -> Any:
        worked_out = names.get(getattr(found, name), getattr(found, name))
        return dmc.Select(
            data=labelled(names), allowDeselect=True, **field(name, label, getattr(given, name), worked_out)
        )

    inputs = controls(
        dmc.Autocomplete(data=sheets, **field("sheet", "Sheet", given.sheet or "", found.sheet)),
        dmc.NumberInput(
            min=0, hideControls=True, **field("header", "Header row", given.header_row, found.header_row)
        ),
        choice("separator", "Separator", SEPARATORS),
        choice("decimal", "Decimal mark", DECIMALS),
        dmc.Autocomplete(
            data=ENCODINGS, **field("encoding", "Encoding", given.encoding or "", found.encoding)
        ),
        dmc.TextInput(
            id="read-missing",
            label="More codes for missing",
            placeholder="Such as -99; 999",
            value="; ".join(given.missing_codes),
            **READ_ON_PRESS,
            w=346,
        ),
        button("Read again", "read-again", "restart"),
    )
    is_open = upload.table is None or given != ReadOptions()
    hint = note("Leave a box empty to have it worked out. Header row 0 means that the file has no header.")
    return folded("Reading options", inputs, hint, open=is_open)
