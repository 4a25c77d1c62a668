"""Cross-tables of the clusters: the two classification tables, and a known label."""

from dataclasses import replace

import numpy as np

from ...engine.analysis.view import View
from ...engine.arrays import Floats
from ...engine.evidence.agreement import LabelTable
from ...engine.wording import counted
from .chart import Chart, sentences
from .heatmap import matrix_chart
from .plotted import clusters_of
from .theme import LIGHT, Look


def average_posteriors_chart(view: View, *, look: Look = LIGHT) -> Chart:
    chart = _by_class(
        view, view.uncertainty.average_posteriors, "Assigned to", "Posterior for component", look
    )
    reading = f"{view.uncertainty.AVERAGE_POSTERIORS}."
    return replace(
        chart, name="average-posteriors", title="Average posterior by assigned cluster", reading=reading
    )


def assignment_rates_chart(view: View, *, look: Look = LIGHT) -> Chart:
    chart = _by_class(view, view.uncertainty.assignment_rates, "Comes from", "Assigned to cluster", look)
    reading = f"{view.uncertainty.ASSIGNMENT_RATES}."
    return replace(chart, name="assignment-rates", title="Assignment by latent class", reading=reading)


def label_table_chart(view: View, table: LabelTable, *, look: Look = LIGHT) -> Chart:
    """`table` is `view.label_table()`."""
    column = view.analysis.selection.label_column or "Known label"
    chart = matrix_chart(
        table.counts.astype(float),
        table.labels,
        [group.title if len(view.names) <= 12 else group.tag for group in clusters_of(view)],
        row_title=column,
        shades=table.counts / np.maximum(table.counts.sum(axis=1, keepdims=True), 1),
        number_format=",.0f",
        look=look,
    )
    agreement = f"Adjusted Rand index {table.adjusted_rand:z.2f} (1 is the same grouping, 0 is chance)."
    return replace(
        chart,
        name="known-label",
        title=f"Clusters against {column}",
        reading=sentences(
            "Rows counted by label and cluster, shaded by their share of the label.",
            agreement if np.isfinite(table.adjusted_rand) else "",
        ),
        note=sentences(
            f"Left out: {counted(table.unlabelled, 'row')} without a label." if table.unlabelled else "",
            f"The last line pools {counted(table.pooled, 'rare label')}." if table.pooled else "",
        ),
    )


def _by_class(view: View, values: Floats, row_title: str, column_title: str, look: Look) -> Chart:
    groups = clusters_of(view)
    titles, tags = [group.title for group in groups], [group.tag for group in groups]
    style = ".3f" if len(groups) <= 6 else ".2f"
    return matrix_chart(
        values, titles, tags, row_title=row_title, column_title=column_title, number_format=style, look=look
    )
