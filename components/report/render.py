"""An analysis as one HTML file that opens offline, makes no request and prints well."""

import base64
import datetime
import hashlib
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...engine.analysis import Analysis
from ...engine.analysis.view import View
from ...engine.analysis.words import write_up
from ...engine.mixture.model import Candidate
from ..figures.chart import Chart
from ..figures.theme import Json
from .blocks import Section
from .choice import appendix_blocks, choice_blocks
from .findings import assignment_blocks, cluster_blocks, component_blocks, projection_blocks, stability_blocks
from .methods import data_blocks, limitation_blocks, paragraph_blocks, reproduction_blocks, search_blocks
from .references import references_section

TEMPLATES = Path(__file__).parent / "templates"
BEARINGS = {"breaks": "Against", "weakens": "Doubt", "note": "Note", "supports": "For"}


def render_report(analysis: Analysis, candidate: Candidate | None = None, summary_only: bool = False) -> str:
    """The report on a candidate, by default the selected one. Save it as UTF-8.

    With `summary_only`, or for a summary-only analysis, it holds no row, id or single point.
    """
    view = (analysis.as_summary_only() if summary_only else analysis).view(candidate)
    scripts = [path.read_text(encoding="utf-8") for path in (_plotly_script(), TEMPLATES / "report.js")]
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "base64": _base64, "plot": _plot}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    sections = report_sections(view)
    return environment.get_template("report.html").render(
        view=view,
        sections=sections,
        titles={section.anchor: section.title for section in sections},
        bearings=BEARINGS,
        today=datetime.date.today(),
        scripts=scripts,
        script_hashes=[_base64(hashlib.sha256(script.encode()).digest()) for script in scripts],
    )


def report_sections(view: View) -> list[Section]:
    words = write_up(view)
    parts = (
        ("paragraph", "Text for a paper", paragraph_blocks(words)),
        ("data", "Data", data_blocks(view)),
        ("search", "Search", search_blocks(view)),
        ("candidates", "Choice of model", choice_blocks(view)),
        ("clusters", "Clusters", cluster_blocks(view)),
        ("projection", "Separation", projection_blocks(view)),
        ("assignments", "Uncertainty", assignment_blocks(view)),
        ("components", "Component checks", component_blocks(view)),
        ("stability", "Stability", stability_blocks(view)),
        ("limitations", "Limitations", limitation_blocks(words)),
        ("reproduce", "Reproducing it", reproduction_blocks(view)),
    )
    sections = [Section(anchor, title, list(blocks)) for anchor, title, blocks in parts]
    appendix = Section("appendix", "All candidates", list(appendix_blocks(view)))
    return [section for section in (*sections, references_section(sections), appendix) if section.blocks]


def _plot(chart: Chart) -> Json:
    """Drawn without WebGL, so that it prints and downloads as vectors. Nothing here listens to a lasso."""
    data = [trace | {"type": "scatter"} if trace["type"] == "scattergl" else trace for trace in chart.data]
    still = Chart(chart.name, chart.title, chart.reading, data, chart.layout | {"dragmode": "zoom"})
    return still.figure | {"config": still.config}


def _plotly_script() -> Path:
    spec = find_spec("plotly")  # found, not imported: only its script is needed
    assert spec is not None
    assert spec.origin is not None
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
