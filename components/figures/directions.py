"""What a projection's directions are worth, and what they are made of."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...engine.evidence.projection import Projection
from .chart import Chart, numbers
from .facets import Facets, axis_key, on_panel
from .lines import bar_chart
from .projection import direction_title, usable_directions
from .theme import LIGHT, Look, safe

MOST_DIRECTIONS = 12
MOST_COLUMNS = 15


def eigenvalues_chart(
    projection: Projection, directions: Sequence[int] = (0, 1), *, look: Look = LIGHT
) -> Chart:
    values, model = projection.eigenvalues[:MOST_DIRECTIONS], projection.method == "model"
    chart = bar_chart(
        range(1, len(values) + 1),
        values,
        x_title="Direction" if model else "Principal component",
        y_title="Eigenvalue",
        colours=[look.accent if index in directions else look.rule for index in range(len(values))],
        number_format=".2f" if values[0] >= 0.1 else ".2~g",
        look=look,
    )
    what = "the difference between components" if model else "the variance"
    total = len(projection.eigenvalues)
    return replace(
        chart,
        name="eigenvalues",
        title="Eigenvalues",
        reading=f"How much of {what} each direction carries. Coloured bars are the directions drawn.",
        note=f"Showing the first {len(values)} of {total} directions." if total > len(values) else "",
    )


def loadings_chart(
    projection: Projection, columns: Sequence[str], directions: Sequence[int] = (0, 1), *, look: Look = LIGHT
) -> Chart:
    """`columns` are the matrix's labels."""
    chosen = usable_directions(projection, directions)
    loadings = projection.loadings[:, chosen]
    shown = np.sort(np.argsort(-np.abs(loadings).max(axis=1), kind="stable")[:MOST_COLUMNS])
    names, places = [safe(columns[index], 28) for index in shown], list(range(len(shown)))
    reach = 1.0 if np.abs(loadings).max() > 0.5 else 0.5
    x = {"title": "Loading", "range": [-1.05 * reach, 1.05 * reach], "dtick": reach}
    x |= {"zeroline": True, "zerolinecolor": look.muted}
    y = {"tickvals": places, "ticktext": names, "range": [len(shown) - 0.4, -0.6], "showgrid": False}
    y |= {"tickfont": {"color": look.ink}, "fixedrange": True}
    facets = Facets(len(chosen), panel_height=max(22 * len(shown), 214))
    titles = [direction_title(projection, index) for index in chosen]
    frame = facets.layout(look, titles, x | {"fixedrange": True}, y, bargap=0.6 if len(shown) < 5 else 0.3)
    for panel in range(1, len(chosen)):
        frame[axis_key("y", panel)]["showticklabels"] = False
    data = [
        {
            "type": "bar",
            "orientation": "h",
            "x": numbers(values),
            "y": places,
            "hovertext": names,
            "marker": {"color": look.accent, "cornerradius": 2},
            "hovertemplate": "%{hovertext}: <b>%{x:.2f}</b><extra></extra>",
            **on_panel(panel),
        }
        for panel, values in enumerate(loadings[shown].T)
    ]
    reading = "The weight of each standardised column in a direction. Long bars, either way, matter most."
    note = (
        f"Showing the {len(shown)} weightiest of {len(columns)} columns." if len(shown) < len(columns) else ""
    )
    return Chart("loadings", "Loadings", reading, data, frame, note)
