"""Whether each component fits its rows."""

from dash.development.base_component import Component

from ..figures.qq import qq_chart
from ..figures.tables.clusters import checks_sheet
from ..figures.tables.rows import outlying_sheet
from .scene import Scene
from .selected_rows import points_card
from .sheets import sheet_card
from .widgets import message, stack


def layout(scene: Scene) -> Component:
    view = scene.view
    flags = sheet_card(checks_sheet(view))
    if not scene.shows_rows:
        return stack(flags, message("The Q-Q plots draw single rows, so a summary leaves them out."))
    none_far = message("No row lies far from every cluster.", "success")
    return stack(
        flags,
        points_card(scene, qq_chart(view, look=scene.look)),
        sheet_card(outlying_sheet(view)) if view.outlying_count else none_far,
    )
