"""The 14 covariance families on the same rows, and what each costs in parameters."""

import math
from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Floats
from ...engine.mixture.families import FAMILIES, MULTIVARIATE
from ...engine.mixture.model import Candidate
from ...engine.mixture.results import Comparison
from ...engine.mixture.runner import Runner
from ...engine.mixture.search import search
from ...engine.mixture.settings import MAX_COLUMNS, MAX_K, SearchSettings
from ...engine.simulator import Design, simulate
from ..figures.chart import Chart
from ..figures.lines import bar_chart
from ..figures.theme import Look, translucent
from ..panels.widgets import table
from .controls import Choice, Number
from .drawing import mixture_plane, signed
from .lesson import Answer, Lesson, Part, Plot, Question, Scene, Stage

DESIGN = Design(k=3, rows=300, separation=5.5, family="VEV", seed=2)
CODES = {code: code for code in MULTIVARIATE}


def fit_families(runner: Runner) -> tuple[Floats, Comparison]:
    X = simulate(DESIGN).X
    return X, search(X, SearchSettings(k_values=(DESIGN.k,)), runner)


def geometry(covariance: Floats, family: str) -> tuple[float, float, float]:
    """Volume, the first axis's length over the second's, and the first axis's angle in degrees.

    The first axis is the long one, unless the family shares its axes: an ellipse may be long on either.
    """
    (short, long), axes = np.linalg.eigh(covariance)
    ratio, angle = math.sqrt(long / short), round(math.degrees(math.atan2(*axes[::-1, 1])), 6) % 180
    if family[2] != "V" and angle >= 90:
        ratio, angle = 1 / ratio, angle - 90
    return math.sqrt(short * long), ratio, angle


def draw_fit(stage: Stage, family: str) -> Scene:
    X, comparison = stage.fits(fit_families)
    fit, best = comparison[Candidate(family, DESIGN.k)], comparison.best()
    mixture = fit.require_parameters()
    rows = [
        [f"Cluster {index + 1}", f"{volume:.2f}", f"{ratio:.2f} : 1", f"{angle:.0f}°"]
        for index, (volume, ratio, angle) in enumerate(geometry(c, family) for c in mixture.covariances)
    ]
    header = [
        "",
        *(
            f"{name} ({letter})"
            for name, letter in zip(("Volume", "Shape", "Orientation"), family, strict=True)
        ),
    ]
    gaps = [other.bic - best.bic for other in comparison.fits]
    bars = _family_bars(gaps, family, "BIC above the lowest", stage.look)
    standing = (
        f"It has the lowest BIC of the {len(CODES)}."
        if fit is best
        else f"Its BIC is {fit.bic - best.bic:.1f} above that of {best.candidate.family}."
    )
    stats = {
        "Log-likelihood": signed(fit.loglik),
        "Parameters": str(fit.n_parameters),
        "BIC": signed(fit.bic),
    }
    says = f"{family}: {FAMILIES[family].description}. {standing}"
    return Scene(
        [mixture_plane(X, mixture, stage.look), bars], stats, says, table(header, rows, "The ellipses")
    )


def draw_count(stage: Stage, counted: str, k: int, p: int) -> Scene:
    family = FAMILIES[counted]
    volume, shape, orientation = family.covariance_parameters(k, p)
    times = [{"I": "none", "E": "1 ×", "V": f"{k} ×"}[letter] for letter in family.letters]
    each = ("1", f"({p} − 1)", f"{p} × {p - 1} / 2")
    working = [how if how == "none" else f"{how} {cost}" for how, cost in zip(times, each, strict=True)]
    total = family.n_parameters(k, p)
    rows = [
        ["Weights, which sum to 1", f"{k} − 1", f"{k - 1:,}"],
        ["Means", f"{k} × {p}", f"{k * p:,}"],
        [f"Volume ({counted[0]})", working[0], f"{volume:,}"],
        [f"Shape ({counted[1]})", working[1], f"{shape:,}"],
        [f"Orientation ({counted[2]})", working[2], f"{orientation:,}"],
        ["In all", "", f"{total:,}"],
    ]
    counts = [FAMILIES[code].n_parameters(k, p) for code in CODES]
    stats = {"Parameters, d": f"{total:,}", "For covariances": f"{volume + shape + orientation:,}"}
    says = f"With K = {k} and p = {p}, the families range from {min(counts):,} to {max(counts):,} parameters."
    detail = table(["Piece", "Working", "Parameters"], rows, "The count, piece by piece")
    return Scene([_family_bars(counts, counted, "Parameters", stage.look)], stats, says, detail)


def _family_bars(values: Sequence[float], chosen: str, title: str, look: Look) -> Chart:
    colours = [look.accent if code == chosen else translucent(look.muted, 0.35) for code in CODES]
    chart = bar_chart(
        list(CODES), values, x_title="", y_title=title, colours=colours, number_format=",.0f", look=look
    )
    chart.layout["bargap"] = 0.2
    chart.layout["yaxis"]["tickformat"] = "~s"
    if max(values) >= 1000:  # too wide for the bars
        chart.data[0]["texttemplate"] = ""
    return chart


LESSON = Lesson(
    name="families",
    title="The 14 families",
    idea="Three letters say what the ellipses must have in common.",
    text=(
        r"A component’s ellipse has a volume $\lambda$, a shape $A$ (how stretched it is) and an "
        "orientation $D$. A family’s three letters say, in that order, whether each is Equal across the "
        "components, Variable, or the Identity: round, or along the axes.",
        "Every V lets the model follow the data more closely, and costs parameters that must be estimated "
        "from the same rows.",
    ),
    formulas={
        "Covariance: volume, orientation and shape": r"\Sigma_k = \lambda_k D_k A_k D_k^{T}",
        "Parameters, for K components in p columns": r"d = (K - 1) + Kp + d_{\text{covariances}}",
    },
    parts=(
        Part(
            name="families",
            title="The same rows, fourteen ways",
            prompt="Go from EII to VVV. In the table, an E makes a column’s three values equal.",
            controls=(Choice("family", "Family", CODES, "EII"),),
            plots=(
                Plot(
                    "mixture", "The fit, with K = 3", f"The rows were simulated from a {DESIGN.family} model."
                ),
                Plot(
                    "gaps", "All 14 compared", "The shorter the bar, the better the balance of fit and cost."
                ),
            ),
            draw=draw_fit,
        ),
        Part(
            name="count",
            title="Count the parameters",
            prompt="Add columns and see which piece grows fastest.",
            controls=(
                Choice("counted", "Family to count", CODES, "EEE"),
                Number("k", "Components, K", 1, MAX_K, 3),
                Number("p", "Columns, p", 1, MAX_COLUMNS, 4),
            ),
            plots=(
                Plot(
                    "counts",
                    "Every family at this K and p",
                    "With many columns, the last letter matters most.",
                ),
            ),
            draw=draw_count,
        ),
    ),
    questions=(
        Question(
            "VVV can draw any three ellipses. Why does it not have the lowest BIC here?",
            (
                Answer(
                    "Its extra freedom gains too little.",
                    "The three groups were drawn with one shape. Separate shapes cost two more parameters "
                    "and only follow chance.",
                    right=True,
                ),
                Answer(
                    "It fits these rows worse.",
                    "It has the highest log-likelihood of all, since every other family is a special case "
                    "of it.",
                ),
            ),
        ),
        Question(
            "You have 60 rows, 10 columns and K = 3. Which family asks too much?",
            (
                Answer(
                    "EEI", "Count it above: it has 42 parameters, and its 10 variances draw on all 60 rows."
                ),
                Answer(
                    "VVV",
                    "It has 197 parameters. Each component must estimate 55 variances and covariances from "
                    "about 20 rows of its own.",
                    right=True,
                ),
            ),
        ),
    ),
)
