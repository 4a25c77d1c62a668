"""The .mixscope bundle: an analysis' folder as one zip file. What is read is treated as hostile."""

import json
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import BinaryIO

from ..analysis import Analysis
from ..tables.limits import MAX_BYTES
from .disk import plain_disk_errors
from .errors import StoreError
from .folder import (
    MANIFEST,
    TABLE,
    TABLE_MEMBERS,
    damage_reported,
    parse_manifest,
    read_analysis,
    read_manifest,
    write_analysis,
)

TITLE = "title.json"
MAX_JSON_BYTES = 20_000_000
# A bundle holds each cell as text, as a number and as fitted, so it outgrows its table's file. It may pass
# the limit on files only if it has shrunk no more than measurements do; a bomb shrinks far more.
MOST_GROWTH, MOST_SHRINKAGE = 4, 10
REMEDY = "Check that it is a .mixscope file, or ask for it to be sent again."


def write_bundle(
    analysis: Analysis, target: Path | BinaryIO, name: str | None = None, scratch: Path | None = None
) -> None:
    with tempfile.TemporaryDirectory(dir=scratch) as temporary:
        folder = Path(temporary)
        write_analysis(analysis, folder)
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(TITLE, json.dumps(name or analysis.table.name))
            for member in (MANIFEST, *TABLE_MEMBERS, *read_manifest(folder).parts.values()):
                archive.write(folder / member, member)


def read_bundle(path: Path, limit: int = MAX_BYTES, scratch: Path | None = None) -> tuple[Analysis, str]:
    """The analysis and its name. `limit` is that on a table's file, in bytes."""
    with (
        tempfile.TemporaryDirectory(dir=scratch) as temporary,
        damage_reported("The bundle", REMEDY),
        zipfile.ZipFile(path) as archive,
    ):
        _check_members(archive, min(max(limit, MOST_SHRINKAGE * path.stat().st_size), MOST_GROWTH * limit))
        folder = Path(temporary)
        (folder / TABLE).mkdir()
        # Only names of our own making are unpacked, whatever else the archive lists.
        parts = parse_manifest(_read_json(archive, MANIFEST)).parts.values()
        for member in {MANIFEST, *TABLE_MEMBERS, *parts}:
            with archive.open(member) as source, plain_disk_errors(), (folder / member).open("wb") as file:
                shutil.copyfileobj(source, file)
        return read_analysis(folder), str(json.loads(_read_json(archive, TITLE)))


def _check_members(archive: zipfile.ZipFile, limit: int) -> None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > limit:
        raise StoreError(
            f"The bundle unpacks to more than the limit of {limit / 1e6:,.0f} MB. "
            "Ask for its table or its report instead."
        )
    for member in members:
        # Deflate is the one method that Python unpacks in pieces of bounded size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("an unknown compression")
        if member.filename.endswith(".json") and member.file_size > MAX_JSON_BYTES:
            raise ValueError("a description is too long")


def _read_json(archive: zipfile.ZipFile, name: str) -> bytes:
    # With no size given, `read` inflates everything before it looks at the declared size.
    with archive.open(name) as member:
        return member.read(MAX_JSON_BYTES)
