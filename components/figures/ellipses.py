"""The outline that holds 95% of a Gaussian component, in two and three dimensions."""

import numpy as np
from scipy.special import chdtri

from ...engine.arrays import Floats
from ...engine.mixture.model import Parameters
from .chart import numbers
from .theme import Group, Json, Look, label, safe, translucent

COVERAGE = 0.95
TIGHT = 0.05


def known_components(parameters: Parameters) -> list[int]:
    """All but those that a summary-only share withholds."""
    return list(np.flatnonzero(np.isfinite(parameters.means).all(axis=1)).tolist())


def outline(mean: Floats, covariance: Floats, unit: Floats) -> Floats:
    """Carry points on the unit circle or sphere to the component's outline."""
    spread = np.sqrt(np.diag(covariance))
    spread = np.where(spread > 0, spread, 1)
    # On the correlations, so that columns of very different scales keep their accuracy.
    variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
    radii = np.sqrt(np.maximum(variances, 0) * chdtri(len(mean), 1 - COVERAGE))
    return np.asarray(mean + (unit * radii) @ axes.T * spread)


def ellipse_trace(
    mean: Floats, covariance: Floats, group: Group, steps: int = 72, fill: float = 0.07
) -> Json:
    angles = np.linspace(0, 2 * np.pi, steps + 1)
    x, y = outline(mean, covariance, np.column_stack([np.cos(angles), np.sin(angles)])).T
    return {
        "type": "scatter",
        "mode": "lines",
        "x": numbers(x),
        "y": numbers(y),
        "line": {"color": group.colour, "width": 1.6},
        "fill": "toself",
        "fillcolor": translucent(group.colour, fill),
        **_quiet(group),
    }


def ellipsoid_trace(mean: Floats, covariance: Floats, group: Group) -> Json:
    """A wire frame, since a surface would hide the points within from the eye and the pointer."""
    angles = np.linspace(0, 2 * np.pi, 41)
    cos, sin, lift = np.cos(angles), np.sin(angles), np.full((1, 3), np.nan)
    rings = [
        np.column_stack([cos * np.cos(turn), cos * np.sin(turn), sin]) for turn in np.arange(4) * np.pi / 4
    ]
    rings += [
        np.column_stack([cos * np.cos(up), sin * np.cos(up), 0 * cos + np.sin(up)]) for up in (-0.7, 0, 0.7)
    ]
    x, y, z = outline(mean, covariance, np.vstack([part for ring in rings for part in (ring, lift)])).T
    return {
        "type": "scatter3d",
        "mode": "lines",
        "x": numbers(x),
        "y": numbers(y),
        "z": numbers(z),
        "line": {"color": group.colour, "width": 2},
        "opacity": 0.45,
        **_quiet(group),
    }


def centre_label(mean: Floats, covariance: Floats, extent: Floats, group: Group, look: Look) -> Json:
    """The cluster's number, so that colour is never the only cue. `extent` is the plot's width and height."""
    reach = np.sqrt(np.diag(covariance) * chdtri(2, 1 - COVERAGE))
    box: Json = {"bgcolor": translucent(look.surface, 0.88), "bordercolor": group.colour, "borderwidth": 1.5}
    # On a tight cluster the number would hide the rows, so it stands above them.
    tight = bool(np.any(reach < TIGHT * extent))
    box |= {"yanchor": "bottom", "yshift": 3} if tight else {}
    x, y = float(mean[0]), float(mean[1] + tight * reach[1])
    return label(look, f"<b>{group.tag}</b>", x, y, borderpad=1, width=16, **box)


def _quiet(group: Group) -> Json:
    return {
        "name": safe(group.title),
        "legendgroup": safe(group.title, 200),
        "showlegend": False,
        "hoverinfo": "skip",
    }
