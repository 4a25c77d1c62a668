"""An analysis' page: its heading, its tabs and the one view that is open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from dash import ALL, Dash, html, set_props
from dash.development.base_component import Component

from ...engine.analysis.words import k_range
from ...engine.tables.selection import Selection
from ...engine.wording import counted
from ..server.workspace import Workspace
from . import (
    alternatives,
    assignments,
    candidates,
    checks,
    choice,
    clusters,
    downloads,
    legend,
    library,
    options,
    progress,
    projection,
    report,
    scoring,
    selected_rows,
    sharing,
    shell,
    stability,
    verdict,
)
from .scene import HERE, Scene, candidate_key
from .widgets import aria_label, button, card, message, stack


@dataclass(frozen=True)
class Tab:
    title: str
    layout: Callable[[Scene], Component]
    follows_jobs: bool = True  # whether resampling or a test for K changes what it shows
    can_colour: bool = False


TABS = MappingProxyType(
    {
        "candidates": Tab("Overview", candidates.layout),
        "assignments": Tab("Assignments", assignments.layout, follows_jobs=False, can_colour=True),
        "clusters": Tab("Clusters", clusters.layout, can_colour=True),
        "components": Tab("Checks", checks.layout, follows_jobs=False, can_colour=True),
        "projection": Tab("Projection", projection.layout, follows_jobs=False, can_colour=True),
        "stability": Tab("Stability", stability.layout, can_colour=True),
        "alternatives": Tab("Alternatives", alternatives.layout),
        "report": Tab("Report", report.layout),
    }
)


def layout(scene: Scene) -> Component:
    job = scene.status.active
    parts: list[Component | None]
    if job and job.kind == "search":
        parts = [_heading(scene, ready=False), progress.search_card(scene, job)]
    elif not scene.analysis.has_results:
        parts = [_heading(scene, ready=False), *_without_results(scene)]
    else:
        name = scene.option("view", TABS)
        parts = [
            _heading(scene, ready=True),
            sharing.notice(scene),
            html.Div([_tabs(scene, name), legend.layout(scene, TABS[name].can_colour)]),
            # Always there, so that the view keeps its place, and with it its sorting and scrolling.
            html.Div([_failed_extension(scene), choice.layout(scene)], className="findings"),
            html.Div(_view(scene, TABS[name]), id="view", className=name, key=name),
        ]
    return stack(scene.store(), *parts)


def register(app: Dash, workspace: Workspace) -> None:
    options.register(app)
    progress.register(app, workspace, _show_news)
    for panel in (
        alternatives,
        candidates,
        choice,
        downloads,
        legend,
        scoring,
        selected_rows,
        sharing,
        stability,
    ):
        panel.register(app, workspace)

    @shell.on_click(app, {"change-settings": ALL}, HERE)
    def change_settings(here: dict[str, Any]) -> None:
        upload_id = workspace.uploads.of_analysis(here["ref"])
        shell.go(f"{workspace.settings.path_prefix}table/{upload_id}?from={here['ref']}")

    @shell.on_click(app, "resume", HERE)
    def resume(here: dict[str, Any]) -> None:
        workspace.resume(here["ref"])
        shell.redraw(keep_dialog=True)


def _show_news(scene: Scene, searched: bool) -> None:
    """A view that the job did not change is left alone, with whatever the user has zoomed or selected."""
    job = scene.status.active
    if searched or (job and job.kind == "search") or TABS[scene.option("view", TABS)].follows_jobs:
        shell.redraw(keep_dialog=True)
    else:
        set_props("standing", {"children": [verdict.pill(scene), _facts(scene), progress.strip(scene)]})


def _view(scene: Scene, tab: Tab) -> Component:
    try:
        return tab.layout(scene)
    except Exception as error:  # the other views stay within reach
        return message(shell.explanation(error), "error")


def _facts(scene: Scene) -> Component:
    analysis = scene.analysis
    left_out = analysis.table.n_data_rows - analysis.n
    facts = [
        f"{counted(analysis.n, 'row')} × {counted(analysis.p, 'column')}",
        _transforms(analysis.selection, analysis.matrix.columns),
        f"K = {k_range(analysis.settings.k_values)}",
        "prior" if analysis.settings.prior else "",
        "noise component" if analysis.settings.noise else "",
        f"{counted(left_out, 'row')} left out" if left_out > 0 else "",
    ]
    return html.Span(" · ".join(filter(None, facts)))


def _transforms(selection: Selection, fitted: Sequence[str]) -> str:
    used = [kind for name in fitted if (kind := selection.transforms.get(name, "none")) != "none"]
    steps = dict.fromkeys(step for kind in used for step in kind.split("+"))
    return f"{len(used)} transformed ({', '.join(steps)})" if used else ""


def _heading(scene: Scene, ready: bool) -> Component:
    access = scene.access
    standing = [verdict.pill(scene), _facts(scene), progress.strip(scene)] if ready else [_facts(scene)]
    actions = [button("Download", "download-open", "download")] if ready else []
    if ready and access.can_edit:
        actions = [
            button("Settings", {"change-settings": "heading"}, "settings"),
            button("Score a file", "score-open", "file"),
            *actions,
            button("Share", "share-open", "share", primary=True),
        ]
    rename = library.action("rename", access.ref, access.name) if access.can_edit else None
    title = html.Div([html.H1(access.name), rename], className="title")
    words = html.Div([title, html.Div(standing, id="standing")])
    return html.Div([words, html.Div(actions, className="actions")], className="page-heading")


def _tabs(scene: Scene, open_tab: str) -> Component:
    def tab(name: str) -> Component:
        current: dict[str, Any] = {"aria-current": "page" if name == open_tab else "false"}
        return options.link(TABS[name].title, scene.href(view=name), id=f"tab-{name}", **current)

    shown = scene.view.candidate
    choices = options.candidate_choices(scene, shown)
    picker = options.select(
        "candidate", "Model", choices, candidate_key(shown), w=None, className="inline picker"
    )
    return html.Div([html.Nav([tab(name) for name in TABS], **aria_label("Views")), picker], className="tabs")


def _failed_extension(scene: Scene) -> Component | None:
    job = scene.status.latest("search")
    return message(job.message, "error") if job and job.state == "failed" else None


def _without_results(scene: Scene) -> list[Any]:
    job, can_edit = scene.status.latest("search"), scene.access.can_edit
    change = button("Change settings", {"change-settings": "page"}, "settings") if can_edit else None
    if scene.analysis.comparison.fits:
        words = "No candidate has a sound fit. The table gives each one's reason and a remedy."
        return [message(words, "warning", change), candidates.table(scene, None)]
    buttons = (
        html.Div([button("Fit again", "resume", primary=True), change], className="actions")
        if can_edit
        else None
    )
    if job and job.state == "failed":
        return [card("The fit failed", message(job.message, "error"), buttons)]
    return [card("The fit was cancelled", buttons, lead="Your table and settings are saved.")]
