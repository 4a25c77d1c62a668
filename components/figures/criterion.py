"""BIC or ICL against K, a line for each covariance family."""

from collections.abc import Sequence
from statistics import median

from ...engine.mixture.criteria import Criterion
from ...engine.mixture.families import FAMILIES, MULTIVARIATE
from ...engine.mixture.model import Candidate
from ...engine.mixture.results import Comparison, Fit
from .chart import Chart, sentences
from .theme import LIGHT, PALETTE, Json, Look, axis, layout

# Families that differ only in volume share a colour and a symbol: Equal is dashed and open, Variable solid.
PAIRS = tuple(dict.fromkeys(code[1:] for code in MULTIVARIATE))
PAIR_COLOURS = tuple(PALETTE[index] for index in (7, 4, 3, 2, 1, 5, 0))
PAIR_SYMBOLS = ("hexagon", "triangle-down", "triangle-up", "square", "star", "diamond", "circle")


def criterion_chart(
    comparison: Comparison,
    selected: Candidate | None = None,
    *,
    criterion: Criterion = "bic",
    mclust_sign: bool = False,
    zoom: bool = True,
    k_values: Sequence[int] = (),
    look: Look = LIGHT,
) -> Chart:
    """Each point's customdata starts with its family and K: see `clicked_candidate`.

    While a search runs, pass its `k_values` so that the axis stands still as the chart fills in.
    """
    name, sign = criterion.upper(), -1 if mclust_sign else 1
    ranked = comparison.ranked(criterion)
    ks = sorted({*k_values, *(fit.candidate.k for fit in comparison.fits)}) or [1]
    title = f"−{name} (higher is better)" if mclust_sign else f"{name} (lower is better)"
    ticks = {"tickvals": ks} if len(ks) <= 20 else {"dtick": 5}
    frame = layout(
        look,
        440,
        xaxis=axis(look, "Number of clusters, K", range=[ks[0] - 0.4, ks[-1] + 0.4], showgrid=False, **ticks),
        yaxis=axis(look, title, tickformat=",~f"),
        legend={"font": {"color": look.ink}, "x": 1.01, "y": 1, "title": {"text": "Family"}},
        showlegend=True,
        uirevision=f"{name} {sign} {zoom}",
    )
    data, notes = [], []
    if ranked:
        best = ranked[0]
        fitted = {fit.candidate.family for fit in comparison.fits}
        data = [_line(comparison, code, best, criterion, sign, look) for code in FAMILIES if code in fitted]
        shown = comparison[selected] if selected and selected in comparison else best
        shown = shown if shown.ok else best
        marked = [(best, f"Lowest {name}", look.ink), (shown, "Shown", look.accent)][
            : 1 + (shown is not best)
        ]
        data += [_ring(fit, text, colour, sign * fit.score(criterion)) for fit, text, colour in marked]
        lowest = best.score(criterion)
        full = ranked[-1].score(criterion) - lowest
        span = max(min(_contenders_span(comparison, shown, criterion), full) if zoom else full, 1)
        frame["yaxis"]["range"] = sorted([sign * (lowest - 0.15 * span), sign * (lowest + 1.04 * span)])
        frame["annotations"] = [
            _callout(fit, text, colour, sign * fit.score(criterion), 30 * sign * side, ks, look)
            for (fit, text, colour), side in zip(marked, (1, -1.4), strict=False)
        ]
        if beyond := sum(fit.score(criterion) > lowest + 1.04 * span for fit in ranked):
            notes.append(f"Zoomed to the contenders: the frame leaves out {beyond} of {len(ranked)} models.")
    if failed := sum(not fit.ok for fit in comparison.fits):
        notes.append(f"Not drawn: {failed} of {len(comparison.fits)} candidates had no sound fit.")
    reading = (
        f"The highest point is the best balance of fit and simplicity; this is mclust's sign, −{name}."
        if mclust_sign
        else "The lowest point is the best balance of fit and simplicity; mclust prints the negative."
    )
    reading += " A gap under about 6 is a close call."
    return Chart(criterion, f"{name} against K", reading, data, frame, sentences(*notes))


def clicked_candidate(click: Json | None) -> Candidate | None:
    """The candidate in a click event from `criterion_chart`."""
    for point in (click or {}).get("points", ()):
        if custom := point.get("customdata"):
            return Candidate(str(custom[0]), int(custom[1]))
    return None


def _contenders_span(comparison: Comparison, shown: Fit, criterion: Criterion) -> float:
    """A frame that holds the five best models, the best of three values of K and the one shown, with room."""
    ranked = comparison.ranked(criterion)
    lowest = ranked[0].score(criterion)
    contenders = [*ranked[:5], *comparison.leaders(criterion)[:3]]
    span = max(6 * (max(fit.score(criterion) for fit in contenders) - lowest), 100)
    families = {fit.candidate.family: fit.score(criterion) - lowest for fit in reversed(ranked)}
    # Half of the families too, if they are near enough for a gap of 6 to stay visible.
    span = max(span, min(1.5 * median(families.values()), 400))
    span = max(span, 1.2 * (shown.score(criterion) - lowest))
    # A zoom that gains little is not worth hiding candidates for.
    return span if ranked[-1].score(criterion) - lowest > 1.5 * span else float("inf")


def _line(comparison: Comparison, code: str, best: Fit, criterion: Criterion, sign: int, look: Look) -> Json:
    fits = [fit for fit in comparison.fits if fit.candidate.family == code]
    pair = PAIRS.index(code[1:] or "VV")
    colour, equal, winner = PAIR_COLOURS[pair], code[0] == "E", code == best.candidate.family
    scores = [fit.score(criterion) if fit.ok else None for fit in fits]
    gaps = [None if score is None else round(score - best.score(criterion), 3) for score in scores]
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": code,
        "uid": code,
        "x": [fit.candidate.k for fit in fits],
        "y": [None if score is None else round(sign * score, 4) for score in scores],
        "customdata": [[code, fit.candidate.k, gap] for fit, gap in zip(fits, gaps, strict=True)],
        "line": {"color": colour, "width": 2.6 if winner else 1.2, "dash": "4px,3px" if equal else "solid"},
        "marker": {
            "symbol": PAIR_SYMBOLS[pair],
            "size": 8,
            "color": look.surface if equal else colour,
            "line": {"color": colour, "width": 1.4},
        },
        "hovertemplate": f"<b>{code}, K = %{{x}}</b><br>{FAMILIES[code].description}<br>"
        f"{'−' * (sign < 0)}{criterion.upper()} %{{y:,.1f}} · "
        "%{customdata[2]:,.1f} from the best<extra></extra>",
    }


def _ring(fit: Fit, text: str, colour: str, y: float) -> Json:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": text,
        "x": [fit.candidate.k],
        "y": [round(y, 4)],
        "marker": {"symbol": "circle-open", "size": 20, "color": colour, "line": {"width": 2}},
        "hoverinfo": "skip",  # so that a click reaches the line beneath
        "showlegend": False,
    }


def _callout(fit: Fit, text: str, colour: str, y: float, drop: float, ks: Sequence[int], look: Look) -> Json:
    along = (fit.candidate.k - ks[0]) / max(ks[-1] - ks[0], 1)
    return {
        "text": f"{text}: <b>{fit.candidate}</b>",
        "x": fit.candidate.k,
        "y": y,
        "ax": 0,
        "ay": drop,
        "xanchor": "left" if along < 0.1 else "right" if along > 0.9 else "center",
        "standoff": 10,
        "arrowhead": 0,
        "arrowwidth": 1,
        "arrowcolor": colour,
        "font": {"color": colour},
        "bgcolor": look.surface,
        "borderpad": 2,
    }
