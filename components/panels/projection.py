"""The clusters along the directions that tell them apart."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from ...engine.evidence.projection import DEFAULT_LAMBDA, Projection
from ..figures.directions import eigenvalues_chart, loadings_chart
from ..figures.projection import direction_title, projection_chart, usable_directions
from . import options
from .charts import chart_card
from .scene import Scene
from .selected_rows import points_card
from .widgets import columns, controls, stack

METHODS = {"model": "Model-based", "pca": "PCA"}
SPACES = {"2": "2-D", "3": "3-D"}
AXES = {"x": "Across", "y": "Up", "z": "Third"}
LAMBDAS = {f"{step / 20:g}": step / 20 for step in range(21)}


def layout(scene: Scene) -> Component:
    view, look = scene.view, scene.look
    method, lam = (
        scene.option("method", METHODS),
        LAMBDAS[scene.option("lambda", LAMBDAS, f"{DEFAULT_LAMBDA:g}")],
    )
    projection = view.projection(lam) if method == "model" else view.pca()
    if view.analysis.p == 1:
        return points_card(scene, projection_chart(view, projection, look=look))
    available = len(projection.eigenvalues)
    space = scene.option("space", SPACES) if available > 2 else "2"
    axes = _axes(scene, projection, min(int(space), available))
    directions = usable_directions(projection, [int(value) - 1 for value in axes.values()])
    toggles = [
        options.toggle("method", "Method", METHODS, method),
        options.toggle("space", "Dimensions", SPACES, space) if available > 2 else None,
    ]
    pickers = [
        options.select(axis, AXES[axis], _directions(projection), value, w=150)
        for axis, value in axes.items()
    ]
    chart = projection_chart(view, projection, directions, look=look)
    return stack(
        points_card(scene, chart, toggles, controls(*pickers, _lambda(lam) if method == "model" else None)),
        columns(
            chart_card(eigenvalues_chart(projection, directions, look=look)),
            chart_card(loadings_chart(projection, view.analysis.matrix.labels, directions, look=look)),
            split="two-to-three",
        ),
    )


def _directions(projection: Projection) -> dict[str, str]:
    return {
        str(index + 1): direction_title(projection, index) for index in range(len(projection.eigenvalues))
    }


def _axes(scene: Scene, projection: Projection, count: int) -> dict[str, str]:
    """Each axis' direction. One that an earlier axis has taken gives way to the first that is free."""
    free, chosen = _directions(projection), {}
    for axis in list(AXES)[:count]:
        chosen[axis] = scene.option(axis, free)
        del free[chosen[axis]]
    return chosen


def _lambda(value: float) -> Any:
    slider = dmc.Slider(
        min=0,
        max=1,
        step=0.05,
        precision=2,
        size="sm",
        thumbLabel="Lambda",
        **options.option("lambda", value),
    )
    return html.Div([html.P(f"λ = {value:g} (0: spreads, 1: means)"), slider], className="lambda")
