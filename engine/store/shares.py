"""Share links: an unguessable token that stands for an analysis."""

import secrets
import time
from dataclasses import dataclass

from ..errors import InputError
from .index import Index

MAX_SHARES = 100


@dataclass(frozen=True)
class ShareRecord:
    token: str
    analysis: str
    summary_only: bool
    created: float


class Shares:
    def __init__(self, index: Index) -> None:
        self._index = index

    def create(self, analysis_id: str, summary_only: bool) -> ShareRecord:
        if len(self.of(analysis_id)) >= MAX_SHARES:
            raise InputError(f"This analysis has reached the limit of {MAX_SHARES} links. Revoke one first.")
        share = ShareRecord(secrets.token_hex(20), analysis_id, summary_only, time.time())
        self._index.change("INSERT INTO shares VALUES (?, ?, ?, ?)", *vars(share).values())
        return share

    def find(self, token: str) -> ShareRecord | None:
        return next(iter(self._select("token", token)), None)

    def of(self, analysis_id: str) -> list[ShareRecord]:
        return self._select("analysis", analysis_id)

    def revoke(self, analysis_id: str, token: str) -> None:
        self._index.change("DELETE FROM shares WHERE analysis = ? AND token = ?", analysis_id, token)

    def _select(self, column: str, value: str) -> list[ShareRecord]:
        rows = self._index.rows(f"SELECT * FROM shares WHERE {column} = ? ORDER BY created", value)
        return [
            ShareRecord(row["token"], row["analysis"], bool(row["summary_only"]), row["created"])
            for row in rows
        ]
