"""Who is asking. On loopback it is the single user; on a shared server, whoever the signed cookie says."""

import hashlib
import secrets

from flask import session
from itsdangerous import BadData, URLSafeSerializer

from ...engine.errors import InputError
from ...engine.store.store import LOCAL_OWNER, Store
from .settings import ServerSettings

NEEDS_ACCESS = (
    "This server needs its access link before you can upload or fit. Ask the person who runs it for the "
    "link, and open it in this browser."
)


class AccessError(InputError):
    """The visitor may not do this."""


class Visitors:
    def __init__(self, store: Store, settings: ServerSettings) -> None:
        self._store, self._shared = store, settings.is_shared
        self.signing_key = store.home.secret("signing")
        self.access_key = store.home.secret("access", renew=settings.new_access_link)
        # A cookie can be read by its holder, so it has a digest of the key. A new key voids the digests.
        self._pass = hashlib.sha256(self.access_key.encode()).hexdigest()[:32]
        self._owner_links = URLSafeSerializer(self.signing_key, salt="owner-link")

    def owner(self) -> str:
        """Empty for a visitor who has never owned anything."""
        return str(session.get("owner", "")) if self._shared else LOCAL_OWNER

    def ensure_owner(self) -> str:
        if not self.owner():
            session.permanent, session["owner"] = True, secrets.token_hex(16)
        return self.owner()

    def admitted(self) -> bool:
        return not self._shared or session.get("pass") == self._pass

    def require_admitted(self) -> str:
        """The owner, if the visitor may upload and fit."""
        if not self.admitted():
            raise AccessError(NEEDS_ACCESS)
        return self.ensure_owner()

    def admit(self, key: str) -> None:
        if not secrets.compare_digest(key.encode(), self.access_key.encode()):
            raise AccessError("This access link is wrong or has been replaced. Ask for the current one.")
        self.ensure_owner()
        session["pass"] = self._pass

    def owner_token(self) -> str:
        """Stands for the present visitor, in another browser."""
        return self._owner_links.dumps([self.ensure_owner(), session.get("pass", "")])

    def local_owner_token(self) -> str:
        """Stands for the single user, whose analyses were made before the server was shared."""
        return self._owner_links.dumps([LOCAL_OWNER, self._pass])

    def read_owner_token(self, token: str) -> tuple[str, str]:
        try:
            owner, admission = self._owner_links.loads(token)
        except BadData:
            raise AccessError(
                "This link is not one of this server's. Check that it was copied whole."
            ) from None
        return owner, admission

    def become(self, token: str) -> None:
        """Take on a link's owner. What this browser owned goes with it, so that nothing is lost."""
        owner, admission = self.read_owner_token(token)
        if self.owner() == LOCAL_OWNER != owner:
            raise AccessError(
                "This browser belongs to the server's own user. Open the link in a private window."
            )
        if self.owner() not in ("", owner):
            self._store.transfer(self.owner(), owner)
        session.permanent, session["owner"] = True, owner
        if admission == self._pass:
            session["pass"] = admission
