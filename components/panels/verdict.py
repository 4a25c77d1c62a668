"""The verdict, with each reason linked to the view that shows its evidence."""

import math
from typing import Any

from dash import html
from dash.development.base_component import Component

from ...engine.evidence.reasons import Reason
from ...engine.mixture.families import FAMILIES
from ...engine.mixture.results import Fit
from ...engine.wording import counted
from .options import link
from .scene import Scene
from .widgets import folded, icon, note

LEVELS = {"clear": "Clear", "tentative": "Tentative", "fragile": "Fragile", "one-group": "One group"}
BEARINGS = {
    "breaks": ("alert", "Against"),
    "weakens": ("alert", "Doubt"),
    "note": ("info", "Note"),
    "supports": ("check", "In favour"),
}
REASONS_SHOWN = 4


def pill(scene: Scene) -> Component:
    level = scene.view.verdict.level
    return link(LEVELS[level], scene.href(view=None), className=f"pill {level}", title="Read the verdict")


def layout(scene: Scene) -> Component:
    verdict = scene.view.verdict
    reasons = [_reason(scene, reason) for reason in verdict.reasons]
    shown = len(reasons) if len(reasons) <= REASONS_SHOWN + 1 else REASONS_SHOWN
    parts = [
        html.Div([html.P("Verdict", className="eyebrow"), html.H2(verdict.title)]),
        html.P(verdict.text, className="verdict-text"),
        html.Ul(reasons[:shown], className="reasons"),
    ]
    if rest := reasons[shown:]:
        parts.append(folded(f"{len(rest)} more reasons", html.Ul(rest, className="reasons")))
    parts.append(note([_about(scene.view.fit), *_against_label(scene)]))
    return html.Section(parts, id="verdict", className=f"card verdict {verdict.level}")


def _about(fit: Fit) -> str:
    family = fit.candidate.family
    ending = "converged" if fit.converged else "stopped without converging"
    return (
        f"{family}: {FAMILIES[family].description}. {fit.starts_at_best:,} of "
        f"{counted(fit.starts_tried, 'start')} reached this fit; EM {ending} after "
        f"{counted(fit.iterations, 'iteration')}."
    )


def _against_label(scene: Scene) -> list[Any]:
    labels, column = scene.view.label_table(), scene.analysis.selection.label_column
    if labels is None or not math.isfinite(labels.adjusted_rand):
        return []
    words = f"Agreement with {column}: {labels.adjusted_rand:z.2f}"
    return [" ", link(words, scene.href(view="assignments") + "#known-label"), " (adjusted Rand index)."]


def _reason(scene: Scene, reason: Reason) -> Component:
    drawing, meaning = BEARINGS[reason.bearing]
    view = "alternatives" if reason.code in ("close-call", "outscored") else reason.view
    target = ("#search-notices" if reason.code == "top-of-range" else "#candidates") * (view == "candidates")
    words: list[Component | str] = [html.Span(f"{meaning}: ", className="unseen"), reason.text]
    return html.Li(
        link([icon(drawing), html.Span(words)], scene.href(view=view) + target), className=reason.bearing
    )
