"""Bayes' rule for one point between two components."""

import numpy as np
from dash import html
from scipy.special import chdtri

from ...engine.arrays import Floats
from ...engine.mixture.model import Parameters
from ...engine.mixture.runner import Runner
from ...engine.mixture.scoring import RowScores, score_rows
from ..figures.chart import Chart
from ..figures.lines import line_chart
from ..figures.points import Points
from ..figures.scatter import scatter_chart
from ..figures.theme import Json, Look, cluster_colour, cluster_groups, guide
from ..panels.widgets import table
from .controls import Slider
from .drawing import framed, signed
from .formula import formula
from .lesson import Answer, Lesson, Part, Plot, Question, Scene, Stage

MEANS = np.array([[0.0, 0.0], [3.0, 0.0]])
X_SLIDER = Slider("x", "The point’s x", -5, 8, 1, 0.1)
Y_SLIDER = Slider("y", "The point’s y", -5, 5, 0, 0.1)
LINE = np.linspace(X_SLIDER.low, X_SLIDER.high, 131)
FAR = float(np.sqrt(chdtri(2, 0.001)))  # one row in a thousand lies farther from its own component
DOUBTFUL = 0.8


def _mixture(weight: float, spread: float) -> Parameters:
    return Parameters(np.array([weight, 1 - weight]), MEANS, np.array([np.eye(2), spread**2 * np.eye(2)]))


def score_line(_runner: Runner, y: float, weight: float, spread: float) -> RowScores:
    """Every place that the x slider can take, at this height."""
    return score_rows(np.column_stack([LINE, np.full(len(LINE), y)]), _mixture(weight, spread))


def draw(stage: Stage, x: float, y: float, weight: float, spread: float) -> Scene:
    mixture, line = _mixture(weight, spread), stage.fits(score_line, y, weight, spread)
    at = int(np.abs(LINE - x).argmin())
    posteriors, distances = line.posteriors[at], np.sqrt(line.squared_distances[at])
    products = posteriors * np.exp(line.log_density[at])
    label = int(line.labels[at])
    columns = zip(mixture.weights, products / mixture.weights, products, posteriors, distances, strict=True)
    rows = [
        [str(index + 1), f"{w:.2f}", _small(density), _small(product), f"{posterior:.3f}", f"{distance:.2f}"]
        for index, (w, density, product, posterior, distance) in enumerate(columns)
    ]
    header = ["#", "Weight", "Density", "Product", "Posterior", "Distance"]
    first, second = (_small(product, latex=True) for product in products)
    worked = formula(rf"r_1 = \frac{{{first}}}{{{first} + {second}}} = {posteriors[0]:.3f}")
    says = f"The label is cluster {label + 1}, with probability {posteriors[label]:.3f}. "
    if distances.min() > FAR:
        says += f"Yet the point is at least {distances.min():.1f} SDs from both means, so it fits neither."
    elif posteriors[label] < DOUBTFUL:
        says += "The label alone would hide how near a thing it was."
    else:
        says += (
            f"Of 1,000 rows found here, about {1000 * (1 - posteriors[label]):.0f} would come from the other."
        )
    stats = {"Probability of cluster 1": f"{posteriors[0]:.3f}", "Uncertainty": f"{line.uncertainty[at]:.3f}"}
    charts = [_plane(mixture, x, y, label, stage.look), _curves(line.posteriors, x, y, at, stage.look)]
    return Scene(
        charts, stats, says, html.Div([table(header, rows, "Bayes’ rule"), worked], className="worked")
    )


def _small(number: float, latex: bool = False) -> str:
    """Three significant digits."""
    if number >= 1e-4:
        return f"{number:#.3g}"
    digits, exponent = f"{number:.2e}".split("e")
    if latex:
        return rf"{digits} \times 10^{{{int(exponent)}}}"
    return f"{digits} × 10{str(int(exponent)).translate(str.maketrans('-0123456789', '⁻⁰¹²³⁴⁵⁶⁷⁸⁹'))}"


def _plane(mixture: Parameters, x: float, y: float, label: int, look: Look) -> Chart:
    point = Points(np.array([label]), cluster_groups(2))
    chart = scatter_chart(np.array([[x, y]]), point, mixture, same_scale=True, look=look)
    chart.data.append(chart.data.pop(0) | _handle(label, look))
    for tag in chart.layout["annotations"]:
        tag["yshift"] = 26  # clear of the point, which they would hide
    chart.layout["shapes"] = [guide(look, "y", y)]
    return framed(chart, np.array([[X_SLIDER.low, Y_SLIDER.low], [X_SLIDER.high, Y_SLIDER.high]]))


def _curves(posteriors: Floats, x: float, y: float, at: int, look: Look) -> Chart:
    series = {group.title: posteriors[:, index] for index, group in enumerate(cluster_groups(2))}
    chart = line_chart(LINE, series, x_title=f"x, along y = {signed(y)}", y_title="Posterior", look=look)
    for index, trace in enumerate(chart.data):
        trace["line"] |= {"color": cluster_colour(index), "width": 2.5, "dash": "dot" if index else "solid"}
    label = int(posteriors[at].argmax())
    chart.data.append(
        {"type": "scatter", "x": [x], "y": [float(posteriors[at, label])], **_handle(label, look)}
    )
    chart.layout["yaxis"]["range"] = [-0.05, 1.06]
    chart.layout["xaxis"]["range"] = [X_SLIDER.low - 0.5, X_SLIDER.high + 0.5]
    return chart


def _handle(label: int, look: Look) -> Json:
    marker = {"size": 18, "color": cluster_colour(label), "line": {"color": look.ink, "width": 2.5}}
    return {
        "name": "The point",
        "mode": "markers",
        "marker": marker,
        "showlegend": False,
        "hoverinfo": "skip",
        "hovertemplate": "",
    }


LESSON = Lesson(
    name="bayes",
    title="A label is not a certainty",
    idea="A row’s cluster is a best guess, and Bayes’ rule says how good.",
    text=(
        "Two things tell us which component a row came from: how common the component is (its weight $w$) "
        "and how typical the row is of it (its density $f$ there). Bayes’ rule multiplies them and rescales "
        "the products to sum to 1.",
        "The label is just the largest of these posteriors, and the uncertainty is what is left over. "
        "Posteriors compare the components with each other. They cannot say that a row fits none.",
    ),
    formulas={
        "The posterior probability of component 1": r"r_1 = \frac{w_1 f_1(x)}{w_1 f_1(x) + w_2 f_2(x)}",
        "Uncertainty": r"u = 1 - \text{max}(r_1, r_2)",
    },
    parts=(
        Part(
            name="bayes",
            title="Move the point",
            prompt="Find where it is a toss-up. Then take it far from both components.",
            controls=(
                X_SLIDER,
                Y_SLIDER,
                Slider("weight", "Weight of cluster 1", 0.05, 0.95, 0.55, 0.05),
                Slider("spread", "SD of cluster 2", 0.5, 2, 1, 0.1),
            ),
            plots=(
                Plot("plane", "Two components", "Drag or tap to move the point.", drags=(X_SLIDER, Y_SLIDER)),
                Plot("curves", "Along the dashed line", "The label changes where the curves cross."),
            ),
            draw=draw,
        ),
    ),
    questions=(
        Question(
            "With the opening settings, the point moves midway, to x = 1.5. What is the probability of "
            "cluster 1?",
            (
                Answer(
                    "0.55",
                    "Equal densities cancel and leave the weights. When a row’s values say nothing, bet on "
                    "the commoner group.",
                    right=True,
                ),
                Answer("0.5", "The densities are equal there, but the weights are not."),
            ),
        ),
        Question(
            "A row has posterior 1.000. Is it a typical member of its cluster?",
            (
                Answer(
                    "Yes",
                    "Reset, and move the point to x = −5. The posterior is 1.000, five SDs from the nearest "
                    "mean.",
                ),
                Answer(
                    "It may not be",
                    "A far outlier is much less unlikely under one component than under the other. That is "
                    "why Mixscope shows each row’s Mahalanobis distance beside its posterior.",
                    right=True,
                ),
            ),
        ),
    ),
)
