"""How every figure looks: colours, symbols, axes, light and dark, and the escaping of users' text."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
# Okabe and Ito's six colours for colour-blind readers, and four more that also show on white and on charcoal.
OKABE_ITO = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
PALETTE = (*OKABE_ITO, "#7b5cd6", "#999933", "#b03a5b", "#a4764f")
# Known labels take other hues, so that a label is not mistaken for the cluster of the same colour.
LABEL_PALETTE = ("#8a4fc7", "#1fa6a0", "#e0533d", "#c9a400", "#3f6fe0", "#e87fb8", "#5c9631", "#4b9bb0")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross")
GREY = "#8d949c"
LONGEST_LABEL = 44


@dataclass(frozen=True)
class Look:
    """The viewer's choices, which every chart takes."""

    dark: bool = False
    by_label: bool = False  # colour by the known label column, where there is one

    @property
    def surface(self) -> str:
        return "#1b1e25" if self.dark else "#ffffff"

    @property
    def ink(self) -> str:
        return "#e6e8ee" if self.dark else "#212529"

    @property
    def muted(self) -> str:
        return "#a3aab9" if self.dark else "#5c6670"

    @property
    def grid(self) -> str:
        return "#2e333e" if self.dark else "#eceff2"

    @property
    def rule(self) -> str:
        return "#4a5160" if self.dark else "#c6ccd2"

    @property
    def accent(self) -> str:
        return "#8da2fb" if self.dark else "#4256c9"

    @property
    def warning(self) -> str:
        return "#ff9a62" if self.dark else "#c2410c"

    @property
    def scale(self) -> list[list[Any]]:
        """From nothing to everything, rising steadily in contrast with the surface."""
        stops = (
            ("#232733", "#343f78", "#4a5fc4", "#8da2fb", "#dfe6ff")
            if self.dark
            else ("#f6f8fc", "#c7d2f5", "#8499e6", "#4256c9", "#1d2a73")
        )
        return [[index / 4, colour] for index, colour in enumerate(stops)]


LIGHT = Look()


@dataclass(frozen=True)
class Group:
    """A cluster, the noise or a known label, as it is drawn. `title` is plain text, not yet escaped."""

    title: str
    colour: str
    symbol: str
    tag: str = ""  # the short mark at a cluster's centre or on a crowded axis


def cluster_colour(index: int) -> str:
    """The colour of the cluster with this 0-based index."""
    return PALETTE[index % len(PALETTE)]


def cluster_groups(k: int, names: Sequence[str] = (), noise: bool = False) -> tuple[Group, ...]:
    """One group a cluster, with the noise last. No two of 50 clusters share both colour and symbol."""
    groups = []
    for index in range(k):
        number = str(index + 1)
        name = names[index] if index < len(names) else ""
        title = f"{number} · {name}" if name and name != f"Cluster {number}" else f"Cluster {number}"
        symbol = SYMBOLS[(index + index // len(PALETTE)) % len(SYMBOLS)]
        groups.append(Group(title, cluster_colour(index), symbol, number))
    return (*groups, Group("Noise", GREY, "x", "Noise")) if noise else tuple(groups)


def label_groups(levels: Sequence[str]) -> tuple[Group, ...]:
    """One group for each value of a known label."""
    return tuple(
        Group(level, LABEL_PALETTE[index % len(LABEL_PALETTE)], SYMBOLS[index % len(SYMBOLS)], level)
        for index, level in enumerate(levels)
    )


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def safe(text: object, longest: int = LONGEST_LABEL) -> str:
    """Text that Plotly shows as typed, though it reads HTML, `$` formulas and `%{` templates in labels."""
    plain = " ".join(str(text).split())
    if len(plain) > longest:
        # The end stays, since long names often differ only there.
        tail = longest // 3
        plain = f"{plain[: longest - tail - 1]}…{plain[-tail:]}"
    return html.escape(plain, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def axis(look: Look, title: str = "", **settings: Any) -> Json:
    """A styled axis. `title` must already be `safe`."""
    return {
        "title": {"text": title, "standoff": 10, "font": {"size": 13, "color": look.ink}},
        "gridcolor": look.grid,
        "linecolor": look.rule,
        "showline": False,
        "zeroline": False,
        "ticklabelstandoff": 4,
        "automargin": True,
        "exponentformat": "power",
        "minexponent": 5,
        **settings,
    }


def layout(look: Look, height: int = 420, **settings: Any) -> Json:
    return {
        "height": height,
        "font": {"family": FONT, "size": 12, "color": look.muted},
        "paper_bgcolor": look.surface,
        "plot_bgcolor": look.surface,
        "margin": {"l": 56, "r": 16, "t": 30, "b": 48},
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": look.surface,
            "bordercolor": look.rule,
            "align": "left",
            "font": {"family": FONT, "size": 12, "color": look.ink},
        },
        "legend": legend_above(look),
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": look.rule, "activecolor": look.ink},
        **settings,
    }


def legend_above(look: Look) -> Json:
    place = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
    return {
        **place,
        "font": {"color": look.ink},
        "itemsizing": "constant",
        "maxheight": 105,
        "tracegroupgap": 0,
    }


def label(look: Look, text: str, x: float, y: float, **settings: Any) -> Json:
    """An annotation without an arrow. `text` must already be `safe`."""
    return {"text": text, "x": x, "y": y, "showarrow": False, "font": {"color": look.ink}, **settings}


def guide(look: Look, direction: str, at: float, text: str = "") -> Json:
    """A dashed reference line across the plot at this "x" or "y" value."""
    other = "y" if direction == "x" else "x"
    return {
        "type": "line",
        f"{direction}0": at,
        f"{direction}1": at,
        f"{other}ref": f"{other} domain",
        f"{other}0": 0,
        f"{other}1": 1,
        "line": {"color": look.muted, "width": 1, "dash": "dash"},
        "label": {
            "text": text,
            "textposition": "end",
            "textangle": 0,
            "yanchor": "bottom",
            "xanchor": "center" if direction == "x" else "right",
            "font": {"size": 11, "color": look.muted},
        },
    }
