"""The SQLite file that lists analyses, uploads, share links and jobs."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .disk import create_private, plain_disk_errors
from .errors import FORMAT, StoreError, check_format

INDEX_FILE = "index.sqlite"
SCHEMA = f"""
BEGIN;
CREATE TABLE analyses (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL, origin TEXT NOT NULL,
    created REAL NOT NULL, updated REAL NOT NULL, revision INTEGER NOT NULL DEFAULT 0,
    rows INTEGER NOT NULL DEFAULT 0, columns INTEGER NOT NULL DEFAULT 0,
    searched INTEGER NOT NULL DEFAULT 0, winner TEXT NOT NULL DEFAULT '', bytes INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE uploads (
    id TEXT PRIMARY KEY, origin TEXT NOT NULL, owner TEXT NOT NULL, name TEXT NOT NULL, options TEXT NOT NULL,
    reading TEXT, problem TEXT NOT NULL, created REAL NOT NULL, bytes INTEGER NOT NULL
);
CREATE TABLE shares (
    token TEXT PRIMARY KEY, analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
    summary_only INTEGER NOT NULL, created REAL NOT NULL
);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
    request TEXT NOT NULL, cost REAL NOT NULL, state TEXT NOT NULL DEFAULT 'queued',
    message TEXT NOT NULL DEFAULT '', crashes INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX analyses_of_owner ON analyses (owner);
CREATE INDEX shares_of_analysis ON shares (analysis);
CREATE INDEX jobs_of_analysis ON jobs (analysis);
CREATE INDEX jobs_in_state ON jobs (state);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Index:
    """One connection writes and another reads, so that a page never waits for a flush to the disk."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / INDEX_FILE
        self._writing, self._reading = threading.Lock(), threading.Lock()
        with self._plain_errors():
            create_private(self._path)
            self._writer = self._connect()
            try:
                self._prepare()
            except BaseException:
                self._writer.close()
                raise
            self._reader = self._connect()

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._reading, self._plain_errors():
            return self._reader.execute(sql, values).fetchall()

    def change(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Run one statement as a transaction of its own, and give what it returns."""
        with self._writing, self._plain_errors():
            return self._writer.execute(sql, values).fetchall()

    def erase_log(self) -> None:
        """Deleted rows linger in the write-ahead log until it is emptied."""
        self.change("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._writing, self._reading:
            self._reader.close()
            self._writer.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False, timeout=30)
        connection.row_factory = sqlite3.Row
        return connection

    def _prepare(self) -> None:
        version = self._writer.execute("PRAGMA user_version").fetchone()[0]
        check_format(version, "This data folder")
        if self._writer.execute("PRAGMA quick_check").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError
        for setting in (
            "journal_mode = WAL",
            "synchronous = FULL",
            "foreign_keys = ON",
            "secure_delete = ON",
        ):
            self._writer.execute(f"PRAGMA {setting}")
        if version == 0:
            self._writer.executescript(SCHEMA)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            with plain_disk_errors():
                yield
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # its subclasses are mistakes in a statement
                raise
            raise StoreError(
                f"The list of analyses, {INDEX_FILE} in the data folder, is damaged. Restore it from a "
                "backup, or move it away and start Mixscope again: the analyses are then listed afresh, "
                "and only their share links are lost."
            ) from error
