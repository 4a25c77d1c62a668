"""The fitted columns, described in their own units."""

import numpy as np

from ....engine.analysis.view import View
from .sheet import Field, Sheet


def columns_sheet(view: View) -> Sheet:
    analysis, matrix = view.analysis, view.analysis.matrix
    figures = np.empty((4, analysis.p))
    for index, name in enumerate(matrix.columns):
        cells = analysis.table.column(name).values
        assert cells is not None
        values = cells[matrix.rows[~np.isnan(matrix.X[:, index])]]
        figures[:, index] = values.mean(), values.std(ddof=1), values.min(), values.max()
    titles = ["Mean", "SD", "Lowest", "Highest"]
    # An extreme is one row's value, and the overall mean would give a withheld cluster's away.
    shown = 0 if view.withheld else 2 if analysis.summary_only else 4
    columns = [
        Field("column", "Column", matrix.columns),
        Field(
            "fitted_as", "Fitted as", ["as given" if t.kind == "none" else t.label for t in matrix.transforms]
        ),
        Field("missing", "Missing", np.isnan(matrix.X).sum(axis=0).tolist(), ",d"),
        *(
            Field(title.lower(), title, row.tolist(), ",.4g")
            for title, row in zip(titles[:shown], figures, strict=False)
        ),
    ]
    reading = (
        "The values used, before any transform. Missing counts the fitted rows that have no usable value."
    )
    return Sheet("columns", "Columns fitted", reading, columns)
