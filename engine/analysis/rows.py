"""Row-level results: points to plot, rows to list, the columns that go out, and new rows scored."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..evidence.assignments import Assignments, assign
from ..evidence.distances import QQ
from ..evidence.fitted import Fitted
from ..evidence.merging import merged_labels
from ..evidence.outliers import Outliers
from ..evidence.projection import Projection, model_projection
from ..evidence.sampling import largest, stratified_sample
from ..evidence.stability import RowStability
from ..mixture.model import Candidate
from ..mixture.scoring import complete
from ..tables import Matrix, Table, matrix_for_scoring
from . import Analysis

PLOT_ROWS = 5000
EXPORTED_DIRECTIONS = 3

Columns = dict[str, np.ndarray[Any, Any]]


@dataclass(frozen=True, eq=False)
class Rows:
    """Row-level, all of it. A "row" here is an index into the matrix; `numbers` gives what people see."""

    _analysis: Analysis
    _fitted: Fitted

    @property
    def assignments(self) -> Assignments:
        return self._fitted.assignments

    @property
    def outliers(self) -> Outliers:
        return self._fitted.outliers

    @property
    def qq_plots(self) -> tuple[QQ, ...]:
        return self._fitted.qq_plots

    @property
    def stability(self) -> RowStability | None:
        known = self._analysis.stabilities.get(self._fitted.fit.candidate)
        return known.rows if known and known.clusters.usable else None

    def sample(self, limit: int = PLOT_ROWS) -> Ints:
        """The rows to plot: all, or else the farthest outliers and some of every cluster.

        Small clusters get more than their share. Say so whenever there are fewer than `analysis.n`.
        """
        labels = self.assignments.labels
        if len(labels) <= limit:
            return np.arange(len(labels))
        outlying = self.outliers.rows[: limit // 50]
        return np.union1d(
            stratified_sample(labels, limit - len(outlying), self._analysis.settings.seed), outlying
        )

    def least_certain(self, count: int = 100) -> Ints:
        return largest(self.assignments.uncertainty, count)

    def values(self, rows: Ints) -> Floats:
        """On the fitted scale, with NaN for a missing cell."""
        return self._fitted.X[rows]

    def completed(self, rows: Ints) -> Floats:
        """As `values`, with each missing cell at its expected value."""
        return complete(self.values(rows), self._fitted.parameters)

    def coordinates(self, projection: Projection, rows: Ints) -> Floats:
        return projection.coordinates(self.completed(rows))

    def numbers(self, rows: Ints) -> Ints:
        """The rows' numbers in the table, counted from 1."""
        return self._analysis.matrix.rows[rows] + 1

    def ids(self, rows: Ints) -> list[str]:
        """The id column's text or, without one, "row 12"."""
        name, numbers = self._analysis.selection.id_column, self.numbers(rows)
        texts = self._analysis.table.column(name).texts(numbers - 1) if name else [""] * len(rows)
        return [text or f"row {number}" for text, number in zip(texts, numbers, strict=True)]

    def known_labels(self, rows: Ints, column: str | None = None) -> tuple[Ints, tuple[str, ...]] | None:
        """For colouring: each row's category (-1 if it has none), and the categories' names."""
        column = column or self._analysis.selection.label_column
        if column is None:
            return None
        codes, names = self._analysis.table.column(column).categories()
        return codes[self._analysis.matrix.rows[rows]], names

    def merged_labels(self, clusters: int, rows: Ints) -> Ints:
        """Each row's group in `view.merging.with_clusters(clusters)`."""
        return merged_labels(
            self.assignments.posteriors[rows], self._fitted.merging.with_clusters(clusters).groups
        )

    def listing(self, rows: Ints) -> dict[str, list[Any]]:
        """A few rows as a table to show, column by column, in plain values."""
        assignments, names = self.assignments, self._analysis.cluster_names(self._fitted.fit.candidate)
        labels, posteriors = assignments.labels[rows], assignments.posteriors[rows]
        columns: dict[str, list[Any]] = {"row": self.numbers(rows).tolist()}
        if self._analysis.selection.id_column:
            columns["id"] = self.ids(rows)
        columns["cluster"] = [names[label] for label in labels]
        columns["posterior"] = posteriors.max(axis=1).tolist()
        columns["uncertainty"] = assignments.uncertainty[rows].tolist()
        if assignments.classes > 1:
            posteriors[np.arange(len(rows)), labels] = -1
            columns["runner_up"] = [names[label] for label in posteriors.argmax(axis=1)]
        columns["distance"] = _distances(assignments, self.outliers, self._fitted.strays)[rows].tolist()
        if stability := self.stability:
            columns["stability"] = stability.stability[rows].tolist()
            columns["also_joins"] = [
                names[label] if label >= 0 else "" for label in stability.alternative[rows]
            ]
        return columns

    def columns_out(self) -> Columns:
        """What the download adds to the original rows: pass it to `tables.write_rows`."""
        columns = _scored_columns(self._analysis, self._fitted, self._fitted.X, self.assignments)
        return columns | {"stability": self.stability.stability} if self.stability else columns


@dataclass(frozen=True, eq=False)
class Prediction:
    """Row-level: a new table, scored. Write it with `tables.write_rows(table, matrix, columns, ...)`."""

    table: Table
    matrix: Matrix  # its notes say what was left out
    columns: Columns
    names: tuple[str, ...]
    sizes: Ints  # (classes,)
    outlying_count: int


def predict(analysis: Analysis, table: Table, candidate: Candidate | None = None) -> Prediction:
    """Score a new table with the saved transforms and parameters. Columns are matched by name."""
    if analysis.summary_only:  # distances from chosen points would locate a withheld component
        raise InputError("This is shared as a summary only, so it cannot score new rows. Ask its owner.")
    fitted = analysis.fitted(candidate)
    matrix = matrix_for_scoring(table, analysis.matrix.transforms, analysis.selection.missing)
    assignments = assign(matrix.X, fitted.parameters)
    columns = _scored_columns(analysis, fitted, matrix.X, assignments)
    names = analysis.cluster_names(fitted.fit.candidate)
    return Prediction(table, matrix, columns, names, assignments.sizes, int(columns["outlying"].sum()))


def _distances(assignments: Assignments, outliers: Outliers, strays: tuple[int, ...]) -> Floats:
    """A row with a component to itself is at distance 0 from it, so it reports that to the nearest group."""
    distances = assignments.distances()
    alone = np.isin(assignments.labels[outliers.rows], strays)
    distances[outliers.rows[alone]] = outliers.distances[alone]
    return distances


def _scored_columns(analysis: Analysis, fitted: Fitted, X: Floats, assignments: Assignments) -> Columns:
    candidate, labels = fitted.fit.candidate, assignments.labels
    numbers = [*map(str, range(1, candidate.k + 1)), "noise"][: assignments.classes]
    outliers = fitted.outliers_among(assignments)
    outlying = np.zeros(len(X), dtype=np.int8)
    outlying[outliers.rows] = 1
    projection = model_projection(fitted.parameters, *fitted.moments)
    coordinates = projection.coordinates(complete(X, fitted.parameters), EXPORTED_DIRECTIONS)
    return {
        "cluster": np.where(labels == candidate.k, 0, labels + 1),  # 0 is the noise
        "cluster_name": np.array(analysis.cluster_names(candidate), dtype=object)[labels],
        **{
            f"posterior_{number}": column
            for number, column in zip(numbers, assignments.posteriors.T, strict=True)
        },
        "uncertainty": assignments.uncertainty,
        "mahalanobis": _distances(assignments, outliers, fitted.strays),
        "outlying": outlying,
        **{f"direction_{index}": column for index, column in enumerate(coordinates.T, start=1)},
    }
