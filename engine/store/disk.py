"""Writing files so that a kill or a power cut leaves the old state or the new, never a mixture."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import StoreError

DISK_FULL = (
    "The disk that holds Mixscope's data is full, so this was not saved. Earlier work is unharmed. "
    "Free some space or delete an analysis, then try again."
)


@contextmanager
def plain_disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise StoreError(DISK_FULL) from error
        raise StoreError(
            f"Mixscope cannot use its data folder: {error.strerror}. Check the folder, then try again."
        ) from error
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
            raise StoreError(DISK_FULL) from error
        raise StoreError(
            f"Mixscope cannot use its list of analyses: {error}. Check that the data folder can be "
            "written to and that its disk has space."
        ) from error


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, to the disk."""
    if os.name == "nt" and path.is_dir():  # Windows cannot open a folder
        return
    handle = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def create_private(path: Path) -> None:
    """An existing file is not opened: closing it would release this process's locks on it."""
    if not path.exists():
        path.touch(mode=0o600)


def replace_text(path: Path, text: str) -> None:
    draft = path.with_suffix(".draft")
    create_private(draft)
    draft.write_text(text, encoding="utf-8")
    sync(draft)
    draft.replace(path)
    sync(path.parent)


def publish(draft: Path, place: Path) -> None:
    """Move a finished folder into its place."""
    for path in (*draft.rglob("*"), draft):
        sync(path)
    draft.rename(place)
    sync(place.parent)


def share_files(source: Path, target: Path) -> None:
    """Copy a folder whose files never change. Hard links, where the disk has them, take no time or space."""

    def link(old: str, new: str) -> None:
        try:
            os.link(old, new)
        except OSError:
            shutil.copyfile(old, new)

    shutil.copytree(source, target, copy_function=link, dirs_exist_ok=True)


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
