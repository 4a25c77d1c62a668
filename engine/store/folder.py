"""The stored form of one analysis: a manifest, the table's files, and one file for each other field.

Files never change once written. A save adds files for the fields that changed and then replaces the
manifest, which is the moment it takes effect.
"""

import json
import re
import secrets
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from ..analysis import Analysis
from ..tables import TABLE_FILES, Table, load_table, save_table
from .codec import field_types, read_value, write_value
from .consistency import check_consistent
from .disk import replace_text, share_files, sync
from .errors import FORMAT, Damaged, StoreError, check_format

MANIFEST = "manifest.json"
TABLE = "table"
CHECKSUMS = "checksums.json"
TABLE_MEMBERS = tuple(f"{TABLE}/{name}" for name in (*TABLE_FILES, CHECKSUMS))
PART_NAME = re.compile(r"[a-z_]{1,40}-[0-9a-f]{8}\.npz")


@dataclass(frozen=True)
class Manifest:
    format: int
    parts: dict[str, str]  # a field of the Analysis -> its file


@contextmanager
def damage_reported(what: str, remedy: str) -> Iterator[None]:
    """Whatever a broken file makes a parser raise becomes one message, which quotes nothing from the file."""
    try:
        yield
    except StoreError:
        raise
    except (
        *(ArithmeticError, AttributeError, EOFError, LookupError, MemoryError, OSError, RuntimeError),
        *(SyntaxError, TypeError, ValueError, zipfile.BadZipFile, zlib.error),
    ) as error:
        raise Damaged(f"{what} is damaged or incomplete, and cannot be opened. {remedy}") from error


def write_table(table: Table, folder: Path) -> None:
    save_table(table, folder)
    (folder / CHECKSUMS).write_text(json.dumps(_checksums(folder)))


def read_table_folder(folder: Path) -> Table:
    if json.loads((folder / CHECKSUMS).read_bytes()) != _checksums(folder):
        raise ValueError("the table's files have changed")
    return load_table(folder)


def write_analysis(analysis: Analysis, folder: Path, saved_table: Path | None = None) -> None:
    """Fill an empty folder. `saved_table` is a folder that already holds the analysis' table."""
    if saved_table:
        share_files(saved_table, folder / TABLE)
    else:
        write_table(analysis.table, folder / TABLE)
    fields = [name for name in field_types(Analysis) if name != TABLE]
    _commit(folder, _write_parts(analysis, fields, folder))


def write_changes(old: Analysis, new: Analysis, folder: Path) -> None:
    changed = [name for name in field_types(Analysis) if getattr(new, name) is not getattr(old, name)]
    if TABLE in changed:
        raise ValueError("A saved analysis keeps its table.")
    try:
        _commit(folder, read_manifest(folder).parts | _write_parts(new, changed, folder))
    finally:
        remove_stale_files(folder)


def read_analysis(folder: Path) -> Analysis:
    types = field_types(Analysis)
    fields = {
        name: read_value(types[name], folder / file) for name, file in read_manifest(folder).parts.items()
    }
    analysis = Analysis(table=read_table_folder(folder / TABLE), **fields)
    check_consistent(analysis)
    return analysis


def read_manifest(folder: Path) -> Manifest:
    return parse_manifest((folder / MANIFEST).read_bytes())


def parse_manifest(text: bytes) -> Manifest:
    found = json.loads(text)
    check_format(int(found["format"]), "This analysis")
    if not all(PART_NAME.fullmatch(file) for file in found["parts"].values()):
        raise ValueError("a part has a name that Mixscope never gives")
    return Manifest(found["format"], found["parts"])


def remove_stale_files(folder: Path) -> None:
    current = read_manifest(folder).parts.values()
    if not all((folder / file).exists() for file in current):
        return  # the manifest is damaged, so it says nothing about which files are stale
    for path in (*folder.glob("*.npz"), *folder.glob("*.draft")):
        if path.name not in current:
            path.unlink()


def _write_parts(analysis: Analysis, fields: list[str], folder: Path) -> dict[str, str]:
    parts = {name: f"{name}-{secrets.token_hex(4)}.npz" for name in fields}
    for name, file in parts.items():
        write_value(field_types(Analysis)[name], getattr(analysis, name), folder / file)
        sync(folder / file)
    return parts


def _commit(folder: Path, parts: dict[str, str]) -> None:
    replace_text(folder / MANIFEST, json.dumps(asdict(Manifest(FORMAT, parts)), indent=1))


def _checksums(folder: Path) -> dict[str, int]:
    sums = dict.fromkeys(TABLE_FILES, 0)
    for name in sums:
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 20):
                sums[name] = zlib.crc32(block, sums[name])
    return sums
