"""What the clusters are: sizes, means and spreads, correlations, and the checks of each component."""

from collections.abc import Callable, Sequence

import numpy as np

from ....engine.analysis.view import View
from ....engine.arrays import Floats, Ints
from ....engine.evidence.profiles import Description, Profile
from ....engine.evidence.reasons import FRAGILE_JACCARD
from ....engine.mixture.families import FAMILIES
from ..chart import sentences
from ..ellipses import known_components
from ..plotted import clusters_of
from .sheet import Field, Sheet

MOST_CORRELATIONS = 2000


def sizes_sheet(view: View) -> Sheet:
    uncertainty, stability, classes = view.uncertainty, view.stability, len(view.names)
    weights = _with_interval(view.profile, "weight", "Weight", ".3f", lambda part: part.weights)
    noise = classes - view.candidate.k
    columns = [
        cluster_field(view, np.arange(classes)),
        Field("rows", "Rows", uncertainty.sizes.tolist(), ",d", "Rows assigned by their largest posterior"),
        Field("share", "Share", (uncertainty.sizes / view.analysis.n).tolist(), ".1%"),
        *(
            Field(
                f.key,
                f.title,
                [*f.values, *[view.parameters.noise_weight if f is weights[0] else None] * noise],
                ".3f",
            )
            for f in weights
        ),
        Field("posterior", "Average posterior", np.diag(uncertainty.average_posteriors).tolist(), ".3f"),
    ]
    if stability and stability.usable:
        columns.append(Field("jaccard", "Mean Jaccard", [*stability.jaccard, *[None] * noise], ".3f"))
    reading = "Rows and shares count assignments; the weight is the model's own estimate of the share."
    return Sheet("cluster-sizes", "Cluster sizes", reading, columns, _intervals_note(view))


def means_sheet(view: View) -> Sheet:
    profile, names, k = view.profile_in_units, view.analysis.matrix.columns, view.candidate.k
    columns = [
        Field("column", "Column", [name for name in names for _ in range(k)]),
        cluster_field(view, np.tile(np.arange(k), len(names))),
        *_with_interval(profile, "mean", "Mean", ",.4g", lambda part: part.means.T.ravel()),
        *_with_interval(profile, "sd", "SD", ",.4g", lambda part: part.spreads.T.ravel()),
    ]
    reading = "Each component's mean and standard deviation (SD), in the columns' own units."
    note = sentences(view.units_note, _intervals_note(view))
    return Sheet("cluster-means", "Means and spreads", reading, columns, note)


def correlations_sheet(view: View, most: int = MOST_CORRELATIONS) -> Sheet:
    """Of a wide table, the pairs of columns whose correlation is strongest in some cluster."""
    profile, names, family = view.profile, view.analysis.matrix.labels, FAMILIES[view.candidate.family]
    shared = family.is_diagonal or "V" not in family.letters[1:]
    components = known_components(view.parameters)[: 1 if shared else None]
    first, second = np.triu_indices(len(names), 1)
    strength = np.abs(profile.estimate.correlations[components][:, first, second]).max(axis=0, initial=0)
    count = len(components)
    kept = np.sort(np.argsort(-strength, kind="stable")[: max(most // max(count, 1), 1)])
    first, second = first[kept], second[kept]

    def pick(part: Description) -> Floats:
        return part.correlations[components][:, first, second].T.ravel()

    columns = [
        Field("first", "Column", [names[index] for index in first.repeat(count)]),
        Field("second", "With", [names[index] for index in second.repeat(count)]),
        *([] if shared else [cluster_field(view, components * len(kept))]),
        *_with_interval(profile, "correlation", "Correlation", ".2f", pick),
    ]
    held = "at zero" if family.is_diagonal else "equal in all of them"
    reading = f"Within each component{f'; family {family.code} holds them {held}' if shared else ''}."
    cut = f"Showing the {len(kept):,} strongest of {len(strength):,} pairs." * (len(kept) < len(strength))
    return Sheet("correlations", "Correlations", reading, columns, sentences(cut, _intervals_note(view)))


def checks_sheet(view: View) -> Sheet:
    checks = view.checks
    findings = [
        " ".join(flag.sentence(check.component, view.names) for flag in check.flags) or "No flag"
        for check in checks
    ]
    columns = [
        cluster_field(view, np.arange(len(checks))),
        Field("rows", "Rows", [check.rows for check in checks], ",d"),
        Field(
            "tail",
            "Outside 99% ellipse",
            [check.misfit.tail_share for check in checks],
            ".1%",
            "1% is expected",
        ),
        Field("outlying", "Outlying rows", [check.outlying_rows for check in checks], ",d"),
        Field("finding", "Finding", findings),
    ]
    reading = (
        "Each component is checked for poor fit, too few rows, the pull of outliers and a near-duplicate."
    )
    return Sheet("component-checks", "Component checks", reading, columns)


def cluster_field(view: View, labels: Ints | Sequence[int]) -> Field:
    groups = clusters_of(view)
    titles, colours = [groups[index].title for index in labels], [groups[index].colour for index in labels]
    return Field("cluster", "Cluster", titles, colours=colours)


def _with_interval(
    profile: Profile, key: str, title: str, style: str, pick: Callable[[Description], Floats]
) -> list[Field]:
    fields = [Field(key, title, pick(profile.estimate).tolist(), style)]
    if intervals := profile.intervals:
        for end, part in (("low", intervals.lower), ("high", intervals.upper)):
            fields.append(
                Field(f"{key}_{end}", f"{title}, {end}", pick(part).tolist(), style, "95% interval")
            )
    return fields


def _intervals_note(view: View) -> str:
    intervals, stability = view.profile.intervals, view.stability
    if intervals is None or stability is None:
        return "Intervals need resampling, with enough usable refits."
    fragile = bool(np.any(stability.jaccard < FRAGILE_JACCARD))
    return sentences(
        f"Low and high bound a 95% percentile interval from {intervals.refits:,} refits.",
        "A fragile cluster's intervals mix refits that found different groups." if fragile else "",
    )
