"""EM step by step, and the several maxima that it can end at."""

from dataclasses import dataclass

import numpy as np

from ...engine.arrays import Floats
from ...engine.mixture.fitting import em_path
from ...engine.mixture.model import Candidate, Parameters
from ...engine.mixture.runner import Runner
from ...engine.mixture.scoring import simulate
from ..figures.chart import Chart, numbers
from ..figures.lines import line_chart
from ..figures.theme import Look, translucent
from .controls import Choice, Slider
from .drawing import mixture_plane, signed
from .lesson import Answer, Lesson, Part, Player, Plot, Question, Scene, Stage

CANDIDATE = Candidate("VVV", 4)
# Seeds of starts whose climbs end within the steps shown, so that what looks like a maximum is one.
STARTS = {"A": 9, "B": 45, "C": 20, "D": 40, "E": 10, "F": 19}
STEPS = 30
SAME_HEIGHT = 0.5
GROUPS = Parameters(
    np.full(4, 0.25),
    np.array([[-5.5, 2.5], [-4.0, -3.5], [2.5, 3.0], [5.0, -2.5]]),
    np.array(
        [
            [[1.4, 0.6], [0.6, 0.9]],
            [[1.6, -0.4], [-0.4, 0.6]],
            [[1.8, 0.2], [0.2, 0.5]],
            [[0.6, 0.3], [0.3, 1.3]],
        ]
    ),
)


@dataclass(frozen=True, eq=False)
class Climbs:
    X: Floats
    mixtures: dict[str, list[Parameters]]  # by start, then by step
    logliks: dict[str, list[float]]


def climb(_runner: Runner) -> Climbs:
    """Each start puts four round components on four rows picked at random."""
    X = simulate(GROUPS, 240, np.random.default_rng(4))[0]
    paths = {}
    for name, seed in STARTS.items():
        means = X[np.random.default_rng(seed).choice(len(X), CANDIDATE.k, replace=False)]
        start = Parameters(GROUPS.weights, means, np.tile(1.5 * np.eye(2), (CANDIDATE.k, 1, 1)))
        paths[name] = em_path(X, CANDIDATE, start, STEPS)
    mixtures = {name: [mixture for mixture, _ in path] for name, path in paths.items()}
    return Climbs(X, mixtures, {name: [loglik for _, loglik in path] for name, path in paths.items()})


def draw(stage: Stage, start: str, step: int) -> Scene:
    climbs = stage.fits(climb)
    logliks = climbs.logliks[start]
    behind = max(path[-1] for path in climbs.logliks.values()) - logliks[step]
    gain = logliks[step] - logliks[step - 1] if step else None
    if gain is None:
        says = "A blind guess: four round components, each on a row picked at random."
    elif logliks[-1] - logliks[step] > SAME_HEIGHT:
        says = "Each component has moved to the rows that it had a share in. There is more to gain."
    elif behind <= 2 * SAME_HEIGHT:
        says = (
            f"Start {start} has levelled off at the highest maximum of the {len(STARTS)} starts. Try another."
        )
    else:
        says = (
            f"Start {start} has levelled off {behind:.0f} below the best: a local maximum. "
            "Only another start can get out of it."
        )
    stats = {
        "Log-likelihood": signed(logliks[step]),
        "Gain in this step": "–" if gain is None else signed(gain, 2),
    }
    plane = mixture_plane(climbs.X, climbs.mixtures[start][step], stage.look)
    return Scene([plane, _ascent(climbs, start, step, stage.look)], stats, says)


def _ascent(climbs: Climbs, start: str, step: int, look: Look) -> Chart:
    so_far = {f"Start {start}": climbs.logliks[start][: step + 1]}
    chart = line_chart(np.arange(STEPS + 1), so_far, x_title="Step", y_title="Log-likelihood", look=look)
    faint = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    line = {"color": translucent(look.muted, 0.35), "width": 1.2}
    chart.data[:0] = [faint | {"y": numbers(path), "line": line} for path in climbs.logliks.values()]
    # A blind guess lies so far down that the whole way up would flatten the differences at the top.
    top = max(path[-1] for path in climbs.logliks.values())
    bottom = min(path[1] for path in climbs.logliks.values())
    chart.layout["yaxis"]["range"] = [bottom - 0.3 * (top - bottom), top + 0.06 * (top - bottom)]
    chart.layout["xaxis"]["range"] = [-0.8, STEPS + 0.8]
    return chart


STEP = Slider("step", "Step", 0, STEPS, 0)

LESSON = Lesson(
    name="em",
    title="EM step by step",
    idea="The fit climbs to the nearest peak, which need not be the highest.",
    text=(
        "If we knew each row’s group, fitting would be easy: take each group’s mean and covariance. If we "
        "knew those, we could say how probable each group is for each row. We know neither, so EM takes "
        "turns.",
        "The E-step shares every row among the components. The M-step refits each component to its shares. "
        "No round can lower the likelihood, but where the climb ends depends on where it began.",
    ),
    formulas={
        "E-step: component k’s share of row i": (
            r"r_{ik} = \frac{w_k f_k(x_i)}{w_1 f_1(x_i) + \cdots + w_K f_K(x_i)}"
        ),
        "M-step: new weight and mean (the covariance likewise)": (
            r"w_k = \frac{\sum\nolimits_i r_{ik}}{n} \qquad "
            r"\mu_k = \frac{\sum\nolimits_i r_{ik} x_i}{\sum\nolimits_i r_{ik}}"
        ),
    },
    parts=(
        Part(
            name="em",
            title="Watch it climb",
            prompt="Press Play. Then choose start B and play again: the same rows, another ending.",
            controls=(Choice("start", "Start", {name: name for name in STARTS}, "A"), STEP),
            plots=(
                Plot("mixture", "The mixture", "Each outline holds 95% of a component."),
                Plot(
                    "ascent", "The climb", "Grey lines are the paths of all six starts, from below the frame."
                ),
            ),
            draw=draw,
            player=Player(STEP, 220),
        ),
    ),
    questions=(
        Question(
            "The likelihood has stopped rising. What do you know?",
            (
                Answer(
                    "This is the best possible fit.",
                    "Start B levels off too, well below start A. EM sees only the slope under its feet.",
                ),
                Answer(
                    "It is on a peak, perhaps a low one.",
                    "Convergence says only that the ground is flat here. So Mixscope tries many starts for "
                    "every candidate, and reports how many reached the best value.",
                    right=True,
                ),
                Answer("K is right.", "EM converges for a wrong K as well. Choosing K is lesson 3."),
            ),
        ),
        Question(
            "Two starts end with the same ellipses in different colours. Do they disagree?",
            (
                Answer("Yes", "Compare their log-likelihoods: they are equal. Only the numbering differs."),
                Answer(
                    "No",
                    "A mixture is a sum, and the order of its terms means nothing. To compare two fits, ask "
                    "which rows they put together, as lesson 5 does.",
                    right=True,
                ),
            ),
        ),
    ),
)
