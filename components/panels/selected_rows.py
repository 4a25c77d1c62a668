"""The rows behind the points that the user selects in a plot."""

from typing import Any

from dash import ALL, MATCH, Dash, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component

from ..figures.chart import Chart
from ..figures.points import MOST_POINTS, selected_rows
from ..figures.tables.rows import selected_sheet
from ..server.workspace import Workspace
from . import grid
from .charts import chart_card
from .scene import HERE, Scene, open_scene
from .sheets import grid_column, grid_rows, sheet_figure
from .widgets import note


def points_card(scene: Scene, chart: Chart, actions: Any = None, above: Any = None) -> Component:
    """A chart of rows, with room beneath it for those selected."""
    if not scene.shows_rows or (chart.layout.get("dragmode") != "lasso" and "scene" not in chart.layout):
        return chart_card(chart, actions=actions, above=above)
    hint = (
        "Click a point" + ("" if "scene" in chart.layout else ", or drag around some,") + " to list the rows."
    )
    listing = html.Div(note(hint), id="selected-rows")
    return chart_card(chart, listing, id={"points": chart.name}, actions=actions, above=above)


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("selected-rows", "children"),
        Input({"points": ALL}, "selectedData"),
        Input({"points": ALL}, "clickData"),
        HERE,
        prevent_initial_call=True,
    )
    def list_rows(_selections: Any, _clicks: Any, here: dict[str, Any]) -> Any:
        if not (numbers := selected_rows(ctx.triggered[0]["value"])):
            return note("No rows are selected.")
        sheet = selected_sheet(open_scene(workspace, here).view, numbers, MOST_POINTS)
        # Only a new grid asks for its rows afresh.
        id = {"selection": str(hash(tuple(numbers)))}
        body = grid.paged_grid(id, [grid_column(field) for field in sheet.columns], len(sheet), shown=8)
        return [dcc.Store(id="selected-numbers", data=numbers), sheet_figure(sheet, body)]

    @app.callback(
        Output({"selection": MATCH}, "getRowsResponse"),
        Input({"selection": MATCH}, "getRowsRequest"),
        State("selected-numbers", "data"),
        HERE,
        prevent_initial_call=True,
    )
    def send_rows(request: dict[str, Any], numbers: list[int], here: dict[str, Any]) -> dict[str, Any]:
        sheet = selected_sheet(open_scene(workspace, here).view, numbers[grid.requested_rows(request)])
        return {"rowData": grid_rows(sheet), "rowCount": len(numbers)}
