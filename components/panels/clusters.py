"""What the clusters are like, in the user's own columns."""

from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from ..figures.pairs import MOST_COLUMNS, pairs_chart, telling_columns
from ..figures.profile import profile_chart
from ..figures.tables.clusters import correlations_sheet, means_sheet, sizes_sheet
from . import options
from .charts import chart_card
from .scene import Scene
from .selected_rows import points_card
from .sheets import sheet_card
from .widgets import labelled, stack

SCALES = {"standard": "Standardised", "fitted": "As fitted"}


def layout(scene: Scene) -> Component:
    view, look, scale = scene.view, scene.look, scene.option("scale", SCALES)
    profile = profile_chart(view, standardised=scale == "standard", look=look)
    names = {str(index): label for index, label in enumerate(view.analysis.matrix.labels)}
    asked = [key for key in dict.fromkeys(scene.query.get("pairs", "").split(",")) if key in names]
    pairs = pairs_chart(view, [int(key) for key in asked], look=look)
    picker = (
        _picker(names, asked or [str(index) for index in telling_columns(view)]) if len(names) > 2 else None
    )
    return stack(
        chart_card(profile, actions=options.toggle("scale", "Scale", SCALES, scale)),
        sheet_card(sizes_sheet(view)),
        sheet_card(means_sheet(view)),
        points_card(scene, pairs, above=picker),
        sheet_card(correlations_sheet(view)) if len(names) > 1 else None,
    )


def _picker(names: dict[str, str], chosen: list[str]) -> Any:
    return dmc.MultiSelect(
        label=f"Columns to draw, from 2 to {MOST_COLUMNS}",
        data=labelled(names),
        maxValues=MOST_COLUMNS,
        searchable=True,
        size="xs",
        **options.option("pairs", chosen[:MOST_COLUMNS]),
    )
