"""Five kinds of data on which the lowest BIC is not the number of groups, and the verdict on each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from dash import html
from numpy.random import Generator
from scipy.special import ndtr

from ...engine.arrays import Floats
from ...engine.evidence.fitted import Fitted
from ...engine.evidence.reasons import Case
from ...engine.evidence.stability import ResamplingSettings, assess_stability
from ...engine.evidence.verdict import Level, Verdict, judge
from ...engine.mixture.families import FAMILIES
from ...engine.mixture.fitting import em_path
from ...engine.mixture.model import Candidate, Parameters
from ...engine.mixture.results import Comparison, Fit
from ...engine.mixture.runner import Runner
from ...engine.mixture.search import search
from ...engine.mixture.settings import SearchSettings
from ...engine.tables import shapes
from ...engine.wording import counted
from ..figures.criterion import criterion_chart
from ..figures.theme import cluster_groups, legend_above
from ..panels.widgets import Tone, message
from .controls import Choice, Slider
from .drawing import mixture_plane
from .lesson import Answer, Lesson, Part, Plot, Question, Scene, Stage

ROWS = 300
SEARCH = SearchSettings(k_values=(1, 2, 3, 4, 5, 6), families=("EII", "VII", "EEE", "VVV"))
RESAMPLING = ResamplingSettings(refits=20)
STRONGEST = 4
COLLAPSE_STEPS = 60
TONES: dict[Level, Tone] = {
    "clear": "success",
    "one-group": "info",
    "tentative": "warning",
    "fragile": "error",
}


@dataclass(frozen=True)
class Trap:
    title: str
    groups: int  # how many there really are
    draw: Callable[[int, Generator], Floats]  # by strength; at 0 the groups are plainly Gaussian
    remedy: str


def _skewed(strength: int, rng: Generator) -> Floats:
    return shapes.skewed(np.log(shapes.skewed_cloud(ROWS, 1.0, rng)[0]), 0.2 * strength)


def _gradient(strength: int, rng: Generator) -> Floats:
    return shapes.gradient(ROWS, 6.0 * strength, rng)[0]


def _outliers(strength: int, rng: Generator) -> Floats:
    return shapes.with_outliers(shapes.round_groups(ROWS, 2, 6.0, rng), 6 * strength, rng)[0]


def _ties(strength: int, rng: Generator) -> Floats:
    X = rng.standard_normal((ROWS, 2))
    X[: 5 * strength] = TIED_ROW
    return X


def _noise(strength: int, rng: Generator) -> Floats:
    bell = rng.standard_normal((ROWS, 2))
    flat = (ndtr(bell) - 0.5) * np.sqrt(12)
    noise: Floats = bell + (flat - bell) * strength / STRONGEST
    return noise


TIED_ROW = np.array([1.5, 1.5])
TRAPS = {
    "skew": Trap("Skewed cloud", 1, _skewed, "Extra components trace the tail. A log often removes them."),
    "gradient": Trap(
        "Gradient", 1, _gradient, "Components tile a continuum, and the cuts between them are arbitrary."
    ),
    "outliers": Trap(
        "Outliers", 2, _outliers, "A wide component gathers the strays. Fit a noise component instead."
    ),
    "collapse": Trap(
        "Collapse", 1, _ties, "A component shrinks onto one repeated row, and its likelihood has no limit."
    ),
    "noise": Trap("Pure noise", 1, _noise, "Flat noise has edges that no single Gaussian can draw."),
}


@dataclass(frozen=True, eq=False)
class Trial:
    fitted: Fitted
    comparison: Comparison
    verdict: Verdict
    collapsed: Fit | None  # what EM reaches with no guard, if that would have won


def run_trial(runner: Runner, trap: str, strength: int) -> Trial:
    X = TRAPS[trap].draw(strength, np.random.default_rng(0))
    comparison = search(X, SEARCH, runner)
    fitted = Fitted(X, comparison.best())
    k = fitted.parameters.k
    stability = assess_stability(fitted, SEARCH, RESAMPLING, runner).clusters if k > 1 else None
    names = tuple(group.title for group in cluster_groups(k))
    verdict = judge(Case(fitted, comparison, names, stability=stability))
    unguarded = _unguarded(X) if trap == "collapse" and strength else None
    return Trial(
        fitted, comparison, verdict, unguarded if unguarded and unguarded.bic < fitted.fit.bic else None
    )


def _unguarded(X: Floats) -> Fit:
    """Plain EM from a small component on the repeated row, to the last step before it turns singular."""
    candidate = Candidate("VII", 2)
    start = Parameters(
        np.array([0.95, 0.05]), np.array([[0, 0], TIED_ROW]), np.array([np.eye(2), 0.01 * np.eye(2)])
    )
    parameters, loglik = em_path(X, candidate, start, COLLAPSE_STEPS)[-1]
    d = FAMILIES[candidate.family].n_parameters(candidate.k, 2)
    return Fit(candidate, len(X), d, parameters=parameters, loglik=loglik)


def draw(stage: Stage, trap: str, strength: int) -> Scene:
    trial, truth = stage.fits(run_trial, trap, strength), TRAPS[trap].groups
    best, verdict = trial.fitted.fit, trial.verdict
    shown = trial.collapsed or best
    plane = mixture_plane(trial.fitted.X, shown.require_parameters(), stage.look)
    criteria = criterion_chart(trial.comparison, zoom=False, look=stage.look)
    criteria.layout.update(legend=legend_above(stage.look), annotations=[])
    stats = {
        "Groups simulated": str(truth),
        "Lowest sound BIC": f"K = {best.candidate.k}",
        "Verdict": verdict.level,
    }
    says = f"{counted(truth, 'group')} went in, and BIC chose {counted(best.candidate.k, 'component')}."
    if trial.collapsed:
        stats["Collapsed fit’s BIC"] = f"{best.bic - trial.collapsed.bic:,.0f} lower"
        plane.layout["annotations"][1] |= {
            "showarrow": True,
            "ax": 36,
            "ay": -36,
            "arrowcolor": stage.look.ink,
        }
        width = np.sqrt(shown.require_parameters().covariances[1, 0, 0])
        says = (
            f"{5 * strength} rows repeat one value. With no guard, cluster 2 shrinks onto them: here its SD "
            f"is {np.format_float_positional(width, 1, fractional=False)}, and one more EM step makes it 0. "
            f"Mixscope discards such fits; of the sound ones, BIC chose K = {best.candidate.k}."
        )
    elif best.candidate.k > truth:
        says += f" {TRAPS[trap].remedy}"
    else:
        says += " Raise the strength." if strength < STRONGEST else ""
    doubts = [html.Li(reason.text) for reason in verdict.reasons if reason.bearing in ("breaks", "weakens")]
    words = [html.B(f"{verdict.title}. "), verdict.text]
    detail = [
        message(words, TONES[verdict.level]),
        html.Ul(doubts[:3], className="lesson-doubts") if doubts else None,
    ]
    return Scene([plane, criteria], stats, says, html.Div(detail, className="worked"))


LESSON = Lesson(
    name="misleading",
    title="When BIC misleads",
    idea="BIC counts Gaussians, and a Gaussian is not always a group.",
    text=(
        "A mixture can imitate almost any shape if it has enough components. So when the data are skewed, "
        "flat or strewn with outliers, BIC rightly asks for more components, and it is we who are wrong to "
        "call each one a group.",
        "The verdict therefore looks further. Is there a valley in the density between the clusters? Does "
        "each component look Gaussian? Are the assignments confident, and do they survive resampling?",
    ),
    formulas={
        "What BIC judges: the whole density": r"f(x) = w_1 f_1(x) + \cdots + w_K f_K(x)",
        "Collapse: a component of SD σ on a single value": r"f_k(\mu_k) \propto \sigma^{-p} \to \infty",
    },
    parts=(
        Part(
            name="traps",
            title="Five traps",
            prompt="At strength 0 every group is Gaussian. Raise it, and compare BIC’s K with the verdict.",
            controls=(
                Choice("trap", "Data", {name: trap.title for name, trap in TRAPS.items()}, "skew"),
                Slider("strength", "Strength", 0, STRONGEST, STRONGEST - 1),
            ),
            plots=(
                Plot("mixture", "The lowest BIC", f"{ROWS} rows. Each outline holds 95% of a component."),
                Plot(
                    "criteria",
                    "The sound fits",
                    f"Four families. The verdict rests on {RESAMPLING.refits} refits.",
                ),
            ),
            draw=draw,
        ),
    ),
    questions=(
        Question(
            "On skewed incomes, K = 3 beats K = 1 by 200 BIC. What has been shown?",
            (
                Answer(
                    "There are three income classes.",
                    "The skewed cloud above is one population, and BIC splits it too.",
                ),
                Answer(
                    "The incomes are not one Gaussian.",
                    "That much is firm. Before naming classes, take logs, and look for valleys between them.",
                    right=True,
                ),
            ),
        ),
        Question(
            "Another program finds a far lower BIC, with one tiny, very narrow component. Is its fit better?",
            (
                Answer(
                    "Look at that component first",
                    "If it sits on a few tied or rounded values, it describes how they were recorded. If its "
                    "values are distinct and there are enough of them, it may be a real small group.",
                    right=True,
                ),
                Answer(
                    "Yes, lower is better",
                    "BIC assumes a regular maximum. A spike on tied values is not one.",
                ),
            ),
        ),
    ),
)
