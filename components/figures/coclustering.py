"""Which rows stay together under resampling: pair by pair, and cluster by cluster."""

from dataclasses import replace

import numpy as np

from ...engine.analysis.view import View
from ...engine.errors import InputError
from ...engine.evidence.stability import ClusterStability, RowStability
from ...engine.wording import counted
from .chart import Chart, sentences
from .heatmap import coclustering_heatmap, matrix_chart
from .plotted import clusters_of, colouring
from .theme import LIGHT, Look

NO_REFITS = "This candidate has no usable refits to draw. Run the resampling first."


def coclustering_chart(view: View, *, look: Look = LIGHT) -> Chart:
    """Needs usable refits and the rows. Coloured by a known label, it is ordered by that label."""
    stability = row_stability_of(view)
    labels, groups = colouring(view, look)
    order = np.argsort(labels[stability.heatmap_rows], kind="stable")
    rows = stability.heatmap_rows[order]
    names = [f"Row {number}" for number in view.rows.numbers(rows)]
    chart = coclustering_heatmap(stability.heatmap()[np.ix_(order, order)], labels[rows], groups, names, look)
    sample = f"Showing a stratified sample of {len(rows):,} of {view.analysis.n:,} rows."
    return replace(
        chart, note=sentences(refits_note(stability_of(view)), sample if stability.is_sample else "")
    )


def block_means_chart(view: View, *, look: Look = LIGHT) -> Chart:
    stability, groups = stability_of(view), clusters_of(view)
    titles, tags = [group.title for group in groups], [group.tag for group in groups]
    return replace(
        matrix_chart(
            stability.block_means, titles, tags, row_title="Cluster", column_title="Cluster", look=look
        ),
        name="block-means",
        title="Co-clustering by cluster",
        reading="How often a row of one cluster and a row of another end up together. "
        "Stable clusters have 1 on the diagonal and 0 elsewhere.",
        note=refits_note(stability),
    )


def stability_of(view: View) -> ClusterStability:
    if view.stability is None or not view.stability.usable:
        raise InputError(NO_REFITS)
    return view.stability


def row_stability_of(view: View) -> RowStability:
    if view.rows.stability is None:
        raise InputError(NO_REFITS)
    return view.rows.stability


def refits_note(stability: ClusterStability) -> str:
    settings = stability.settings
    sample = f", each on a sample of {stability.sample_rows:,} rows" if stability.sample_rows else ""
    refits = counted(settings.refits, f"{settings.method} refit")
    return f"{stability.usable:,} of {refits} usable{sample}."
