"""File -> table -> matrix -> rows out."""

from .check import ColumnCheck, Histogram, TableCheck, check_table, describe_table
from .export import write_csv, write_rows
from .findings import Finding
from .matrix import Matrix, build_matrix, matrix_for_scoring
from .reading import read_table, table_from_frame, table_from_text
from .selection import LeftOutColumn, Selection, default_selection
from .storage import TABLE_FILES, load_table, save_table
from .table import ROLES, Column, LeftOutRows, ReadOptions, Role, Table
from .transforms import TRANSFORMS, FittedTransform, Transform

__all__ = [
    "ROLES",
    "TABLE_FILES",
    "TRANSFORMS",
    "Column",
    "ColumnCheck",
    "Finding",
    "FittedTransform",
    "Histogram",
    "LeftOutColumn",
    "LeftOutRows",
    "Matrix",
    "ReadOptions",
    "Role",
    "Selection",
    "Table",
    "TableCheck",
    "Transform",
    "build_matrix",
    "check_table",
    "default_selection",
    "describe_table",
    "load_table",
    "matrix_for_scoring",
    "read_table",
    "save_table",
    "table_from_frame",
    "table_from_text",
    "write_csv",
    "write_rows",
]
