"""The bootstrap likelihood-ratio test: the data's statistic among those of simulated tables."""

import numpy as np

from ...engine.analysis.words import k_test_sentence
from ...engine.evidence.likelihood_ratio import KTest
from .chart import Chart, numbers
from .theme import LIGHT, Look, axis, guide, layout

FARTHEST = 3  # times the largest draw; a statistic beyond this would squeeze the draws into one bar


def likelihood_ratio_chart(test: KTest, *, look: Look = LIGHT) -> Chart:
    k, largest = test.candidate.k, max(float(test.null_statistics.max(initial=0)), 1)
    counts, edges = np.histogram(test.null_statistics, 20, (0, largest))
    trace = {
        "type": "bar",
        "x": numbers((edges[:-1] + edges[1:]) / 2),
        "y": counts.tolist(),
        "marker": {"color": look.accent},
        "hovertemplate": "Near %{x:.1f}: <b>%{y}</b> draws<extra></extra>",
    }
    off_scale = test.statistic > FARTHEST * largest
    right = 1.3 * largest if off_scale else 1.15 * max(largest, test.statistic)
    x = axis(look, "Twice the gain in log-likelihood", range=[0, right], showgrid=False, showline=True)
    frame = layout(look, 300, xaxis=x, yaxis=axis(look, "Simulated tables"), bargap=0.08)
    text = f"<b>The data: {test.statistic:,.1f}</b>{' (off the scale) →' * off_scale}"
    place = {"x": right if off_scale else test.statistic, "y": 1, "yref": "paper", "yanchor": "bottom"}
    anchor = "right" if off_scale else "left" if test.statistic < 0.1 * right else "center"
    frame["annotations"] = [
        {"text": text, "xanchor": anchor, "showarrow": False, "font": {"color": look.warning}} | place
    ]
    if not off_scale:
        frame["shapes"] = [guide(look, "x", test.statistic) | {"line": {"color": look.warning, "width": 2}}]
    reading = (
        f"The bars show what an extra component gains by chance, on tables simulated with K = {k}. "
        f"If the data lie to their right, K = {k + 1} fits better than chance allows."
    )
    return Chart("k-test", f"K = {k} against K = {k + 1}", reading, [trace], frame, k_test_sentence(test))
