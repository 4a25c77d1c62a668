"""Tables that wait for a fit, with the file they came from, so that it can be read again another way."""

import shutil
import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..tables import ReadOptions, Table, read_table
from .codec import from_json, to_json
from .disk import folder_bytes, publish, share_files
from .errors import Missing
from .folder import damage_reported, read_table_folder, write_table
from .home import Home, clean_name, new_id
from .lookup import ID

KEPT_SECONDS = 24 * 3600
SOURCE = "source"


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    options: ReadOptions  # as the user gave them; `table.options` has those worked out
    table: Table | None
    problem: str  # why there is no table
    rereadable: bool


class Uploads:
    def __init__(self, home: Home) -> None:
        self._home = home

    def add_file(self, owner: str, name: str, stream: IO[bytes], size: int) -> str:
        self._make_room(owner, size)
        upload_id, name = new_id(), clean_name(name)
        with self._home.draft() as draft:
            (draft / SOURCE).mkdir()
            with (draft / SOURCE / "file").open("wb") as file:
                shutil.copyfileobj(stream, file, 1 << 20)
            try:
                table, problem = self._read(draft, name, ReadOptions()), ""
            except InputError as error:
                table, problem = None, str(error)
            self._insert(upload_id, upload_id, owner, name, draft, table, problem)
        return upload_id

    def add_table(self, owner: str, table: Table, origin: str | None = None) -> str:
        """`origin` is the upload that the table first came from; its file is kept too, if still here."""
        self._make_room(owner)
        upload_id = new_id()
        with self._home.draft() as draft:
            if origin and self._find(origin, owner) and (self._home.uploads / origin / SOURCE).exists():
                share_files(self._home.uploads / origin / SOURCE, draft / SOURCE)
            self._insert(upload_id, origin or upload_id, owner, clean_name(table.name), draft, table, "")
        if origin:
            self._remove("origin = ? AND owner = ? AND id NOT IN (origin, ?)", origin, owner, upload_id)
        return upload_id

    def get(self, upload_id: str, owner: str) -> Upload:
        row = self._row(upload_id, owner)
        return Upload(
            id=upload_id,
            name=row["name"],
            options=from_json(ReadOptions, row["options"]),
            table=self._load(upload_id, row["reading"]) if row["reading"] else None,
            problem=row["problem"],
            rereadable=(self._home.uploads / upload_id / SOURCE).exists(),
        )

    def saved_table(self, upload_id: str, owner: str) -> tuple[Table, Path, str]:
        """The table, the folder that holds it, and its origin."""
        row = self._row(upload_id, owner)
        if not row["reading"]:
            raise InputError(row["problem"])
        folder = self._home.uploads / upload_id / row["reading"]
        return self._load(upload_id, row["reading"]), folder, row["origin"]

    def reread(self, upload_id: str, owner: str, options: ReadOptions) -> Upload:
        """Read the file again. If that fails, the error is raised and the last reading stays."""
        folder = self._home.uploads / upload_id
        with self._home.cache.lock(upload_id):
            row, reading = self._row(upload_id, owner), new_id()
            if not (folder / SOURCE).exists():
                raise InputError("This table has no file here to read again. Upload the file.")
            table = self._read(folder, row["name"], options)
            with self._home.draft() as draft:
                write_table(table, draft)
                size = folder_bytes(draft)
                self._home.check_room(owner, size)
                publish(draft, folder / reading)
            self._home.index.change(
                "UPDATE uploads SET options = ?, reading = ?, problem = '', bytes = ? WHERE id = ?",
                *(to_json(options), reading, size + folder_bytes(folder / SOURCE), upload_id),
            )
            self._home.cache.put(reading, table, size)
            if row["reading"]:
                self._home.cache.drop(row["reading"])
                self._home.discard(folder / row["reading"])
        return self.get(upload_id, owner)

    def remove_from(self, origin: str, owner: str) -> None:
        self._remove("origin = ? AND owner = ?", origin, owner)

    def recover(self) -> None:
        """At start: clear what has expired, and what a kill left unlisted."""
        self._expire()
        listed = {row["id"] for row in self._home.index.rows("SELECT id FROM uploads")}
        for folder in self._home.uploads.iterdir():
            if ID.fullmatch(folder.name) and folder.name not in listed:
                self._home.discard(folder)

    def _make_room(self, owner: str, size: int = 0) -> None:
        self._expire()
        self._home.check_room(owner, size)

    def _expire(self) -> None:
        self._remove("created < ?", time.time() - KEPT_SECONDS)

    def _remove(self, where: str, *values: object) -> None:
        if self._home.index.rows(f"SELECT 1 FROM uploads WHERE {where}", *values):
            for row in self._home.index.change(f"DELETE FROM uploads WHERE {where} RETURNING *", *values):
                self._home.cache.drop(row["reading"])
                self._home.discard(self._home.uploads / row["id"])

    def _read(self, folder: Path, name: str, options: ReadOptions) -> Table:
        source = folder / SOURCE / "file"
        with self._home.turn_to_read(source):
            return read_table(source, options, name)

    def _insert(
        self,
        upload_id: str,
        origin: str,
        owner: str,
        name: str,
        draft: Path,
        table: Table | None,
        problem: str,
    ) -> None:
        reading = new_id() if table else None
        if table and reading:
            write_table(table, draft / reading)
        size = folder_bytes(draft)
        self._home.check_room(owner, size)
        publish(draft, self._home.uploads / upload_id)
        self._home.index.change(
            "INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(upload_id, origin, owner, name, to_json(ReadOptions()), reading, problem),
            *(time.time(), size),
        )
        if reading:
            self._home.cache.put(reading, table, size)

    def _load(self, upload_id: str, reading: str) -> Table:
        def load() -> tuple[Table, int]:
            folder = self._home.uploads / upload_id / reading
            with damage_reported("The uploaded table", "Upload the file again."):
                return read_table_folder(folder), folder_bytes(folder)

        return self._home.cache.get(reading, load)

    def _find(self, upload_id: str, owner: str) -> list[sqlite3.Row]:
        return self._home.index.rows("SELECT * FROM uploads WHERE id = ? AND owner = ?", upload_id, owner)

    def _row(self, upload_id: str, owner: str) -> sqlite3.Row:
        if rows := self._find(upload_id, owner):
            return rows[0]
        raise Missing("There is no such upload here for you. Uploads are kept for a day; add the file again.")
