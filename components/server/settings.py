"""How a server is asked to run, and its limits."""

import ipaddress
import re
import socket
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from ...engine.errors import InputError


@dataclass(frozen=True)
class Limits:
    upload_mb: int = 500
    disk_gb: float = 20.0  # the whole data folder
    visitor_disk_gb: float = 5.0  # each visitor's part of it, on a shared server
    waiting_jobs: int = 200
    visitor_waiting_jobs: int = 10
    cache_mb: int = 400  # open analyses kept in memory, besides one that is larger than this
    live_fits: int = 4  # lessons' fits at one time
    live_fit_seconds: float = 20.0


@dataclass(frozen=True)
class ServerSettings:
    host: str = "127.0.0.1"
    port: int | None = None  # None: 8050, or any free port if that is taken. 0: any free port
    data_dir: Path | None = None  # None: the user's data folder
    open_browser: bool = False
    cluster: str | None = None  # a Dask scheduler's address
    path_prefix: str = "/"  # kept as "/" or "/name/"; by default the path of `public_url`
    public_url: str | None = None  # what people type to reach the server through a reverse proxy
    allowed_hosts: tuple[str, ...] = ()  # host names besides this machine's own
    new_access_link: bool = False  # replace the access link, which shuts out those who used the old one
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        public = urlsplit(self.public_url or "")
        if self.public_url and (public.scheme not in ("http", "https") or not public.hostname):
            raise InputError("The public URL must be a full address, such as https://example.org/mixscope.")
        prefix = self.path_prefix.strip("/") or public.path.strip("/")
        if not re.fullmatch(r"[\w./~-]*", prefix, re.ASCII):
            raise InputError("The path prefix may hold letters, digits and - _ . / only, such as /mixscope.")
        if self.port is not None and not 0 <= self.port <= 65535:
            raise InputError("The port must be a number from 0 to 65535.")
        object.__setattr__(self, "path_prefix", f"/{prefix}/" if prefix else "/")

    @property
    def is_shared(self) -> bool:
        """Whether other people can reach the server, directly or through a proxy."""
        behind_proxy = self.public_url or self.path_prefix != "/" or self.allowed_hosts
        return bool(behind_proxy) or not is_loopback(self.host)

    @property
    def on_all_addresses(self) -> bool:
        return self.host in ("0.0.0.0", "::", "")

    def local_url(self, port: int) -> str:
        """The first page, for a browser on this machine."""
        return self._url("localhost" if self.on_all_addresses else self.host, port)

    def home_url(self, port: int) -> str:
        """The first page, for other people."""
        if self.public_url:
            public = urlsplit(self.public_url)
            return f"{public.scheme}://{public.netloc}{self.path_prefix}"
        if self.on_all_addresses:
            return self._url(next(iter(self.allowed_hosts), socket.gethostname()), port)
        return self.local_url(port)

    def _url(self, host: str, port: int) -> str:
        return f"http://{f'[{host}]' if ':' in host else host}:{port}{self.path_prefix}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
