"""The BIC gap between two candidates, split into fit and penalty."""

from ...engine.evidence.alternatives import SideBySide
from .chart import Chart
from .theme import LIGHT, Look, axis, label, layout


def gap_split_chart(pair: SideBySide, *, look: Look = LIGHT) -> Chart:
    gaps = [pair.fit_gap, pair.penalty_gap, pair.bic_gap]
    extra = f"{pair.extra_parameters:+d}".replace("-", "−")
    names = ["Fit<br>(−2 log-likelihood)", f"Penalty<br>({extra} parameters)", "<b>BIC gap</b>"]
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": gaps,
        "y": [0, 1, 2],
        "marker": {"color": [look.rule, look.rule, look.accent], "cornerradius": 3},
        "text": [f"{gap:+,.1f}".replace("-", "−") for gap in gaps],
        "textposition": "outside",
        "textfont": {"color": look.ink},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    reach = 1.4 * max(*map(abs, gaps), 1)
    x = axis(
        look,
        "Difference in BIC",
        range=[-reach, reach],
        zeroline=True,
        zerolinecolor=look.muted,
        fixedrange=True,
    )
    y = axis(look, tickvals=[0, 1, 2], ticktext=names, autorange="reversed", showgrid=False, fixedrange=True)
    y["tickfont"] = {"color": look.ink}
    above = {"yref": "paper", "yanchor": "bottom"}
    sides = [
        label(look, f"← favours {pair.second}", 0, 1, xanchor="right", xshift=-4, **above),
        label(look, f"favours {pair.first} →", 0, 1, xanchor="left", xshift=4, **above),
    ]
    frame = layout(look, 260, xaxis=x, yaxis=y, annotations=sides, bargap=0.45)
    reading = (
        "Fit and penalty add up to the gap. More parameters pay only if they gain more fit than they cost."
    )
    return Chart("gap-split", "Fit against penalty", reading, [trace], frame)
