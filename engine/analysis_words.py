"""An analysis in words that can go into a paper. All of it is plain text, and none of it row-level."""

from dataclasses import dataclass

import numpy as np

from .analysis import Analysis
from .analysis_view import View
from .evidence.alternatives import CLOSE, best_other_k
from .evidence.likelihood_ratio import KTest
from .evidence.phrases import against, count_of, listed, percent
from .evidence.verdict import CLEAR_ENTROPY, CLEAR_JACCARD, FRAGILE_JACCARD
from .mixture.families import FAMILIES, families_for

POPULATION_GAP = "[Describe the population and how the rows were sampled.]"
MEASUREMENT_GAP = "[Describe the measurements, their units and why they were chosen.]"
MOST_COLUMNS_NAMED = 12


@dataclass(frozen=True)
class Notice:
    code: str  # "reached-once", "top-of-range", "not-converged", "ties" or "sampled"
    text: str


@dataclass(frozen=True)
class WriteUp:
    """`methods` holds POPULATION_GAP and MEASUREMENT_GAP, which only the author can fill."""

    methods: str
    results: str
    limitations: tuple[str, ...]

    @property
    def paragraph(self) -> str:
        return f"{self.methods} {self.results}"


def write_up(view: View) -> WriteUp:
    methods = [*_data(view.analysis), *_models(view.analysis), *_resampling(view)]
    results = [*_selection(view), *_clusters(view), *_checks(view), *_stability(view), _conclusion(view)]
    return WriteUp(" ".join(methods), " ".join(results), tuple(_limitations(view)))


def version() -> str:
    from importlib.metadata import version

    return version("mixscope")


def data_notes(analysis: Analysis) -> tuple[str, ...]:
    """What was assumed, left out or tied. The full notes quote cells, so a summary-only share gets counts."""
    matrix = analysis.matrix
    if not analysis.summary_only:
        return (*analysis.table.notes, *matrix.notes)
    return (
        *(f"“{column.name}” is left out because it {column.reason}." for column in matrix.left_out_columns),
        *(f"{count_of(len(group.rows), 'row')} left out: {group.reason}." for group in matrix.left_out_rows),
    )


def notices(view: View) -> tuple[Notice, ...]:
    """What the user should know about the search behind this candidate."""
    analysis, codes = view.analysis, ("reached-once", "top-of-range", "not-converged")
    found = [Notice(reason.code, reason.text) for reason in view.verdict.reasons if reason.code in codes]
    if tied := [analysis.matrix.columns[index] for index in analysis.comparison.tied_columns]:
        text = f"Tied values in {listed(tied, 6)} drew some components onto themselves. Those fits were discarded."
        found.append(Notice("ties", text))
    if rows := analysis.comparison.sample_rows:
        text = f"Starts were compared on a sample of {rows:,} rows. Every reported figure uses all {analysis.n:,}."
        found.append(Notice("sampled", text))
    return tuple(found)


def safeguards(analysis: Analysis) -> tuple[str, ...]:
    failed = sum(not fit.ok for fit in analysis.comparison.fits)
    return (
        "A start was discarded if a component had too few rows for its parameters, a covariance that was singular "
        "or narrower than the rounding of the data, or sat on tied values. Each candidate keeps its best sound start.",
        f"{failed} of {count_of(len(analysis.comparison.fits), 'candidate')} had no sound fit and could not win.",
        "A conjugate prior regularised the covariances; criteria use the likelihood at the posterior mode."
        if analysis.settings.prior
        else "No prior and no ridge were added to the covariances.",
    )


def k_test_sentence(test: KTest) -> str:
    k = test.candidate.k
    opening = f"A parametric bootstrap likelihood-ratio test of {k} against {k + 1} components ({test.candidate.family})"
    if not test.usable:
        return f"{opening} gave no result: none of its {count_of(test.draws, 'draw')} had a sound fit."
    floor = ", the smallest that this many draws can give" if test.at_floor else ""
    sample = f" on a random sample of {test.sample_rows:,} rows" if test.sample_rows else ""
    return (
        f"{opening}{sample} gave a statistic of {test.statistic:,.1f} and p = {test.p_value:.2g}{floor} "
        f"({count_of(test.usable, 'usable draw')}, {test.failed} failed)."
    )


def k_range(k_values: tuple[int, ...]) -> str:
    is_run = len(k_values) > 2 and k_values[-1] - k_values[0] == len(k_values) - 1
    return f"{k_values[0]} to {k_values[-1]}" if is_run else listed(k_values)


def _data(analysis: Analysis) -> list[str]:
    matrix = analysis.matrix
    sentences = [
        POPULATION_GAP,
        f"We analysed {count_of(analysis.n, 'observation')} of {count_of(analysis.p, 'variable')} "
        f"({listed(matrix.columns, MOST_COLUMNS_NAMED)}).",
        MEASUREMENT_GAP,
    ]
    wording = {
        "log": "log-transformed (natural logarithm)",
        "arcsinh": "arcsinh-transformed",
        "standardise": "standardised",
    }
    for step, done in wording.items():
        if columns := [t.column for t in matrix.transforms if step in t.kind.split("+")]:
            who = "All variables" if len(columns) == analysis.p > 1 else listed(columns, MOST_COLUMNS_NAMED)
            sentences.append(f"{who} {'was' if len(columns) == 1 else 'were'} {done}.")
    if all(transform.kind == "none" for transform in matrix.transforms):
        sentences.append("Values were fitted in their own units.")
    sentences += _unloggable(analysis)
    for group in matrix.left_out_rows:
        count = len(group.rows)
        sentences.append(
            f"{count_of(count, 'further row')} {'was' if count == 1 else 'were'} left out ({group.reason})."
        )
    if partial := int(np.isnan(matrix.X).any(axis=1).sum()):
        sentences.append(
            f"{count_of(partial, 'observation')} with missing values {'was' if partial == 1 else 'were'} kept by "
            "full-information maximum likelihood."
        )
    return sentences


def _unloggable(analysis: Analysis) -> list[str]:
    logged = [analysis.table.column(t.column) for t in analysis.matrix.transforms if t.kind.startswith("log")]
    count = sum(int(np.count_nonzero(column.values <= 0)) for column in logged if column.values is not None)
    return [
        f"Values of zero or less have no logarithm and were treated as missing ({count_of(count, 'cell')})."
    ] * bool(count)


def _models(analysis: Analysis) -> list[str]:
    settings, comparison = analysis.settings, analysis.comparison
    families = families_for(analysis.p, settings.families)
    which = (
        "all 14 covariance families of Celeux and Govaert (1995)"
        if len(families) == 14
        else f"the covariance {'family' if len(families) == 1 else 'families'} {listed(families)}"
    )
    noise = " and a uniform noise component" if settings.noise else ""
    method = (
        "at the posterior mode under a conjugate prior (Fraley and Raftery 2007)"
        if settings.prior
        else "by maximum likelihood"
    )
    failed = sum(not fit.ok for fit in comparison.fits)
    criterion = (
        "BIC (−2 log-likelihood + d ln n"
        if analysis.choice.criterion == "bic"
        else "ICL (BIC plus a penalty for overlap"
    )
    sample = (
        f" Starts were compared on {comparison.sample_rows:,} rows and finished on all."
        if comparison.sample_rows
        else ""
    )
    return [
        f"Gaussian mixtures with K = {k_range(settings.k_values)} components{noise} and {which} were fitted "
        f"{method}, using EM from multiple starts (Mixscope {version()}, seed {settings.seed}).{sample}",
        "Degenerate solutions were discarded"
        + (
            f", which left {failed} of the {len(comparison.fits)} candidates without a fit."
            if failed
            else "."
        ),
        f"Candidates were compared by {criterion}; lower is better).",
    ]


def _resampling(view: View) -> list[str]:
    stability = view.stability
    if stability is None:
        return []
    kind = "bootstrap resample" if stability.settings.method == "bootstrap" else "subsample"
    half = " of half the rows" if kind == "subsample" else ""
    size = f" of {stability.sample_rows:,} rows" if stability.sample_rows else half
    pinned = f", always keeping the {count_of(stability.pinned_rows, 'outlying row')} fitted apart" * bool(
        stability.pinned_rows
    )
    return [
        f"Stability was assessed by refitting the model from fresh starts on {count_of(stability.settings.refits, kind)}"
        f"{size}{pinned}, reclassifying all observations and computing each cluster's mean Jaccard similarity (Hennig 2007)."
    ]


def _described(view: View) -> str:
    family, k = view.candidate
    if k == 1:
        return f"a single Gaussian component (family {family})"
    return f"the {k}-component {family} model ({FAMILIES[family].description})"


def _selection(view: View) -> list[str]:
    analysis, fit, choice = view.analysis, view.fit, view.analysis.choice
    comparison, name = analysis.comparison, choice.criterion.upper()
    best, lowest_bic = comparison.best(choice.criterion), comparison.best("bic")
    figures = f"log-likelihood {fit.loglik:,.1f}, {fit.n_parameters} parameters, BIC {fit.bic:,.1f}, ICL {fit.icl:,.1f}"
    gap = fit.score(choice.criterion) - best.score(choice.criterion)
    if view.verdict.is_winner:
        sentences = [
            f"The lowest {name} among the candidates fitted was that of {_described(view)}: {figures}."
        ]
    else:
        verb = "retained" if view.candidate == choice.retained else "describe"
        sentences = [
            f"The lowest {name} among the candidates fitted was that of {best.candidate} ({best.score(choice.criterion):,.1f}).",
            f"We {verb} {_described(view)}, whose {name} is higher by {gap:,.1f}: {figures}.",
        ]
    if choice.reason and view.candidate == analysis.selected:
        sentences.append(f"The reason for this choice: {choice.reason.rstrip('.')}.")
    elif view.candidate == choice.retained and not view.verdict.is_winner:
        sentences.append("[Give the reason for this choice.]")
    if view.verdict.is_winner and (rival := best_other_k(comparison, fit.candidate.k, choice.criterion)):
        behind = rival.score(choice.criterion) - fit.score(choice.criterion)
        close = ", too little to decide between them" if behind <= CLOSE else ""
        sentences.append(
            f"The best model with another K ({rival.candidate}) was {behind:,.1f} higher{close}."
        )
    if alike := [other.candidate.family for other in view.rivals if other.candidate.k == fit.candidate.k]:
        sentences.append(
            f"At the same K, {listed(alike)} fitted about as well{'' if view.verdict.is_winner else ' or better'}."
        )
    if choice.criterion == "icl" and lowest_bic.candidate != best.candidate:
        sentences.append(f"The lowest BIC was that of {lowest_bic.candidate} ({lowest_bic.bic:,.1f}).")
    elif choice.criterion == "bic" and (by_icl := comparison.best("icl").candidate).k != best.candidate.k:
        sentences.append(f"ICL preferred {by_icl}.")
    if fit.candidate.k > 1:
        once = "did not converge" if not fit.converged else "converged"
        sentences.append(
            f"The fit {once}, and {fit.starts_at_best} of {count_of(fit.starts_tried, 'start')} reached its likelihood."
        )
    return sentences + ([k_test_sentence(view.k_test)] if view.k_test else [])


def _clusters(view: View) -> list[str]:
    sizes, n, uncertainty = view.uncertainty.sizes, view.analysis.n, view.uncertainty
    if len(sizes) == 1:
        return []
    parts = [f"{name} {size:,} ({percent(size / n)})" for name, size in zip(view.names, sizes, strict=True)]
    own = np.diag(uncertainty.average_posteriors)[list(view.groups)]
    low, high = f"{np.nanmin(own):.2f}", f"{np.nanmax(own):.2f}"
    sentences = [
        f"Observations were assigned by largest posterior probability: {listed(parts)}.",
        f"Relative entropy was {against(view.fit.entropy, CLEAR_ENTROPY)}, the clusters' average posterior probabilities were "
        f"{low if low == high else f'{low} to {high}'}, and {count_of(uncertainty.doubtful, 'observation')} "
        f"({percent(uncertainty.doubtful / n)}) had no posterior above 0.8.",
    ]
    if (known := view.label_table()) and np.isfinite(known.adjusted_rand):
        column = view.analysis.selection.label_column
        unused = "" if column in view.analysis.matrix.columns else ", which was not used in fitting,"
        sentences.append(
            f"The adjusted Rand index between the clusters and “{column}”{unused} was {known.adjusted_rand:.2f}."
        )
    return sentences


def _checks(view: View) -> list[str]:
    reasons = view.verdict.reasons
    sentences = [r.text for r in reasons if r.view == "components" and r.bearing == "weakens"]
    if not sentences:
        sentences = ["No component was flagged as poorly fitting, tiny, outlier-driven or a near-duplicate."]
    if count := view.outlying_count:
        sentences.append(
            f"{count_of(count, 'observation')} lay far from every cluster and {'was' if count == 1 else 'were'} kept in the fit."
        )
    return sentences + [reason.text for reason in reasons if reason.code in ("no-valley", "valleys")]


def _stability(view: View) -> list[str]:
    stability, contest, sentences = view.stability, view.contest, []
    if stability is None:
        sentences.append("Stability under resampling has not been assessed.")
    elif len(view.groups) > 1:
        refits = f"{stability.usable:,} of {count_of(stability.settings.refits, 'refit')} gave a usable fit"
        if stability.enough:
            values = [
                f"{against(stability.jaccard[g], FRAGILE_JACCARD, CLEAR_JACCARD)} for {view.names[g]}"
                for g in view.groups
            ]
            sentences.append(f"Under resampling, {refits}; mean Jaccard similarity was {listed(values)}.")
        else:
            sentences.append(f"Under resampling, only {refits}, too few to judge stability.")
    if contest and contest.usable:
        tally = sorted(zip(contest.wins, contest.contenders, strict=True), key=lambda pair: -pair[0])
        wins = listed(
            f"K = {contender.k} won {count_of(count, 'time')}" for count, contender in tally if count
        )
        sentences.append(
            f"When the best models for K = {listed(c.k for c in contest.contenders)} were compared again on "
            f"{count_of(contest.usable, 'subsample')} of {contest.subsample_rows:,} rows, {wins}."
        )
    return sentences


def _conclusion(view: View) -> str:
    verdict = view.verdict
    doubts = listed(verdict.doubts[:3])
    if verdict.level == "one-group":
        return "We found no evidence of more than one group" + (
            f", although {doubts}." if doubts and verdict.is_winner else "."
        )
    if verdict.level == "clear":
        return "The grouping is well separated and reproducible in this sample."
    if verdict.level == "fragile":
        return f"The grouping is fragile and should not be interpreted as distinct groups: {doubts}."
    return f"We regard the grouping as tentative, because {doubts or 'its stability is unknown'}."


def _limitations(view: View) -> list[str]:
    analysis, family, stability = view.analysis, FAMILIES[view.candidate.family], view.stability
    found = [
        "The criterion ranks only the candidates fitted. It does not give the true number of clusters, and a "
        "skewed or heavy-tailed group can take several Gaussian components.",
        "Rows are treated as independent. Repeated measures, nesting and survey weights are not modelled.",
    ]
    if view.candidate.k > 1:
        found += [
            "EM finds local maxima. Many starts make a better solution unlikely, not impossible.",
            "The clusters were formed from these variables, so testing them for differences in the same variables "
            "is circular. Later analyses that treat assignments as certain understate their error.",
        ]
    if stability and view.candidate.k > 1:
        found.append(
            "Stability shows reproducibility, not that the groups are real or Gaussian. Intervals and Jaccard values "
            "take the family and K as given, and leave out the uncertainty of choosing them."
        )
    if view.contest:
        found.append(
            "Subsamples have fewer rows than the table, so the repeated comparison leans to a smaller K."
        )
    if family.depends_on_units and not all(
        t.kind.endswith("standardise") for t in analysis.matrix.transforms
    ):
        found.append(
            f"Family {family.code} depends on the columns' relative units: rescaling one can change the clusters."
        )
    if np.isnan(analysis.matrix.X).any():
        found.append("Missing values are assumed to be missing at random, given the observed values.")
    if analysis.selection.missing == "drop" and analysis.matrix.left_out_rows:
        found.append(
            "Incomplete rows were dropped, which can bias the result unless values are missing completely at random."
        )
    if stability and stability.sample_rows:
        found.append(
            f"Each refit drew {stability.sample_rows:,} of the {analysis.n:,} rows. Stability is therefore that of a "
            "smaller table, and intervals are rescaled to the full one."
        )
    return found + [notice.text for notice in notices(view) if notice.code != "sampled"]
