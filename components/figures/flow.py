"""How the rows move from one candidate's clusters to another's."""

from collections.abc import Sequence

import numpy as np

from ...engine.analysis.view import View
from ...engine.arrays import Floats, Ints
from ...engine.evidence.alternatives import SideBySide
from ...engine.wording import counted
from .chart import Chart, numbers
from .plotted import clusters_of
from .theme import LIGHT, Group, Json, Look, cluster_groups, label, layout, safe, translucent

NODE_WIDTH = 0.025
GAPS = 0.16  # the share of the height left between clusters


def flow_chart(view: View, pair: SideBySide, *, look: Look = LIGHT) -> Chart:
    """`pair` is `view.beside(other)`. Each ribbon's `meta` is [from, to, rows], counting from 1."""
    names = view.analysis.cluster_names(pair.second)
    # Each cluster stands level with where its rows are on the other side, so that few ribbons cross.
    right_order = _level_with(pair.flows)
    left_order = _level_with(pair.flows[:, right_order].T)
    flows = pair.flows[np.ix_(left_order, right_order)]
    ours, theirs = clusters_of(view), cluster_groups(pair.second.k, names, noise=len(names) > pair.second.k)
    left, right = [ours[index] for index in left_order], [theirs[index] for index in right_order]
    heights = flows / flows.sum() * (1 - GAPS)
    left_tops, right_tops = _tops(heights.sum(axis=1)), _tops(heights.sum(axis=0))
    starts = left_tops[:, None] + np.cumsum(heights, axis=1) - heights
    ends = right_tops + np.cumsum(heights, axis=0) - heights
    x = np.linspace(0, 1, 17)
    ease = x * x * (3 - 2 * x)
    data = []
    for a, b in zip(*np.nonzero(flows), strict=True):
        top = starts[a, b] + (ends[a, b] - starts[a, b]) * ease
        data.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": numbers(np.concatenate([x, x[::-1]])),
                "y": numbers(np.concatenate([top, top[::-1] + heights[a, b]])),
                "fill": "toself",
                "fillcolor": translucent(left[a].colour, 0.4),
                "line": {"width": 0.4, "color": translucent(left[a].colour, 0.5)},
                "meta": [int(left_order[a]) + 1, int(right_order[b]) + 1, int(flows[a, b])],
                "text": f"{safe(left[a].title)} → {safe(right[b].title)}: {counted(flows[a, b], 'row')}",
                "hoveron": "fills",
                "hoverinfo": "text",
            }
        )
    hidden = {"visible": False, "fixedrange": True}
    height = max(340, 60 + 24 * max(flows.shape))
    frame = layout(
        look, height, showlegend=False, shapes=[], annotations=[], margin={"l": 8, "r": 8, "t": 34, "b": 8}
    )
    frame |= {"xaxis": hidden | {"range": [-0.55, 1.55]}, "yaxis": hidden | {"range": [1.03, -0.02]}}
    _add_side(frame, str(pair.first), left, left_tops, flows.sum(axis=1), -1, look)
    _add_side(frame, str(pair.second), right, right_tops, flows.sum(axis=0), 1, look)
    reading = (
        "A ribbon's width is the number of rows that go from a cluster on the left to one on the right. "
        f"Adjusted Rand index {pair.adjusted_rand:z.2f} (1 is the same grouping)."
    )
    return Chart("flow", "How rows move between the two", reading, data, frame)


def _level_with(flows: Ints) -> Ints:
    """The columns in the order of their rows' mean position."""
    return np.argsort(np.arange(len(flows)) @ flows / np.maximum(flows.sum(axis=0), 1), kind="stable")


def _tops(heights: Floats) -> Floats:
    gaps = np.linspace(0, GAPS, len(heights)) if len(heights) > 1 else GAPS / 2
    return np.asarray(np.cumsum(heights) - heights + gaps)


def _add_side(
    frame: Json, title: str, groups: Sequence[Group], tops: Floats, sizes: Ints, outward: int, look: Look
) -> None:
    inner = max(outward, 0)
    outer, anchor = inner + outward * NODE_WIDTH, "left" if outward > 0 else "right"
    frame["annotations"].append(label(look, f"<b>{title}</b>", inner, 1, yref="paper", yanchor="bottom"))
    for group, top, size in zip(groups, tops.tolist(), sizes.tolist(), strict=True):
        bottom = top + size / int(sizes.sum()) * (1 - GAPS)
        box = {"x0": inner, "x1": outer, "y0": top, "y1": bottom}
        frame["shapes"].append({"type": "rect", **box, "fillcolor": group.colour, "line": {"width": 0}})
        text = f"{safe(group.title, 16)} ({size:,})"
        frame["annotations"].append(
            label(look, text, outer, (top + bottom) / 2, xanchor=anchor, xshift=4 * outward)
        )
