"""Points with their components' outlines, in a plane or in space."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...engine.arrays import Floats
from ...engine.mixture.model import Parameters
from .chart import Chart, sentences
from .ellipses import centre_label, ellipse_trace, ellipsoid_trace, known_components
from .points import MOST_POINTS, Points, point_traces, sample_by_group, sample_note
from .theme import LIGHT, Group, Json, Look, axis, cluster_groups, layout, safe


def scatter_chart(
    coordinates: Floats,
    points: Points,
    parameters: Parameters | None = None,
    *,
    axes: Sequence[str] = ("x", "y", "z"),
    clusters: Sequence[Group] = (),
    same_scale: bool = False,
    look: Look = LIGHT,
) -> Chart:
    """`coordinates` is (n, 2) or (n, 3), and `parameters` is a mixture in those same coordinates.

    With no rows, only the outlines are drawn. `clusters` names the components. `same_scale` keeps circles
    round, for axes in the same units.
    """
    solid = coordinates.shape[1] == 3
    drawn = sample_by_group(points.labels, MOST_POINTS)
    data = point_traces(coordinates, points, drawn, look, size=2.8 if solid else None)
    frame = _space(look, axes) if solid else _plane(look, axes, same_scale)
    reading = ""
    if parameters is not None:
        clusters = clusters or cluster_groups(parameters.k)
        outlines = []
        places = np.vstack([coordinates, parameters.means])
        extent = np.fmax.reduce(places) - np.fmin.reduce(places)
        for index in known_components(parameters):
            mean, covariance = parameters.means[index], parameters.covariances[index]
            group = outline_group(clusters[index], points, look)
            trace = (ellipsoid_trace if solid else ellipse_trace)(mean, covariance, group)
            outlines.append(trace | {"showlegend": not len(coordinates)})
            if not solid:
                frame["annotations"].append(centre_label(mean, covariance, extent, group, look))
        data += outlines
        reading = "Each outline holds 95% of a component."
    if points.uncertainty is not None:
        reading = sentences(reading, "The larger a point, the less certain its cluster.")
    note = sample_note(sum(map(len, drawn)), len(coordinates))
    return Chart("scatter", "Rows and components", reading or "Each point is a row.", data, frame, note)


def outline_group(cluster: Group, points: Points, look: Look) -> Group:
    """An outline turns neutral when the points take their colours from something else."""
    return cluster if cluster in points.groups else replace(cluster, colour=look.muted)


def _plane(look: Look, axes: Sequence[str], same_scale: bool) -> Json:
    x, y = (axis(look, safe(title, 60)) for title in axes[:2])
    if same_scale:
        y["scaleanchor"] = "x"
    return layout(look, 480, xaxis=x, yaxis=y, annotations=[], dragmode="lasso", showlegend=True)


def _space(look: Look, axes: Sequence[str]) -> Json:
    style = {"gridcolor": look.rule, "zeroline": False, "showspikes": False, "nticks": 6}
    scene: Json = {
        f"{name}axis": {"title": {"text": safe(title), "font": {"color": look.ink}}, **style}
        for name, title in zip("xyz", axes, strict=False)
    }
    scene |= {
        "aspectmode": "cube",
        "camera": {"eye": {"x": 1.0, "y": -1.75, "z": 0.75}, "center": {"z": -0.12}},
    }
    margin = {"l": 0, "r": 0, "t": 30, "b": 0}
    return layout(look, 560, scene=scene, margin=margin, showlegend=True, uirevision="space")
