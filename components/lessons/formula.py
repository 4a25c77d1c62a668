"""LaTeX as MathML, which the browser draws by itself. Only the lessons' own text comes here."""

from typing import Any

from latex2mathml.converter import convert


def formula(latex: str, display: str = "block") -> Any:
    """Dash has no MathML elements, so assets/lessons.js supplies this component."""
    markup = convert(latex, display=display)
    return {"namespace": "mixscope_lessons", "type": "Formula", "props": {"markup": markup}}


def prose(text: str) -> list[Any]:
    """Text in which whatever stands between dollar signs is a formula."""
    return [formula(piece, "inline") if index % 2 else piece for index, piece in enumerate(text.split("$"))]
