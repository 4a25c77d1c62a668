"""The example gallery: five public tables and three simulated ones, each ready to fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType

import numpy as np
from numpy.random import Generator

from ..errors import InputError
from . import shapes
from .reading import read_table, table_from_frame
from .selection import Selection
from .table import Table

DATA = Path(__file__).resolve().parent / "data"
TRUE_GROUP = "true_group"


@dataclass(frozen=True)
class Example:
    title: str
    shows: str
    credit: str
    licence: str
    selection: Selection
    draw: Callable[[Generator], shapes.Sample] | None = None  # None: the table is data/NAME.csv


def simulated_selection(p: int, labelled: bool = True) -> Selection:
    return Selection(tuple(f"x{j + 1}" for j in range(p)), label_column=TRUE_GROUP if labelled else None)


def simulated_table(sample: shapes.Sample, name: str, notes: Sequence[str] = ()) -> Table:
    """Columns x1, x2 ..., and the group that each row was drawn from."""
    import pandas as pd

    X, groups = sample
    frame = pd.DataFrame(X, columns=simulated_selection(X.shape[1]).columns)
    frame[TRUE_GROUP] = ["outlier" if group == shapes.OUTLIER else group_name(group) for group in groups]
    return replace(table_from_frame(frame, name), notes=tuple(notes))


def group_name(group: int) -> str:
    """Letters, so that a true group is never taken for the fitted cluster of the same number."""
    return f"Group {chr(ord('A') + group)}"


def _simulated(
    title: str, shows: str, selection: Selection, draw: Callable[[Generator], shapes.Sample]
) -> Example:
    return Example(title, shows, "Simulated by Mixscope from a fixed seed", "Free to use", selection, draw)


_WINE_COLUMNS = ("alcohol", "flavanoids", "color_intensity", "hue", "od280_od315", "proline")
_TUMOUR_COLUMNS = ("mean_texture", "worst_area", "worst_smoothness")

EXAMPLES = MappingProxyType(
    {
        "faithful": Example(
            "Old Faithful",
            "Short and long eruptions of a geyser. Two groups to the eye, and a close call for BIC.",
            "Härdle (1991); Azzalini and Bowman (1990)",
            "Published measurements; MIT-licensed copy",
            Selection(("eruptions", "waiting")),
        ),
        "iris": Example(
            "Iris flowers",
            "Three species, of which two overlap. BIC can hardly choose between two clusters and three.",
            "Anderson (1935); Fisher (1936); UCI Machine Learning Repository",
            "CC BY 4.0",
            Selection(("sepal_length", "sepal_width", "petal_length", "petal_width"), label_column="species"),
        ),
        "penguins": Example(
            "Palmer penguins",
            "Four body measurements of three species. See how well the clusters recover them.",
            "Gorman and Palmer Station LTER; Horst, Hill and Gorman (2020)",
            "CC0",
            Selection(
                ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"),
                label_column="species",
            ),
        ),
        "wine": Example(
            "Italian wines",
            "Three cultivars in six of thirteen chemical measurements, standardised.",
            "Aeberhard and Forina (1992); UCI Machine Learning Repository",
            "CC BY 4.0",
            Selection(_WINE_COLUMNS, dict.fromkeys(_WINE_COLUMNS, "standardise"), label_column="cultivar"),
        ),
        "breast_cancer": Example(
            "Breast tumours",
            "Three features of cell nuclei, on a log scale. The clusters overlap, so some rows are "
            "uncertain.",
            "Wolberg, Mangasarian, Street and Street (1993); UCI Machine Learning Repository",
            "CC BY 4.0",
            Selection(_TUMOUR_COLUMNS, dict.fromkeys(_TUMOUR_COLUMNS, "log"), label_column="diagnosis"),
        ),
        "hidden": _simulated(
            "Hidden groups",
            "Three clear groups in five columns, which PCA misses and the model's projection shows.",
            simulated_selection(5),
            lambda rng: shapes.hidden_groups(450, 8.0, rng),
        ),
        "rare": _simulated(
            "A rare group",
            "Three large groups in 3,000 rows, and a fourth that holds only 1% of them.",
            simulated_selection(4),
            lambda rng: shapes.rare_group(3000, rng),
        ),
        "skewed": _simulated(
            "One skewed cloud",
            "No groups at all, yet BIC finds several. Take logs of both columns and they vanish.",
            simulated_selection(2, labelled=False),
            lambda rng: shapes.skewed_cloud(500, 0.6, rng),
        ),
    }
)


def load_example(name: str) -> Table:
    if name not in EXAMPLES:
        raise InputError(f"There is no example called {name!r}. Choose from {', '.join(EXAMPLES)}.")
    example = EXAMPLES[name]
    notes = (f"Source: {example.credit}. {example.licence}.",)
    if example.draw:
        return simulated_table(example.draw(np.random.default_rng(0)), example.title, notes)
    return replace(read_table(DATA / f"{name}.csv", name=example.title), notes=notes, from_file=False)
