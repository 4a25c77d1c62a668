"""Sources that already have named, typed columns: Parquet, SPSS, Stata and data frames."""

import io
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .cells import Cells, cells_from, text_scalar
from .grid import Grid
from .limits import MAX_CELLS, MAX_ROWS, check_bytes, check_shape
from .table import ReadOptions


def read_parquet(data: bytes, options: ReadOptions) -> Grid:
    import pyarrow.parquet as pq

    try:
        metadata = pq.read_metadata(pa.BufferReader(data))
        check_shape(metadata.num_rows, metadata.num_columns)
        groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
        check_bytes(sum(group.total_byte_size for group in groups), unpacked=True)
        # Text stays in dictionaries until its full size is known.
        paths = [metadata.schema.column(j).path for j in range(metadata.num_columns)]
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=paths).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError("The Parquet file is damaged or cut short. Save or download it again.") from error
    chunks = [
        chunk for column in table.columns if pa.types.is_dictionary(column.type) for chunk in column.chunks
    ]
    sizes = (pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks)
    check_bytes(sum(sizes), unpacked=True)
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return _named_grid([_as_text(column) for column in table.columns], names, options)


def read_statistical(data: bytes, options: ReadOptions, program: str) -> Grid:
    """An SPSS or Stata file. The values that it declares missing are missing."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    try:
        meta = read(io.BytesIO(data), metadataonly=True, encoding=options.encoding)[1]
        n_rows = meta.number_rows or 0
        check_shape(n_rows, meta.number_columns)
        check_bytes(n_rows * sum(meta.variable_storage_width.values()), unpacked=True)
        most = min(MAX_ROWS, MAX_CELLS // max(meta.number_columns, 1)) + 1
        frame, meta = read(io.BytesIO(data), encoding=options.encoding, row_limit=0 if n_rows else most)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"The {program} file cannot be read ({error}). Save it again from {program}, or set its encoding."
        ) from error
    value_labels = {
        name: {str(value).removesuffix(".0"): str(label) for value, label in labels.items()}
        for name, labels in meta.variable_value_labels.items()
    }
    descriptions = {name: label for name, label in meta.column_names_to_labels.items() if label}
    return replace(frame_grid(frame, options), descriptions=descriptions, value_labels=value_labels)


def frame_grid(frame: Any, options: ReadOptions) -> Grid:
    """A pandas DataFrame. Its index becomes the first column if it is named or is not numbers."""
    check_shape(*frame.shape)
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    series = [frame.iloc[:, j] for j in range(frame.shape[1])]
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        if index.name is not None or index.dtype.kind not in "iu":
            names.insert(0, "" if index.name is None else str(index.name))
            series.insert(0, index.to_series())
    columns = []
    for values in series:
        try:
            columns.append(_as_text(pa.array(values, from_pandas=True)))
        except (pa.ArrowException, OverflowError):  # Python objects of several types
            columns.append(cells_from(values.astype(str).where(values.notna(), "").tolist()))
    return _named_grid(columns, names, options)


def _named_grid(columns: list[Cells], names: list[str], options: ReadOptions) -> Grid:
    return Grid(columns, options, stored=frozenset(range(len(columns))), names=names)


def _as_text(column: Any) -> Cells:
    try:
        text = column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records, raw bytes
        return cells_from(["" if value is None else str(value) for value in column.to_pylist()])
    if pa.types.is_timestamp(column.type):
        text = pc.replace_substring_regex(text, r"(?: 00:00:00)?(?:\.0+)?$", "", max_replacements=1)
    return text.fill_null(text_scalar(""))
