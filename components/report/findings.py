"""The sections on the chosen model: its clusters, and how sure, well fitting and stable they are."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...engine.analysis.view import View
from ...engine.evidence.projection import Projection
from ...engine.evidence.reasons import ViewName
from ...engine.mixture.families import FAMILIES
from ...engine.wording import counted
from ..figures.classification import assignment_rates_chart, average_posteriors_chart, label_table_chart
from ..figures.coclustering import block_means_chart, coclustering_chart, refits_note
from ..figures.directions import eigenvalues_chart, loadings_chart
from ..figures.merging import merging_chart
from ..figures.pairs import pairs_chart
from ..figures.profile import profile_chart
from ..figures.projection import projection_chart
from ..figures.qq import qq_chart
from ..figures.stability import contest_chart, jaccard_chart, row_stability_chart
from ..figures.tables.clusters import checks_sheet, correlations_sheet, means_sheet, sizes_sheet
from ..figures.tables.rows import least_certain_sheet, outlying_sheet, unstable_sheet
from ..figures.theme import Look
from ..figures.uncertainty import uncertainty_by_cluster_chart, uncertainty_chart
from .blocks import Block, Bullets, Heading

ROWS_LISTED = 10
MOST_CORRELATIONS = 60
ROW = ("row", "id", "cluster")


def cluster_blocks(view: View) -> Iterator[Block]:
    analysis = view.analysis
    if view.verdict.level == "fragile":
        yield "The verdict is fragile: what follows describes this one fit, and may not recur."
    yield sizes_sheet(view)
    if len(view.withheld) == view.candidate.k:
        yield "Every cluster is too small to describe in a summary-only report."
        return
    if analysis.p > 1:
        yield profile_chart(view)
    yield means_sheet(view)
    if analysis.p > 1:
        yield pairs_chart(view)
    if analysis.p > 1 and FAMILIES[view.candidate.family].is_diagonal:
        yield f"Family {view.candidate.family} holds all correlations within a component at zero."
    elif analysis.p > 1:
        yield correlations_sheet(view, MOST_CORRELATIONS)
    if len(view.names) > 1 and (table := view.label_table()) and table.labels:
        yield Heading("Against a known label")
        yield label_table_chart(view, table)


def projection_blocks(view: View) -> Iterator[Block]:
    yield from _reasons(view, "projection")
    if len(view.withheld) == view.candidate.k:
        return
    # One component has no direction that tells components apart.
    projection = view.projection() if view.candidate.k - len(view.withheld) > 1 else view.pca()
    if projection.lam is not None and view.analysis.p > 1:
        yield (
            f"The projection is that of Scrucca (2010) with λ = {projection.lam:g}, which weighs differences "
            "in mean and in spread alike."
        )
    yield projection_chart(view, projection)
    if view.analysis.p > 1:
        yield eigenvalues_chart(projection)
        yield loadings_chart(projection, view.analysis.matrix.labels)
    if projection.lam is not None and view.analysis.p > 2:
        by_means = view.projection(1)
        if _spread_of_means(projection) < _spread_of_means(by_means) / 2:
            reading = "Differences in spread lead the first view. This one (λ = 1) looks at means alone."
            chart = projection_chart(view, by_means)
            yield replace(chart, name="projection-of-means", title="Projection of the means", reading=reading)
    if (column := view.analysis.selection.label_column) and not view.analysis.summary_only:
        labelled = projection_chart(view, projection, look=Look(by_label=True))
        reading = "The first view, with the rows coloured by a known label and the components in grey."
        yield replace(labelled, name="projection-by-label", title=f"Coloured by {column}", reading=reading)
    if view.candidate.k > 2:
        yield Heading("Do several components make one cluster?")
        yield "Components are joined two at a time, so as to lower the entropy most (Baudry et al. 2010)."
        yield merging_chart(view.merging)


def assignment_blocks(view: View) -> Iterator[Block]:
    if len(view.names) == 1:
        yield "With one component, every row belongs to it for certain."
        return
    yield from _reasons(view, "assignments")
    yield "Posteriors take the model as true: they leave out the doubt about its parameters, family and K."
    yield uncertainty_chart(view)
    yield uncertainty_by_cluster_chart(view)
    yield average_posteriors_chart(view)
    yield assignment_rates_chart(view)
    if not view.analysis.summary_only:
        yield least_certain_sheet(view, ROWS_LISTED).only(*ROW, "posterior", "runner_up", "distance")


def component_blocks(view: View) -> Iterator[Block]:
    yield checks_sheet(view)
    if not view.analysis.summary_only:
        yield qq_chart(view)
    if not view.outlying_count:
        yield "No row lies far from every cluster."
    elif view.analysis.summary_only:
        yield f"Far from every cluster: {counted(view.outlying_count, 'row')}."
    else:
        yield outlying_sheet(view, ROWS_LISTED).only(*ROW, "posterior", "distance")


def stability_blocks(view: View) -> Iterator[Block]:
    stability = view.stability
    yield from _reasons(view, "stability")
    if len(view.groups) == 1:
        yield "With one group there is no partition whose stability could be measured."
    elif stability and stability.usable:
        yield (
            f"{refits_note(stability)} Each began from fresh starts and classified all the rows. A cluster's "
            "Jaccard similarity is its overlap with the closest cluster of a refit: 1 if they hold the same "
            "rows, and 0 if they share none (Hennig 2007)."
        )
        yield replace(jaccard_chart(view), note="")
        if not view.analysis.summary_only:
            yield coclustering_chart(view)
        yield replace(block_means_chart(view), note="")
        if not view.analysis.summary_only:
            yield row_stability_chart(view)
            if len(sheet := unstable_sheet(view, ROWS_LISTED)):
                yield sheet.only(*ROW, "stability", "also_joins", "posterior")
    if view.contest and view.contest.usable:
        yield contest_chart(view.contest, view.candidate.k)


def _spread_of_means(projection: Projection) -> float:
    """The variance between components that the first two directions show."""
    parameters = projection.parameters
    return float(np.nansum(parameters.weights[:, None] * parameters.means[:, :2] ** 2))


def _reasons(view: View, name: ViewName) -> Iterator[Block]:
    texts = [reason.text for reason in view.verdict.reasons if reason.view == name]
    if texts:
        yield texts[0] if len(texts) == 1 else Bullets(texts)
