"""The .mixscope bundle: an analysis' folder as one zip file. What is read is treated as hostile."""

import json
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import BinaryIO

from ..analysis import Analysis
from ..tables.limits import MAX_BYTES
from .disk import folder_bytes, plain_disk_errors
from .errors import TooLarge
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
REMEDY = "Check that it is a .mixscope file, or ask for it to be sent again."


def write_bundle(
    analysis: Analysis, target: Path | BinaryIO, name: str | None = None, scratch: Path | None = None
) -> None:
    """Raises `TooLarge`, before it touches `target`, rather than write what nobody could open."""
    with tempfile.TemporaryDirectory(dir=scratch) as temporary:
        folder = Path(temporary)
        write_analysis(analysis, folder)
        (folder / TITLE).write_text(json.dumps(name or analysis.table.name))
        if folder_bytes(folder) > MAX_BYTES:
            raise TooLarge(
                f"This analysis is too large for a bundle: the limit is {MAX_BYTES / 1e6:,.0f} MB unpacked. "
                "Use its report and rows instead, or fit a table with only the columns you need."
            )
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for member in (TITLE, MANIFEST, *TABLE_MEMBERS, *read_manifest(folder).parts.values()):
                archive.write(folder / member, member)


def read_bundle(path: Path, scratch: Path | None = None) -> tuple[Analysis, str]:
    """The analysis and its name."""
    with (
        tempfile.TemporaryDirectory(dir=scratch) as temporary,
        damage_reported("The bundle", REMEDY),
        zipfile.ZipFile(path) as archive,
    ):
        _check_members(archive)
        folder = Path(temporary)
        (folder / TABLE).mkdir()
        # Only names of our own making are unpacked, whatever else the archive lists.
        parts = parse_manifest(_read_json(archive, MANIFEST)).parts.values()
        for member in {MANIFEST, *TABLE_MEMBERS, *parts}:
            with archive.open(member) as source, plain_disk_errors(), (folder / member).open("wb") as file:
                shutil.copyfileobj(source, file)
        return read_analysis(folder), str(json.loads(_read_json(archive, TITLE)))


def _check_members(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_BYTES:
        raise TooLarge(
            f"The bundle unpacks to more than the limit of {MAX_BYTES / 1e6:,.0f} MB. "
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
