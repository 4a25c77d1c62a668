"""What the present visitor may do with the analysis that an address names."""

from dataclasses import dataclass

from ...engine.store.errors import Missing
from ...engine.store.store import Record, Store
from .visitors import AccessError, Visitors

SUMMARY_ONLY = "This link shares a summary only, without the rows. Ask its owner for a full link."
READ_ONLY = "This analysis was shared with you to look at. Choose “Make my own copy” to change it."


@dataclass(frozen=True)
class Access:
    ref: str  # the analysis' id or a share token, as in the address
    name: str
    can_edit: bool
    summary_only: bool


class Rights:
    def __init__(self, store: Store, visitors: Visitors) -> None:
        self._store, self._visitors = store, visitors

    def resolve(self, ref: str) -> tuple[Record, Access]:
        """Someone else's analysis gets the same answer as one that does not exist."""
        if not isinstance(ref, str) or not ref.isascii():  # it comes from a browser
            raise Missing
        if share := self._store.shares.find(ref):
            record = self._store.record(share.analysis)
            return record, Access(ref, record.name, can_edit=False, summary_only=share.summary_only)
        record = self._store.record(ref)
        if record.owner != self._visitors.owner():
            raise Missing
        return record, Access(ref, record.name, can_edit=True, summary_only=False)

    def with_rows(self, ref: str) -> Record:
        record, access = self.resolve(ref)
        if access.summary_only:
            raise AccessError(SUMMARY_ONLY)
        return record

    def owned(self, ref: str) -> Record:
        record, access = self.resolve(ref)
        if not access.can_edit:
            raise AccessError(SUMMARY_ONLY if access.summary_only else READ_ONLY)
        return record
