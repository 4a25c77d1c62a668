"""Fit against penalty: BIC worked for five candidates, and BIC beside ICL as two groups merge."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engine.arrays import Floats
from ...engine.evidence.alternatives import CLOSE
from ...engine.mixture.families import FAMILIES, MULTIVARIATE
from ...engine.mixture.model import Candidate
from ...engine.mixture.results import Comparison, Fit
from ...engine.mixture.runner import Runner
from ...engine.mixture.search import search
from ...engine.mixture.settings import SearchSettings
from ...engine.tables.shapes import round_groups
from ...engine.wording import counted
from ..figures.chart import Chart
from ..figures.lines import line_chart
from ..figures.theme import Look
from .controls import Choice, Control, Number, Slider
from .drawing import framed, mixture_plane, paired_bars, signed
from .lesson import Answer, Lesson, Part, Plot, Question, Scene, Sheet, Stage

ROWS, COLUMNS = 120, 2
CANDIDATES = {
    "a": (1, "EEE", -455),
    "b": (2, "EEE", -410),
    "c": (2, "VVV", -409),
    "d": (3, "EEE", -404),
    "e": (3, "VVI", -400),
}
OVERLAP_ROWS = 600
OVERLAP_SEARCH = SearchSettings(k_values=(1, 2, 3, 4), families=("EEE",))
WIDEST_GAP = 6


def draw_table(stage: Stage, n: int, evidence: str, **entries: Any) -> Scene:
    growth = n / ROWS if evidence == "grow" else 1
    fits = {}
    for row in CANDIDATES:
        candidate = Candidate(entries[f"family_{row}"], entries[f"k_{row}"])
        d = FAMILIES[candidate.family].n_parameters(candidate.k, COLUMNS)
        fits[row] = Fit(candidate, n, d, loglik=growth * entries[f"loglik_{row}"])
    first, second = sorted(fits, key=lambda row: fits[row].bic)[:2]
    margin = fits[second].bic - fits[first].bic
    cells = {}
    for row, fit in fits.items():
        cells[f"d_{row}"], cells[f"bic_{row}"] = str(fit.n_parameters), signed(fit.bic)
        cells[f"gap_{row}"] = "lowest" if row == first else f"+{fit.bic - fits[first].bic:,.2f}"
    says = f"{first.upper()} has the lowest BIC, {margin:,.2f} below {second.upper()}: "
    says += "a close call, so report both." if margin <= CLOSE else "a clear lead among these five."
    if growth != 1:
        says += f" Each log-likelihood counts {n}/{ROWS} times."
    stats = {"Lowest BIC": str(fits[first].candidate), "Price of a parameter": f"{np.log(n):.2f}"}
    return Scene([_split(list(fits.values()), stage.look)], stats, says, cells=cells)


def _split(fits: Sequence[Fit], look: Look) -> Chart:
    """Each BIC as a stack, without the misfit that all five share."""
    names = [row.upper() for row in CANDIDATES]
    best = max(fit.loglik for fit in fits)
    pieces = {
        "Misfit": [2 * (best - fit.loglik) for fit in fits],
        "Penalty": [fit.bic + 2 * fit.loglik for fit in fits],
    }
    chart = paired_bars(names, pieces, x_title="", y_title="Part of BIC", look=look)
    chart.layout["barmode"] = "stack"
    for trace in chart.data:
        trace["texttemplate"] = ""
    return chart


def _two_groups(gap: float) -> Floats:
    return round_groups(OVERLAP_ROWS, 2, gap, np.random.default_rng(0))[0]


def compare(runner: Runner, gap: float) -> Comparison:
    return search(_two_groups(gap), OVERLAP_SEARCH, runner)


def draw_overlap(stage: Stage, gap: float) -> Scene:
    comparison = stage.fits(compare, gap)
    by_bic, by_icl = comparison.best("bic"), comparison.best("icl")
    plane = mixture_plane(_two_groups(gap), by_bic.require_parameters(), stage.look)
    fits = comparison.fits
    series = {"BIC": [fit.bic for fit in fits], "ICL": [fit.icl for fit in fits]}
    ks = OVERLAP_SEARCH.k_values
    lines = line_chart(ks, series, x_title="Components, K", y_title="Lower is better", look=stage.look)
    lines.layout["xaxis"]["tickvals"] = ks
    bic_k, icl_k = by_bic.candidate.k, by_icl.candidate.k
    if bic_k != icl_k:
        says = (
            f"They disagree. BIC finds that {counted(bic_k, 'component')} describe the density best. "
            f"Too many rows lie between them for ICL, which prefers {icl_k}."
        )
    elif bic_k == 1:
        says = (
            "Both choose one component. Two sources this close look like one cloud in a sample of this size."
        )
    else:
        says = (
            f"Both choose {bic_k} components: the groups are far enough apart to sort most rows with "
            "confidence."
        )
    stats = {"BIC chooses": f"K = {bic_k}", "ICL chooses": f"K = {icl_k}"}
    stats |= {f"{name}, K = 2 less K = 1": signed(values[1] - values[0]) for name, values in series.items()}
    return Scene([framed(plane, _two_groups(WIDEST_GAP)), lines], stats, says)


def _entries(row: str) -> tuple[Control, ...]:
    k, family, loglik = CANDIDATES[row]
    return (
        Number(f"k_{row}", f"K of {row.upper()}", 1, 50, k),
        Choice(f"family_{row}", f"Family of {row.upper()}", {code: code for code in MULTIVARIATE}, family),
        Number(f"loglik_{row}", f"Log-likelihood of {row.upper()}", -99_999, 99_999, loglik, 0.01),
    )


LESSON = Lesson(
    name="penalty",
    title="Fit against penalty",
    idea="A richer model never fits worse, so every parameter has a price.",
    text=(
        r"Every new component can raise the log-likelihood $\ell$, so fit alone cannot choose K. BIC charges "
        r"$\ln \, n$ for each of a model’s $d$ parameters, and the lowest total wins. (mclust prints the "
        "negative.) Only differences count, and one under about 6 settles little.",
        "ICL adds a charge for every row whose cluster is in doubt. BIC asks how many Gaussians describe the "
        "data; ICL asks how many groups can be told apart.",
    ),
    formulas={
        "Misfit plus penalty": r"\text{BIC} = -2 \ell + d \, \ln \, n",
        "With each row’s largest posterior": (
            r"\text{ICL} = \text{BIC} - 2 \sum\nolimits_i \ln \, r_i^{\text{max}}"
        ),
    },
    parts=(
        Part(
            name="table",
            title="Five candidates on two columns",
            prompt="Edit any entry. How much must D’s log-likelihood rise for it to win? Then move $n$.",
            controls=(
                Slider("n", "Rows, n", 10, 1000, ROWS, 5),
                Choice(
                    "evidence",
                    "As n changes, log-likelihoods",
                    {"stay": "stay as typed", "grow": "grow with n"},
                    "stay",
                ),
                *(control for row in CANDIDATES for control in _entries(row)),
            ),
            plots=(
                Plot(
                    "split",
                    "Where each BIC comes from",
                    "The shortest stack wins. Misfit is counted from the best fit.",
                ),
            ),
            draw=draw_table,
            sheet=Sheet(
                "Five candidates",
                ("#", "K", "Family", "Log-likelihood", "d", "BIC", "Gap"),
                {
                    row.upper(): [f"{name}_{row}" for name in ("k", "family", "loglik", "d", "bic", "gap")]
                    for row in CANDIDATES
                },
            ),
        ),
        Part(
            name="overlap",
            title="BIC against ICL",
            prompt=(
                "These rows always come from two groups. Push them together: which criterion gives up first?"
            ),
            controls=(Slider("gap", "Gap between means, in SDs", 0, WIDEST_GAP, 4, 0.25),),
            plots=(
                Plot(
                    "mixture",
                    "The fit that BIC chooses",
                    f"{OVERLAP_ROWS} rows, fitted with equal covariances (EEE).",
                ),
                Plot("criteria", "Both criteria", "The space between the lines is ICL’s charge for overlap."),
            ),
            draw=draw_overlap,
        ),
    ),
    questions=(
        Question(
            "With 100 rows, four more parameters raise the log-likelihood by 5. Does BIC take them?",
            (
                Answer("Yes", r"The misfit falls by 10, but the penalty rises by $4 \, \ln \, 100 = 18.42$."),
                Answer(
                    "No", r"BIC changes by $-10 + 4 \, \ln \, 100 = 8.42$, and higher is worse.", right=True
                ),
            ),
        ),
        Question(
            "Parameters cost more as n grows. So do larger samples lead to simpler models?",
            (
                Answer(
                    "No, usually to richer ones",
                    r"A real gain in fit grows like $n$, and the price only like $\ln \, n$. With enough "
                    "rows, even a slight departure from Gaussian shape earns a component.",
                    right=True,
                ),
                Answer(
                    "Yes",
                    "Only if the log-likelihoods stood still, and they do not: each is a sum over the rows. "
                    "Choose “grow with n” and raise n.",
                ),
            ),
        ),
    ),
)
