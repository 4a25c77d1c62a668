"""The write-up: a paragraph to paste, the limitations, the lines that reproduce it, and the files."""

from dash import html
from dash.development.base_component import Component

from ...engine.analysis.reproduce import command_line, first_step, python_lines
from ...engine.analysis.words import data_notes, safeguards, write_up
from . import downloads
from .scene import Scene
from .widgets import bullets, card, columns, copyable, folded, stack


def layout(scene: Scene) -> Component:
    view = scene.view
    words = write_up(view)
    paper = card(
        "For your paper",
        html.H3("Methods"),
        copyable(words.methods, "Methods", prose=True),
        html.H3("Results"),
        copyable(words.results, "Results", prose=True),
        lead="Every number is computed from this analysis. The square brackets are yours to fill in.",
    )
    lines = card(
        "Reproduce it",
        copyable(command_line(view), "Command"),
        folded("In Python", copyable(python_lines(view), "Python")),
        lead=first_step(view),
    )
    notes = data_notes(scene.analysis)
    return columns(
        stack(paper, lines),
        stack(
            card("Take it with you", downloads.layout(scene)),
            card(
                "Limitations",
                bullets(words.limitations),
                folded("Safeguards", bullets(safeguards(scene.analysis))),
            ),
            card("Notes on the data", bullets(notes)) if notes else None,
        ),
        split="three-to-two",
    )
