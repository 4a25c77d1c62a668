"""How a server is asked to run, and its limits."""

import ipaddress
import re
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
    cache_mb: int = 600  # open analyses kept in memory; the one in use is always kept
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
        """Whether other people can reach the server, directly or through a proxy, so that links are needed."""
        behind_proxy = self.public_url or self.path_prefix != "/" or self.allowed_hosts
        return bool(behind_proxy) or not is_loopback(self.host)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
