"""The simulator's page: set a mixture, see a sample of it, and open that sample as an analysis."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from dash import Dash, State

from ...engine.evidence.projection import model_projection
from ...engine.mixture.families import FAMILIES, MULTIVARIATE
from ...engine.mixture.runner import Runner
from ...engine.mixture.scoring import classify, moments
from ...engine.simulator import LIMITS, Design, Simulation, simulate, simulated_input
from ...engine.tables.examples import group_name
from ...engine.tables.shapes import OUTLIER
from ...engine.wording import counted
from ..figures.chart import Chart
from ..figures.density import density_chart
from ..figures.points import Points
from ..figures.scatter import scatter_chart
from ..figures.theme import GREY, Group, Look, label_groups
from ..panels import shell
from ..panels.widgets import PATIENT, button
from ..server.workspace import Workspace
from .controls import Choice, Number, Slider
from .drawing import first_plane
from .layout import part_card
from .lesson import Part, Plot, Scene, Stage
from .redraw import read_request

TITLE = "The simulator"
IDEA = "Make data whose truth you know, and see what the search makes of it."
OPEN = "simulator-open"


def sample(_runner: Runner, design: Design) -> tuple[Simulation, float]:
    """The rows, and the share of them (outliers aside) that the true mixture puts in the wrong group."""
    simulation = simulate(design)
    grouped = simulation.groups != OUTLIER
    wrong = classify(simulation.X, simulation.truth) != simulation.groups
    return simulation, float(wrong[grouped].mean())


def draw(stage: Stage, **settings: Any) -> Scene:
    design = Design(**settings)
    simulation, wrong = stage.fits(sample, design)
    family = FAMILIES[design.candidate.family]
    sizes = np.bincount(simulation.groups[simulation.groups != OUTLIER], minlength=design.k)
    stats = {
        "True model": str(design.candidate),
        "Rows that even it mislabels": f"{wrong:.1%}",
        "Parameters": str(family.n_parameters(design.k, design.columns)),
        "Smallest group": counted(int(sizes.min()), "row"),
    }
    says = f"{family.code}: {family.description}."
    if design.skew or design.outliers:
        says += " With skew or outliers no candidate is exactly right, and BIC tends to add components."
    return Scene([_truth_chart(simulation, stage.look)], stats, says)


def _truth_chart(simulation: Simulation, look: Look) -> Chart:
    X, truth = simulation.X, simulation.truth
    named = label_groups([group_name(group) for group in range(truth.k)])
    groups = [*(replace(group, tag=group.title[-1]) for group in named), Group("Outliers", GREY, "x")]
    points = Points(np.where(simulation.groups == OUTLIER, truth.k, simulation.groups), groups)
    if truth.p == 1:
        return density_chart(X[:, 0], points, truth, title="x1", clusters=groups, look=look)
    axes = ("x1", "x2")
    if truth.p > 2:
        projection = model_projection(truth, *moments(X, truth))
        X, truth = projection.coordinates(X, 2), first_plane(projection.parameters)
        axes = ("Direction 1", "Direction 2")
    return scatter_chart(X, points, truth, axes=axes, clusters=groups, same_scale=True, look=look)


def _slider(name: str, label: str, step: float = 1) -> Slider:
    low, high = LIMITS[name]
    return Slider(name, label, low, high, getattr(Design(), name), step)


PART = Part(
    name="simulator",
    title="Set the truth",
    prompt=(
        "Separation is the distance between the closest two means, in their SDs. Imbalance is the largest "
        "group’s size over the smallest’s."
    ),
    controls=(
        _slider("k", "Groups, K"),
        _slider("rows", "Rows", 50),
        _slider("columns", "Columns"),
        _slider("separation", "Separation", 0.25),
        _slider("imbalance", "Imbalance"),
        _slider("skew", "Skew", 0.1),
        _slider("outliers", "Outliers", 0.01),
        Choice("family", "Family", {code: code for code in MULTIVARIATE}, Design().family),
        Number("seed", "Seed", LIMITS["seed"][0], LIMITS["seed"][1], Design().seed),
    ),
    plots=(
        Plot(
            "truth",
            "One sample, with its true groups",
            "More than two columns are shown in the true model’s projection.",
        ),
    ),
    draw=draw,
)


def read_design(request: Any) -> Design:
    settings: dict[str, Any] = read_request(PART, request)
    return Design(**settings)


def layout(query: Mapping[str, str]) -> Any:
    return part_card(PART, query, button("Open as an analysis", OPEN, "arrow", primary=True, **PATIENT))


def register(app: Dash, workspace: Workspace) -> None:
    # The controls themselves: the part's request lags behind them while a drawing is under way.
    @shell.on_click(
        app, OPEN, {control.name: State(PART.id(control.name), "value") for control in PART.controls}
    )
    def open_analysis(values: dict[str, Any]) -> None:
        ref = workspace.start_table(*simulated_input(read_design(values)))
        shell.go(f"{workspace.settings.path_prefix}analysis/{ref}")
