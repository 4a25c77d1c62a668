"""All things considered, how far can the clustering be trusted?"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from ..mixture.criteria import Criterion
from ..mixture.results import Comparison, model_identity
from .alternatives import CLOSE, best_other_k
from .contest import KContest
from .fitted import Fitted
from .phrases import against, count_of, listed, percent
from .stability import ClusterStability

FRAGILE_JACCARD = 0.75
CLEAR_JACCARD = 0.85
CLEAR_ENTROPY = 0.8
CLEAR_VALLEY = 0.5

Level = Literal["clear", "tentative", "fragile", "one-group"]
ViewName = Literal["candidates", "assignments", "clusters", "components", "projection", "stability"]
# Only "weakens" and "breaks" move the level. A note is worth knowing all the same.
Bearing = Literal["breaks", "weakens", "note", "supports"]
BEARINGS: tuple[Bearing, ...] = ("breaks", "weakens", "note", "supports")


@dataclass(frozen=True)
class Reason:
    code: str
    bearing: Bearing
    view: ViewName  # where the evidence is shown
    text: str  # a full sentence; it may hold the user's cluster names
    brief: str = ""  # the same as a clause, for the verdict's own sentences


@dataclass(frozen=True)
class Verdict:
    """Summary: the level, two or three plain sentences, and the reasons, gravest first."""

    level: Level
    title: str
    sentences: tuple[str, ...]
    reasons: tuple[Reason, ...]
    stability_known: bool
    is_winner: bool  # whether the candidate judged is the lowest by the criterion

    @property
    def doubts(self) -> list[str]:
        return _doubts(self.reasons)

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


@dataclass(frozen=True, eq=False)
class Case:
    """What a verdict weighs."""

    fitted: Fitted
    comparison: Comparison
    names: tuple[str, ...]
    criterion: Criterion = "bic"
    stability: ClusterStability | None = None
    contest: KContest | None = None
    winner_groups: int | None = None  # the winner's components less its strays, if another fit is judged

    @property
    def score_name(self) -> str:
        return self.criterion.upper()

    @property
    def is_winner(self) -> bool:
        winner = self.comparison.best(self.criterion).candidate
        return model_identity(winner) == model_identity(self.fitted.fit.candidate)


def judge(case: Case) -> Verdict:
    groups = len(case.fitted.groups)
    winner_groups = (
        groups if case.is_winner else case.winner_groups or case.comparison.best(case.criterion).candidate.k
    )
    found = [*_choice_of_k(case), *_search(case), *_components(case), *_contest(case)]
    if groups > 1:
        found = [*_stability(case), *_separation(case), *found]
    reasons = tuple(
        sorted(found, key=lambda reason: (BEARINGS.index(reason.bearing), reason.code == "unknown"))
    )
    bearings = {reason.bearing for reason in reasons}
    level: Level
    if winner_groups == 1:
        level, title = "one-group", "No evidence of more than one group"
    else:
        level = "fragile" if "breaks" in bearings else "tentative" if "weakens" in bearings else "clear"
        title = f"{count_of(groups, 'cluster')}: {level}"
    sentences = (_finding(case), *_assessment(case, level, reasons))
    return Verdict(level, title, sentences, reasons, case.stability is not None, case.is_winner)


def _doubts(reasons: tuple[Reason, ...]) -> list[str]:
    return [reason.brief for reason in reasons if reason.bearing in ("breaks", "weakens") and reason.brief]


def _finding(case: Case) -> str:
    fitted, name = case.fitted, case.score_name
    candidate, best = fitted.fit.candidate, case.comparison.best(case.criterion)
    model = f"{count_of(candidate.k, 'component')} ({candidate.family})"
    if case.is_winner:
        sentence = f"The model with {model} has the lowest {name} among the candidates fitted"
    else:
        gap = fitted.fit.score(case.criterion) - best.score(case.criterion)
        sentence = f"The model with {model} is {gap:,.1f} {name} behind the lowest ({best.candidate})"
    if fitted.strays:
        rows = count_of(int(fitted.assignments.sizes[list(fitted.strays)].sum()), "outlying row")
        hold = "one component holds" if len(fitted.strays) == 1 else f"{len(fitted.strays)} components hold"
        sentence += f"; {hold} only {rows}, which leaves {count_of(len(fitted.groups), 'group')}"
    return sentence + "."


def _assessment(case: Case, level: Level, reasons: tuple[Reason, ...]) -> Iterator[str]:
    doubts = _doubts(reasons)
    if level == "one-group":
        yield "These data give no reason to divide the rows, though groups that are small or overlap can be missed."
        if case.is_winner and doubts:
            yield f"Note that {listed(doubts[:2])}."
        return
    if level == "clear":
        assert case.stability is not None
        yield (
            "No other K comes close, the clusters are well separated, and they came back in "
            f"{count_of(case.stability.usable, 'usable refit')}."
        )
        yield "That shows a reproducible grouping of these rows, not that the groups are real kinds."
        return
    if level == "fragile":
        yield f"Do not rely on this grouping: {listed(doubts[:2])}."
    elif doubts:
        yield f"Treat it as tentative: {listed(doubts[:3])}."
    else:
        yield "Nothing so far speaks against it."
    if case.stability is None and len(case.fitted.groups) > 1:
        yield "Stability is still unknown: no resampling has finished."
    elif any(reason.code == "stable" for reason in reasons):
        yield "The clusters do come back under resampling, which shows that they are reproducible, not that they are real."


def _choice_of_k(case: Case) -> Iterator[Reason]:
    fit, name, comparison = case.fitted.fit, case.score_name, case.comparison
    k, rival = fit.candidate.k, best_other_k(comparison, fit.candidate.k, case.criterion)
    if rival is None:
        text = "No other K has a sound fit to compare with."
        yield Reason("no-rival", "weakens", "candidates", text, "no other K could be compared")
    else:
        gap, other = rival.score(case.criterion) - fit.score(case.criterion), rival.candidate
        if gap < 0:
            text = f"K = {other.k} ({other.family}) has a lower {name}, by {-gap:,.1f}."
            yield Reason("outscored", "weakens", "candidates", text, f"K = {other.k} scores better")
        elif gap <= CLOSE:
            text = f"K = {other.k} ({other.family}) is only {gap:.1f} {name} behind: a close call."
            yield Reason("close-call", "weakens", "candidates", text, f"K = {other.k} fits about as well")
        else:
            text = f"The best model with another K ({other}) is {gap:,.1f} {name} behind."
            yield Reason("ahead", "supports", "candidates", text)
    if rival is not None and comparison.at_top_of_range(fit):
        text = f"K = {k} is the top of the range tried, so a larger K might do better. Extend the range."
        yield Reason("top-of-range", "weakens", "candidates", text, "no larger K was tried")
    if rival is not None and 1 < k == comparison.fits[0].candidate.k:
        text = f"K = {k} is the bottom of the range tried: fewer components were not compared."
        yield Reason("bottom-of-range", "note", "candidates", text)


def _search(case: Case) -> Iterator[Reason]:
    fit = case.fitted.fit
    if case.comparison.reached_once(fit):
        text = f"Only 1 of {fit.starts_tried} starts reached this fit, so a better one may exist. Try more starts."
        yield Reason("reached-once", "note", "candidates", text)
    if not fit.converged:
        text = f"EM stopped after {fit.iterations:,} iterations without converging."
        yield Reason("not-converged", "note", "candidates", text)
    other: Criterion = "icl" if case.criterion == "bic" else "bic"
    preferred = case.comparison.best(other).candidate
    if case.is_winner and preferred.k != fit.candidate.k:
        text = f"{other.upper()} prefers another K ({preferred}). ICL rewards separation as well as fit; BIC does not."
        yield Reason("criteria-differ", "note", "candidates", text)


def _stability(case: Case) -> Iterator[Reason]:
    stability, names = case.stability, case.names
    if stability is None:
        yield Reason(
            "unknown", "weakens", "stability", "Stability is still unknown: no resampling has finished."
        )
        return
    refits = f"{stability.usable:,} of {count_of(stability.settings.refits, 'refit')}"
    if not stability.enough:
        text = f"Only {refits} gave a sound fit: too few to judge stability."
        if stability.usable == stability.settings.refits:
            text = f"Only {count_of(stability.usable, 'refit')} were asked for: too few to judge stability."
        yield Reason("few-refits", "breaks", "stability", text, "too few refits were usable")
        return
    jaccard = {group: float(stability.jaccard[group]) for group in case.fitted.groups}
    lowest = against(min(jaccard.values()), FRAGILE_JACCARD, CLEAR_JACCARD)
    for code, bearing, limit, how in (
        ("unstable", "breaks", FRAGILE_JACCARD, "did not come back reliably"),
        ("unsteady", "weakens", CLEAR_JACCARD, "came back only in part"),
    ):
        if weak := [group for group, value in jaccard.items() if value < limit]:
            who = listed((names[group] for group in weak), 4)
            figure = f"mean Jaccard {'as low as ' if len(weak) > 1 else ''}{lowest}, under {limit}"
            text = f"{who} {how} under resampling ({figure}; {refits} usable)."
            yield Reason(code, bearing, "stability", text, f"{who} {how} under resampling")  # type: ignore[arg-type]
            return
    text = f"Every cluster came back under resampling (lowest mean Jaccard {lowest}; {refits} usable)."
    yield Reason("stable", "supports", "stability", text)


def _separation(case: Case) -> Iterator[Reason]:
    fitted, names = case.fitted, case.names
    valleys = fitted.separation.valleys
    joined = [pair for pair in combinations(fitted.groups, 2) if valleys[pair] >= CLEAR_VALLEY]
    if joined:
        a, b = max(joined, key=lambda pair: valleys[pair])
        depth = valleys[a, b]
        dip = "does not dip" if depth > 0.995 else f"dips only to {percent(depth)} of the lower peak"
        more = f" There is no clear gap in {count_of(len(joined) - 1, 'other pair')} either." * (
            len(joined) > 1
        )
        text = f"The density {dip} between {names[a]} and {names[b]}: they may be parts of one skewed or continuous group.{more}"
        brief = f"there is no clear gap between {names[a]} and {names[b]}"
        yield Reason("no-valley", "weakens", "projection", text, brief)
    else:
        text = "Between any two clusters the density falls below half the lower peak."
        yield Reason("valleys", "supports", "projection", text)
    entropy = against(fitted.fit.entropy, CLEAR_ENTROPY)
    doubtful = percent(fitted.uncertainty.doubtful / fitted.fit.n)
    figures = f"relative entropy {entropy}; {doubtful} of rows have no posterior above 0.8"
    if fitted.fit.entropy < CLEAR_ENTROPY:
        text = f"Many assignments are uncertain ({figures})."
        yield Reason("overlap", "weakens", "assignments", text, "many assignments are uncertain")
    else:
        yield Reason("certain", "supports", "assignments", f"Most assignments are confident ({figures}).")


def _components(case: Case) -> Iterator[Reason]:
    fitted = case.fitted
    flagged = [check for check in fitted.checks if check.flags]
    doubted = [case.names[check.component] for check in flagged if not check.is_stray]
    brief = (
        f"{listed(doubted, 3)} {'fails' if len(doubted) == 1 else 'fail'} a component check"
        if doubted
        else ""
    )
    if fitted.strays and not doubted:
        brief = "outlying rows shape the model"
    for check in flagged:
        for flag in check.flags:
            if flag.other is not None and flag.other < check.component:
                continue  # said of the twin already
            yield Reason(
                flag.kind, "weakens", "components", flag.sentence(check.component, case.names), brief
            )
            brief = ""
    if not flagged:
        yield Reason(
            "components-fit", "supports", "components", "No component is flagged by the checks of fit."
        )
    if count := len(fitted.outliers.rows):
        text = f"{count_of(count, 'row')} {'lies' if count == 1 else 'lie'} far from every cluster. Check the values."
        yield Reason("outlying-rows", "note", "components", text)


def _contest(case: Case) -> Iterator[Reason]:
    contest, k = case.contest, case.fitted.fit.candidate.k
    if (
        contest
        and contest.usable
        and len(contest.contenders) > 1
        and (wins := contest.wins_of(k)) is not None
    ):
        text = f"Compared again on subsamples, K = {k} won {wins} of {contest.usable} times."
        yield Reason("contest", "supports" if wins >= 0.8 * contest.usable else "note", "stability", text)
