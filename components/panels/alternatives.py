"""The candidate against others: side by side, the test for one more component, and merging."""

from dataclasses import replace
from typing import Any

from dash import Dash, State
from dash.development.base_component import Component

from ...engine.analysis.words import k_test_sentence
from ...engine.evidence.alternatives import best_other_k
from ...engine.evidence.likelihood_ratio import DEFAULT_DRAWS
from ...engine.evidence.merging import Merging
from ..figures.flow import flow_chart
from ..figures.gap_split import gap_split_chart
from ..figures.likelihood_ratio import likelihood_ratio_chart
from ..figures.merging import grouping, merging_chart
from ..figures.tables.candidates import candidates_sheet
from ..server.workspace import Workspace
from . import options, progress, shell
from .charts import chart_card, figure
from .fields import kept, number_box, whole_number
from .scene import HERE, Scene, candidate_key, open_scene
from .sheets import sheet_figure
from .widgets import button, card, columns, controls, message, stack, table

COMPARED = (
    "family",
    "k",
    "description",
    "loglik",
    "n_parameters",
    "bic",
    "icl",
    "entropy",
    "smallest_cluster",
)


def layout(scene: Scene) -> Component:
    if scene.view.candidate.k == 1:
        return stack(*_side_by_side(scene), _test_for_k(scene))
    merging = scene.view.merging
    chart = merging_chart(merging, look=scene.look)
    merged = card(chart.title, columns(figure(chart), _steps(merging), split="three-to-two"))
    return stack(*_side_by_side(scene), _test_for_k(scene), merged)


def register(app: Dash, workspace: Workspace) -> None:
    @shell.on_click(app, "test-k", HERE, State("draws", "value"))
    def test_k(here: dict[str, Any], draws: Any) -> None:
        candidate = open_scene(workspace, here).view.candidate
        workspace.test_k(here["ref"], candidate, whole_number(draws, "The number of draws"))
        shell.redraw(keep_dialog=True)


def _side_by_side(scene: Scene) -> list[Component]:
    view, comparison, criterion = scene.view, scene.analysis.comparison, scene.analysis.choice.criterion
    others = options.candidate_choices(scene)
    others.pop(candidate_key(view.candidate), None)
    if not others:
        return [message("No other candidate has a sound fit to compare with.")]
    # The retained model is the natural rival of any other; its own is the best with another K.
    usual = best_other_k(comparison, view.candidate.k, criterion)
    if view.candidate != scene.analysis.selected:
        usual = comparison[scene.analysis.selected]
    default = candidate_key(usual.candidate) if usual else ""
    key = scene.option("rival", others, default if default in others else None)
    rival = scene.fit_named(key)
    assert rival is not None
    both = candidates_sheet(comparison, criterion, fits=[view.fit, rival]).only(*COMPARED)
    both = replace(
        both,
        name="side-by-side",
        title="Side by side",
        reading="Lower BIC and ICL are better.",
    )
    pair = view.beside(rival.candidate)
    picker = options.select("rival", "Compare with", others, key, w=None, className="inline picker")
    return [
        card(both.title, sheet_figure(both), actions=picker),
        columns(
            chart_card(gap_split_chart(pair, look=scene.look)),
            chart_card(flow_chart(view, pair, look=scene.look)),
        ),
    ]


def _test_for_k(scene: Scene) -> Component:
    test, k = scene.view.k_test, scene.view.candidate.k
    form = None
    if progress.can_start(scene, "k-test"):
        draws = number_box(
            "draws", "Simulated tables", test.draws if test else DEFAULT_DRAWS, w=150, **kept(scene.ref)
        )
        form = controls(draws, button("Test again" if test else "Run the test", "test-k", primary=not test))
    outcome = [message(k_test_sentence(test))] if test else []
    if test and test.usable:
        outcome.append(figure(replace(likelihood_ratio_chart(test, look=scene.look), note="")))
    job = progress.job_notice(scene, "k-test", "The test is under way. Its result will appear here.")
    lead = (
        f"The bootstrap likelihood-ratio test simulates tables from the {k}-component model, "
        "to see how much one more component gains by chance."
    )
    unasked = message("The owner has not run this test.") if not (test or form or job) else None
    return card(f"Is K = {k + 1} better than K = {k}?", *outcome, job, form, unasked, lead=lead, id="k-test")


def _steps(merging: Merging) -> Component:
    rows = [
        (len(step.groups), grouping(step), ", ".join(f"{size:,}" for size in step.sizes))
        for step in merging.steps
    ]
    return table(("Clusters", "Components in each", "Rows"), rows, "The merging steps", word_columns=(1, 2))
