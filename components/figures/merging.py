"""Entropy as components are merged into fewer clusters."""

from ...engine.evidence.merging import MergeStep, Merging
from .chart import Chart, numbers
from .theme import LIGHT, Look, axis, guide, layout


def merging_chart(merging: Merging, *, look: Look = LIGHT) -> Chart:
    counts = [len(step.groups) for step in merging.steps]
    trace = {
        "type": "scatter",
        "mode": "lines+markers+text" if len(counts) <= 9 else "lines+markers",
        "x": counts,
        "y": numbers([step.entropy for step in merging.steps]),
        "text": [joined(step) if len(step.groups) > 1 else "" for step in merging.steps],
        "hovertext": [grouping(step)[:120] for step in merging.steps],
        "textposition": "top left",
        "textfont": {"color": look.ink, "size": 11},
        "cliponaxis": False,
        "line": {"color": look.accent, "width": 2},
        "marker": {"size": 8},
        "hovertemplate": "%{hovertext}<br>Entropy <b>%{y:,.1f}</b><extra></extra>",
    }
    x = axis(
        look, "Clusters after merging", dtick=1 if len(counts) <= 20 else 5, showgrid=False, showline=True
    )
    frame = layout(look, 300, xaxis=x, yaxis=axis(look, "Total entropy", rangemode="tozero"))
    if merging.elbow:
        frame["shapes"] = [guide(look, "x", merging.elbow, "elbow")]
    reading = (
        "Read from the right: a steep drop means that the components just joined overlap, and may be one "
        "cluster. An elbow is a hint, not a test."
    )
    note = f"Pairs were chosen on a sample of {merging.sample_rows:,} rows." if merging.sample_rows else ""
    return Chart("merging", "Merging components by entropy", reading, [trace], frame, note)


def joined(step: MergeStep) -> str:
    """What this step did. A merged cluster goes by its lowest number."""
    return f"{step.merged[1][0] + 1} joins {step.merged[0][0] + 1}" if step.merged else ""


def grouping(step: MergeStep) -> str:
    return ", ".join("+".join(str(index + 1) for index in group) for group in step.groups)
