"""The model-based projection beside PCA, on groups that PCA cannot see."""

import numpy as np

from ...engine.evidence.fitted import Fitted
from ...engine.evidence.projection import DEFAULT_LAMBDA, Projection, model_projection, pca_projection
from ...engine.mixture.fitting import fit_candidate
from ...engine.mixture.model import Candidate
from ...engine.mixture.runner import Runner
from ...engine.mixture.scoring import classify
from ...engine.tables.shapes import hidden_groups, nested_groups
from ..figures.chart import Chart
from ..figures.theme import Look
from .controls import Choice, Slider
from .drawing import first_plane, mixture_plane
from .lesson import Answer, Lesson, Part, Plot, Question, Scene, Stage

ROWS = 360
DATA = {"means": (hidden_groups, Candidate("EEE", 3)), "spread": (nested_groups, Candidate("VVV", 2))}
MOST = 0.9  # of the rows: a plane that sorts this many shows the clusters


def fit_groups(runner: Runner, groups: str, noise: float) -> Fitted:
    draw_rows, candidate = DATA[groups]
    X = draw_rows(ROWS, noise, np.random.default_rng(0))[0]
    return Fitted(X, fit_candidate(X, candidate, stop=runner.stop))


def draw(stage: Stage, groups: str, noise: float, lam: float) -> Scene:
    fitted = stage.fits(fit_groups, groups, noise)
    model = model_projection(fitted.parameters, *fitted.moments, lam)
    pca_plane, by_pca = _plane(fitted, pca_projection(fitted.parameters, *fitted.moments), "PC", stage.look)
    model_plane, by_model = _plane(fitted, model, "Direction", stage.look)
    if by_model < MOST:
        looks_for, differ = ("spreads", "means") if groups == "means" else ("means", "spread")
        says = (
            f"At λ = {lam:g} the projection looks for differences in {looks_for}, but these groups differ "
            f"in {differ}."
        )
    elif by_pca < MOST:
        says = (
            "PCA spends its axes on directions that vary much and hold no groups. The model’s plane shows "
            "the groups."
        )
    else:
        says = "Here the groups lie in the directions that vary most, so PCA happens to show them too."
    stats = {"Sorted right: PCA": f"{by_pca:.0%}", "Sorted right: model": f"{by_model:.0%}"}
    return Scene([pca_plane, model_plane], stats, says)


def _plane(fitted: Fitted, projection: Projection, axis: str, look: Look) -> tuple[Chart, float]:
    """The first two directions, and the share of rows whose cluster can be told from those two alone."""
    flat, labels = first_plane(projection.parameters), fitted.assignments.labels
    coordinates = projection.coordinates(fitted.X, 2)
    chart = mixture_plane(coordinates, flat, look, labels=labels, axes=(f"{axis} 1", f"{axis} 2"))
    # Where the means coincide, their tags would hide each other and the narrow group.
    chart.layout.update(annotations=[], showlegend=True)
    return chart, float(np.mean(classify(coordinates, flat) == labels))


LESSON = Lesson(
    name="projection",
    title="Seeing clusters in many dimensions",
    idea="The directions that vary most need not be those that tell groups apart.",
    text=(
        "A page has two dimensions, so a plot of five columns must choose a plane. PCA chooses the one in "
        "which the rows vary most. It knows nothing of clusters, and what varies most may be noise.",
        "The model-based projection (Scrucca 2010) chooses the plane in which the fitted components differ "
        "most, relative to the data’s covariance $S$. It weighs differences in their means, $B$, against "
        r"differences in their covariances, $C$, by $\lambda$.",
    ),
    formulas={
        "What differs between the components": r"M = 2 \lambda B S^{-1} B + 2 (1 - \lambda) C",
        "The directions v, largest eigenvalue l first": r"M v = l S v",
    },
    parts=(
        Part(
            name="projection",
            title="Two views of the same five columns",
            prompt=(
                "Turn the noise down and up. Then take groups that differ only in spread, and move λ to 1."
            ),
            controls=(
                Choice(
                    "groups",
                    "The groups differ in",
                    {"means": "their means", "spread": "spread only"},
                    "means",
                ),
                Slider("noise", "SD of three noise directions", 1, 8, 6, 0.5),
                Slider("lam", "λ, from spreads (0) to means (1)", 0, 1, DEFAULT_LAMBDA, 0.25),
            ),
            plots=(
                Plot(
                    "pca", "PCA", "Of the standardised columns. Colours are the clusters fitted in all five."
                ),
                Plot(
                    "model", "Model-based", "“Sorted right”: the two axes alone give a row the same cluster."
                ),
            ),
            draw=draw,
        ),
    ),
    questions=(
        Question(
            "A PCA plot shows one shapeless cloud. Are there no clusters?",
            (
                Answer(
                    "There may be some",
                    "They can lie in directions that PCA dropped. For the same reason, clustering only the "
                    "first few principal components can throw the groups away.",
                    right=True,
                ),
                Answer(
                    "There are none", "The lesson opens on just such a plot, of three well separated groups."
                ),
            ),
        ),
        Question(
            "The model-based plot shows distinct groups. Does that confirm the model?",
            (
                Answer(
                    "Yes", "The plane was chosen to flatter this very model, so it is no independent check."
                ),
                Answer(
                    "No, it illustrates it",
                    "With many columns and few rows, some plane separates almost any labels. The evidence "
                    "lies in BIC, the component checks and stability.",
                    right=True,
                ),
            ),
        ),
    ),
)
