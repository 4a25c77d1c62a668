"""Small multiples: a grid of axes within one figure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .theme import Json, Look, axis, label, layout, safe


@dataclass(frozen=True)
class Facets:
    """`count` panels, filled row by row. Heights are in pixels."""

    count: int
    most_across: int = 3
    panel_height: int = 150
    gap: int = 62

    @property
    def down(self) -> int:
        return math.ceil(self.count / self.most_across)

    @property
    def across(self) -> int:
        return math.ceil(self.count / self.down)

    @property
    def height(self) -> int:
        return self.down * (self.panel_height + self.gap) - self.gap

    def domains(self, index: int, gutter: float = 0.06) -> tuple[list[float], list[float]]:
        row, column = divmod(index, self.across)
        width = (1 - gutter * (self.across - 1)) / self.across
        left = column * (width + gutter)
        top = 1 - row * (self.panel_height + self.gap) / self.height
        return [left, min(left + width, 1)], [max(top - self.panel_height / self.height, 0), top]

    def layout(
        self, look: Look, titles: Sequence[str], x: Json, y: Json, legend: bool = False, **settings: Any
    ) -> Json:
        """Axes from the templates `x` and `y`, titled at the grid's edge, and a heading on each panel."""
        top = 64 if legend else 34
        result = layout(look, self.height + top + 52, showlegend=legend, annotations=[], **settings)
        result["margin"] |= {"t": top, "b": 52}
        result["legend"]["y"] = 1 + 28 / self.height
        for index, title in enumerate(titles):
            across, down = self.domains(index)
            names = on_panel(index)
            x_title = x.get("title", "") if index + self.across >= self.count else ""
            y_title = y.get("title", "") if index % self.across == 0 else ""
            x_axis: Json = x | {"title": x_title, "domain": across, "anchor": names["yaxis"]}
            y_axis: Json = y | {"title": y_title, "domain": down, "anchor": names["xaxis"]}
            result[axis_key("x", index)] = axis(look, **x_axis)
            result[axis_key("y", index)] = axis(look, **y_axis)
            place: Json = {
                "xref": "paper",
                "yref": "paper",
                "xanchor": "left",
                "yanchor": "bottom",
                "yshift": 2,
            }
            place["bgcolor"] = look.surface  # on a narrow screen, a long heading ends under the next
            result["annotations"].append(label(look, safe(title, 34), across[0], down[1], **place))
        return result


def on_panel(index: int) -> dict[str, str]:
    """The keys that put a trace on this panel."""
    return {"xaxis": f"x{index + 1 if index else ''}", "yaxis": f"y{index + 1 if index else ''}"}


def axis_key(direction: str, index: int) -> str:
    return f"{direction}axis{index + 1 if index else ''}"
