"""The sections on the choice of a model: the comparison, the close rivals and every candidate."""

from collections.abc import Iterator
from dataclasses import replace

from ...engine.analysis.paragraph import REASON_GAP, k_test_sentence
from ...engine.analysis.view import View
from ...engine.evidence.alternatives import CLOSE, best_other_k
from ...engine.mixture.families import FAMILIES
from ...engine.mixture.results import Fit
from ...engine.wording import counted
from ..figures.criterion import criterion_chart
from ..figures.flow import flow_chart
from ..figures.gap_split import gap_split_chart
from ..figures.likelihood_ratio import likelihood_ratio_chart
from ..figures.tables.candidates import best_first, candidates_sheet
from ..figures.tables.sheet import Field, Sheet
from .blocks import AuthorNote, Block, Facts, Heading

SCORES = (
    "family",
    "k",
    "loglik",
    "n_parameters",
    "bic",
    "gap",
    "icl",
    "aic",
    "sabic",
    "entropy",
    "smallest_cluster",
)
MOST_RIVALS = 10


def choice_blocks(view: View) -> Iterator[Block]:
    analysis, comparison, choice = view.analysis, view.analysis.comparison, view.analysis.choice
    name = choice.criterion.upper()
    roles = [(f"Lowest {by.upper()}", comparison.best(by)) for by in ("bic", "icl")]
    roles += [("Retained by the author", comparison[choice.retained])] if choice.retained else []
    facts = [("Described here", _described(view.fit)), ("Ranked by", name)]
    facts += [(role, "This model" if fit is view.fit else _described(fit)) for role, fit in roles]
    if choice.reason:
        facts.append(("The author's reason", choice.reason))
    yield Facts(facts)
    if view.candidate == choice.retained and not view.verdict.is_winner and not choice.reason:
        yield AuthorNote("reason", "Why this model", REASON_GAP.strip("[]"))
    near, whole = (
        criterion_chart(comparison, view.candidate, criterion=choice.criterion, zoom=zoom)
        for zoom in (True, False)
    )
    yield whole
    if near.layout["yaxis"]["range"] != whole.layout["yaxis"]["range"]:
        reading = "The same chart, zoomed to the best models."
        yield replace(near, name=f"{near.name}-contenders", title="The contenders", reading=reading, note="")

    leaders = sorted(comparison.leaders(choice.criterion), key=lambda fit: fit.candidate.k)
    yield _scores(view, leaders, "best-of-each-k", "The best model for each K")

    yield Heading("Close rivals")
    if rivals := view.rivals:
        how = f"within {CLOSE:g} {name} of {view.candidate}{'' if view.verdict.is_winner else ', or better'}"
        yield f"The data do not single it out: {counted(len(rivals), 'other model')} scored {how}."
        shown = sorted([view.fit, *rivals[:MOST_RIVALS]], key=lambda fit: fit.score(choice.criterion))
        note = f"Listing the best {MOST_RIVALS} rivals." if len(rivals) > MOST_RIVALS else ""
        yield replace(_scores(view, shown, "rivals", "The model and its close rivals"), note=note)
    else:
        yield f"No other model comes within {CLOSE:g} {name} of {view.candidate}."

    other = (
        best_other_k(comparison, view.candidate.k, choice.criterion)
        if view.verdict.is_winner
        else comparison[analysis.winner]
    )
    if other is not None:
        role = "the best with another K" if view.verdict.is_winner else f"the lowest {name}"
        pair = view.beside(other.candidate)
        yield Heading(f"Beside {other.candidate}, {role}")
        yield gap_split_chart(pair)
        yield flow_chart(view, pair)
    if view.k_test:
        yield Heading("Bootstrap likelihood-ratio test")
        yield likelihood_ratio_chart(view.k_test) if view.k_test.usable else k_test_sentence(view.k_test)


def appendix_blocks(view: View) -> Iterator[Block]:
    comparison, criterion = view.analysis.comparison, view.analysis.choice.criterion
    sound = [fit for fit in best_first(comparison, criterion) if fit.ok]
    sheet = candidates_sheet(comparison, criterion, view.candidate, sound)
    sheet = sheet.only(*SCORES, "starts_tried", "starts_at_best", "converged")
    same = (
        "At K = 1 several families are the same model." if sum(f.candidate.k == 1 for f in sound) > 1 else ""
    )
    yield replace(sheet, title="Candidates with a sound fit", note=same)
    failed: dict[str, list[str]] = {}
    for fit in comparison.fits:
        if not fit.ok:
            failed.setdefault(fit.reason, []).append(f"{fit.candidate.family} {fit.candidate.k}")
    if failed:
        columns = [
            Field("candidates", "Family and K", [", ".join(names) for names in failed.values()]),
            Field("reason", "Why", list(failed)),
        ]
        yield Sheet("failed-candidates", "Candidates without a sound fit", "They could not win.", columns)


def _described(fit: Fit) -> str:
    shape = f" ({FAMILIES[fit.candidate.family].description})" if fit.candidate.k > 1 else ""
    return f"{fit.candidate}{shape}: BIC {fit.bic:,.1f}, ICL {fit.icl:,.1f}".replace(" -", " −")


def _scores(view: View, fits: list[Fit], name: str, title: str) -> Sheet:
    analysis = view.analysis
    sheet = candidates_sheet(analysis.comparison, analysis.choice.criterion, view.candidate, fits).only(
        *SCORES
    )
    reading = "Lower is better for BIC, ICL, AIC and SABIC. Entropy is 1 when every assignment is certain."
    return replace(sheet, name=name, title=title, reading=reading)
