"""Share links and owner links, as the Share dialog needs them."""

import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import request

from ...engine.store.shares import ShareRecord, Shares
from .guards import ACCESS_PARAMETER
from .rights import Rights
from .settings import ServerSettings, is_loopback
from .visitors import Visitors


@dataclass(frozen=True)
class Share:
    token: str
    url: str
    summary_only: bool
    created: float


class Sharing:
    def __init__(self, shares: Shares, settings: ServerSettings, visitors: Visitors, rights: Rights) -> None:
        self._shares, self._settings, self._visitors, self._rights = shares, settings, visitors, rights

    def create(self, ref: str, summary_only: bool = False, query: str = "") -> Share:
        """A new link. `query` holds the candidate and view that it opens on."""
        return self._link(self._shares.create(self._rights.owned(ref).id, bool(summary_only)), query)

    def links(self, ref: str, query: str = "") -> list[Share]:
        return [self._link(share, query) for share in self._shares.of(self._rights.owned(ref).id)]

    def revoke(self, ref: str, token: str) -> None:
        self._shares.revoke(self._rights.owned(ref).id, token)

    def network_command(self) -> str | None:
        """If other people cannot reach this server: the command that serves the same analyses to them."""
        if self._settings.is_shared:
            return None
        folder = ["--data-dir", str(self._settings.data_dir.resolve())] if self._settings.data_dir else []
        words = [_program(), "serve", "--host", "0.0.0.0", *folder]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)

    def owner_url(self) -> str | None:
        """On a shared server, the private link that brings this visitor's analyses to another browser."""
        return f"{self._home()}owner/{self._visitors.owner_token()}" if self._settings.is_shared else None

    def _link(self, share: ShareRecord, query: str) -> Share:
        view = urlencode([pair for pair in parse_qsl(query.lstrip("?")) if pair[0] != ACCESS_PARAMETER])
        url = f"{self._home()}analysis/{share.token}" + (f"?{view}" if view else "")
        return Share(share.token, url, share.summary_only, share.created)

    def _home(self) -> str:
        # The guards have checked the origin. Unlike the host header, it knows of a proxy's https.
        seen = urlsplit(request.origin or request.host_url)
        if self._settings.public_url or (
            is_loopback(seen.hostname or "") and self._settings.on_all_addresses
        ):
            return self._settings.home_url(seen.port or 80)
        return f"{seen.scheme}://{seen.netloc}{self._settings.path_prefix}"


def _program() -> str:
    """The start script's environment is not on the user's PATH, so there the command needs its full path."""
    own = shutil.which("mixscope", path=Path(sys.executable).parent)
    return own if own and own != shutil.which("mixscope") else "mixscope"
