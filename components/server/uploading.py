"""The present visitor's tables that wait for a fit."""

from io import BytesIO
from typing import IO

from ...engine.errors import InputError
from ...engine.store.store import Store
from ...engine.store.uploads import Upload
from ...engine.tables import ReadOptions, Table
from ...engine.tables.reading import PASTED_NAME
from .rights import Rights
from .visitors import Visitors


class Uploading:
    def __init__(self, store: Store, limit_mb: int, visitors: Visitors, rights: Rights) -> None:
        self._store, self._limit_mb, self._visitors, self._rights = store, limit_mb, visitors, rights

    def receive(self, name: str, stream: IO[bytes], size: int) -> str:
        """Keep and read a file. One that cannot be read is kept too, so that other options can be tried."""
        owner = self._visitors.require_admitted()
        self.check_size(size)
        file_name = name.replace("\\", "/").rpartition("/")[2]
        return self._store.uploads.add_file(owner, file_name, stream, size)

    def check_size(self, size: int) -> None:
        if size > self._limit_mb * 1e6:
            raise InputError(
                f"The file is larger than this server's limit of {self._limit_mb:,} MB. "
                "Keep only the rows and columns you need."
            )

    def paste(self, text: str) -> str:
        pasted = text.encode(errors="replace")
        return self.receive(PASTED_NAME, BytesIO(pasted), len(pasted))

    def add(self, table: Table) -> str:
        return self._store.uploads.add_table(self._visitors.require_admitted(), table)

    def of_analysis(self, ref: str) -> str:
        """An analysis' table, to be fitted again with other settings."""
        record, owner = self._rights.owned(ref), self._visitors.require_admitted()
        return self._store.uploads.add_table(owner, self._store.load(record.id).table, record.origin)

    def get(self, upload_id: str) -> Upload:
        return self._store.uploads.get(str(upload_id), self._visitors.owner())

    def table(self, upload_id: str) -> Table:
        return self._store.uploads.saved_table(str(upload_id), self._visitors.owner())[0]

    def reread(self, upload_id: str, options: ReadOptions) -> Upload:
        """Read the file with other options. If they don't work, this raises and the last reading stays."""
        return self._store.uploads.reread(str(upload_id), self._visitors.require_admitted(), options)
