"""The ways in: a file, pasted text or a data frame. A file's format is told by its content, not its name."""

import mmap
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..wording import quoted
from .archives import ZIP, check_zipped_workbook, unpacked
from .assembly import assemble
from .delimited import read_delimited
from .grid import Content, Grid
from .limits import MAX_BYTES, check_bytes
from .table import ReadOptions, Table
from .typed import frame_grid, read_parquet, read_statistical

PASTED_NAME = "pasted.tsv"
_MAPPED_BYTES = 20_000_000
_XLS = b"\xd0\xcf\x11\xe0"
_STATA = rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"


def read_table(path: Path | str, options: ReadOptions | None = None, name: str | None = None) -> Table:
    """Read the table in a file. `name` is what messages call it; the default is the file's name."""
    path = Path(path)
    name = name or path.name
    return assemble(_grid(_content(path, name), options or ReadOptions()), name)


def table_from_text(text: str, options: ReadOptions | None = None, name: str = PASTED_NAME) -> Table:
    """Read a range pasted from a spreadsheet, or any delimited text."""
    data = text.encode(errors="replace")
    check_bytes(len(data))
    return assemble(read_delimited(data, replace(options or ReadOptions(), encoding="utf_8")), name)


def table_from_frame(frame: Any, name: str = "Data") -> Table:
    """A pandas DataFrame as a table, row for row."""
    return replace(assemble(frame_grid(frame, ReadOptions()), name), from_file=False)


def _content(path: Path, name: str) -> Content:
    try:
        check_bytes(size := path.stat().st_size)
        with path.open("rb") as file:
            if size > _MAPPED_BYTES:
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            data = file.read(size or MAX_BYTES + 1)  # A pipe has no size.
    except OSError as error:
        raise InputError(f"{quoted(name)} cannot be opened: {error.strerror}. Check the path.") from error
    check_bytes(len(data))
    return data


def _grid(data: Content, options: ReadOptions) -> Grid:
    data, notes = unpacked(data)
    start = data[:1000]
    if start.startswith((ZIP, _XLS)):
        from .workbooks import read_workbook

        if start.startswith(ZIP):
            check_zipped_workbook(data[:])
        grid = read_workbook(data[:], options)
    elif start.startswith(b"PAR1") and b"\0" in start:
        grid = read_parquet(data[:], options)
    elif start.startswith((b"$FL2", b"$FL3")):
        grid = read_statistical(data[:], options, "SPSS")
    elif re.match(_STATA, start):
        grid = read_statistical(data[:], options, "Stata")
    else:
        grid = read_delimited(data, options)
    return replace(grid, notes=notes + grid.notes)
