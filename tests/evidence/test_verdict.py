from dataclasses import replace

import numpy as np
import pytest
from evidence_cases import analysed, fitted, groups

from mixscope.engine import analysis as steps
from mixscope.engine.analysis.words import write_up
from mixscope.engine.evidence.fitted import Fitted
from mixscope.engine.evidence.reasons import Case
from mixscope.engine.evidence.verdict import judge
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.results import Comparison
from mixscope.engine.tables import Selection


@pytest.fixture(scope="module")
def clear():
    return analysed(groups()[0], refits=20)


def doubts(verdict):
    return {reason.code: reason.view for reason in verdict.reasons if reason.bearing in ("breaks", "weakens")}


def with_clusters(analysis, **changes):
    stability = analysis.stabilities[analysis.selected]
    if "usable" in changes:
        usable = changes["usable"]
        changes["jaccard_by_refit"] = stability.clusters.jaccard_by_refit[:usable]
        stability = replace(
            stability,
            rows=replace(stability.rows, heatmap_partitions=stability.rows.heatmap_partitions[:usable]),
        )
    changed = replace(stability, clusters=replace(stability.clusters, **changes))
    return analysis.changed(stabilities={analysis.selected: changed})


def test_separated_groups_are_clear_without_overclaiming(clear):
    verdict = clear.view().verdict
    assert (verdict.level, doubts(verdict)) == ("clear", {})
    assert len(verdict.sentences) == 3
    assert "lowest BIC among the candidates fitted" in verdict.text
    assert "not that the groups are real" in verdict.text


def test_before_resampling_stability_is_unknown(clear):
    view = clear.changed(stabilities={}, contest=None).view()
    assert (view.verdict.level, doubts(view.verdict)) == ("tentative", {"unknown": "stability"})
    assert "Stability is still unknown" in view.verdict.text
    assert "Jaccard" not in write_up(view).paragraph


@pytest.mark.parametrize(
    ("jaccard", "level", "shown"),
    [
        (0.7499, "fragile", "0.74"),
        (0.75, "tentative", "0.75"),
        (0.8499, "tentative", "0.84"),
        (0.85, "clear", "0.85"),
    ],
)
def test_the_level_and_the_words_follow_the_lowest_jaccard(clear, jaccard, level, shown):
    view = with_clusters(clear, jaccard=np.array([1, jaccard])).view()
    assert view.verdict.level == level
    assert f"{shown} for Cluster 2" in write_up(view).results
    assert (level in write_up(view).results) == (level != "clear")


def test_too_few_usable_refits_are_fragile(clear):
    verdict = with_clusters(clear, usable=9).view().verdict
    assert (verdict.level, doubts(verdict)) == ("fragile", {"few-refits": "stability"})
    assert "9 of 20 refits usable" in verdict.reasons[0].text


def test_the_worked_table_is_a_close_call(clear):
    good = fitted(groups((70, 50))[0], "EEE")
    table = [
        (1, "EEE", -455, 5),
        (2, "EEE", -410, 8),
        (2, "VVV", -409, 11),
        (3, "EEE", -404, 11),
        (3, "VVI", -400, 14),
    ]
    fits = [replace(good.fit, candidate=Candidate(f, k), loglik=ll, n_parameters=d) for k, f, ll, d in table]
    assert [fit.bic for fit in fits] == pytest.approx([933.9, 858.3, 870.7, 860.7, 867.0], abs=0.05)
    verdict = judge(
        Case(Fitted(good.X, fits[1]), Comparison(tuple(fits)), ("A", "B"), "bic", clear.view().stability)
    )
    assert (verdict.level, doubts(verdict)) == ("tentative", {"close-call": "candidates"})
    assert "K = 3 (EEE) is only 2.4 BIC behind" in verdict.reasons[0].text


def test_a_winner_at_the_top_of_the_range_is_tentative_until_the_range_is_extended():
    short = analysed(groups()[0], refits=10, k_values=(1, 2))
    assert doubts(short.view().verdict) == {"top-of-range": "candidates"}
    longer = steps.extend_search(short)
    assert longer.settings.k_values == (1, 2, 3, 4, 5)
    assert longer.comparison[short.selected].loglik == short.view().fit.loglik
    assert (longer.view().verdict.level, longer.contest) == ("clear", None)


def test_one_cloud_is_one_group_whichever_candidate_is_viewed():
    analysis = analysed(groups((200,))[0])
    assert analysis.view().verdict.level == analysis.view(Candidate("EEE", 2)).verdict.level == "one-group"
    assert "BIC behind the lowest" in analysis.view(Candidate("EEE", 2)).verdict.text


@pytest.mark.parametrize("shape", ["gradient", "skewed"])
def test_a_gradient_or_a_skewed_cloud_is_not_clear(shape):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((600, 2))
    X[:, 0] = rng.uniform(0, 20, 600) if shape == "gradient" else np.exp(0.7 * X[:, 0])
    verdict = analysed(X, refits=10, k_values=range(1, 8)).view().verdict
    assert verdict.level in ("tentative", "fragile")
    assert doubts(verdict)["no-valley"] == "projection"


@pytest.mark.parametrize(
    ("sizes", "level", "leaves"),
    [((120, 80, 1), "tentative", "2 groups"), ((200, 1), "one-group", "1 group")],
)
def test_an_outliers_own_component_is_not_counted_as_a_group(sizes, level, leaves):
    X = groups(sizes)[0]
    X[-1] = 60, 80
    view = analysed(X, refits=10, families=("EEE",)).view()
    assert (view.candidate.k, view.verdict.level) == (len(sizes), level)
    assert f"only 1 outlying row, which leaves {leaves}" in view.verdict.text
    assert "is not a group" in write_up(view).results


def test_a_retained_candidate_is_reported_beside_the_lowest_with_the_reason(clear):
    chosen = steps.choose(clear, retained=Candidate("EEE", 3), reason="Theory expects three")
    results = write_up(chosen.view()).results
    gap = chosen.view().fit.bic - clear.view().fit.bic
    assert f"was that of {clear.winner}" in results
    assert "We retained the 3-component EEE model" in results
    assert f"higher by {gap:.1f}" in results
    assert "Theory expects three" in results
    assert "outscored" in doubts(chosen.view().verdict)


def test_ranking_by_icl_reports_the_lowest_bic_too():
    analysis = steps.choose(analysed(groups((500, 500), gap=2.6)[0]), "icl")
    assert (analysis.selected.k, analysis.comparison.best("bic").candidate.k) == (1, 2)
    assert "lowest ICL" in analysis.view().verdict.text
    assert "The lowest BIC was that of EEE, K = 2" in write_up(analysis.view()).results


def test_the_verdict_notes_what_the_test_for_k_found(clear):
    def note(candidate, draws):
        reasons = steps.run_k_test(clear, candidate, draws).view(candidate).verdict.reasons
        return next(reason.text for reason in reasons if reason.code.startswith("test-"))

    assert "favours K = 2 (p = 0.05, its floor)" in note(Candidate("EEE", 1), 19)
    assert "too few draws" in note(Candidate("EEE", 1), 5)
    assert "no need for K = 3" in note(Candidate("EEE", 2), 19)


def test_components_with_no_gap_between_them_are_counted_as_one_hill():
    X = groups((300, 300, 200), gap=2.5)[0]
    X[600:, 1] += 30
    view = analysed(X, k_values=(3,), families=("EII",)).view()
    assert "would leave 2 groups" in view.verdict.reasons[0].text
    assert view.traits[2] == "high b, high a"


def test_limitations_follow_the_data():
    X = groups()[0]
    plain = " ".join(write_up(analysed(X).view()).limitations)
    X[:, 0] = X[:, 0].round() + 1
    awkward = analysed(X, selection=Selection(("a", "b"), {"a": "log"}))
    for phrase in ("share the same values of a", "are not missing at random"):
        assert phrase not in plain
        assert phrase in " ".join(write_up(awkward.view()).limitations)
    assert f"({np.sum(X[:, 0] <= 0)} cells)" in write_up(awkward.view()).methods


def test_fitting_only_one_component_is_no_evidence_of_one_group():
    view = analysed(groups()[0], k_values=(1,)).view()
    assert view.verdict.title == "Only one component was fitted"
    for text in (view.verdict.text, write_up(view).results):
        assert "does not show that there is one group" in text
        assert "do not call for dividing" not in text
        assert "no evidence" not in text


def test_the_verdict_says_when_the_noise_holds_many_rows():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(200, 2)), rng.uniform(-15, 15, (200, 2))])
    view = analysed(X, k_values=(1, 2), families=("EII",), noise=True).view()
    assert view.verdict.level == "one-group"
    assert f"the noise component holds {view.uncertainty.sizes[-1]} rows" in view.verdict.text
