"""What every request passes first: a known host, no unannounced proxy, and no write from another site."""

import ipaddress
import socket
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, redirect, request
from werkzeug.sansio.utils import host_is_trusted
from werkzeug.wrappers import Response

from .settings import ServerSettings, is_loopback
from .visitors import AccessError, Visitors

ACCESS_PARAMETER = "access"
PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")
HEADERS = {
    # Whatever gets into the page, it cannot load from or send to anywhere else. Plotly's WebGL needs eval.
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
        "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # a share link's token is in the address
    "X-Content-Type-Options": "nosniff",
}


class Guards:
    def __init__(self, settings: ServerSettings, visitors: Visitors) -> None:
        self._settings, self._visitors = settings, visitors
        self._public = urlsplit(settings.public_url or "")
        self._names = ["localhost", *settings.allowed_hosts, *filter(None, [self._public.hostname])]
        if not is_loopback(settings.host):
            machine = socket.gethostname()
            self._names += [settings.host, machine, f"{machine}.local", socket.getfqdn()]
        self._names = [name.lower() for name in self._names]

    def install(self, app: Flask) -> None:
        for check in (self._check_host, self._check_proxy, self._check_origin, self._take_access_link):
            app.before_request(check)
        app.after_request(_add_headers)

    def _check_host(self) -> None:
        """A page elsewhere can point a name of its own at this machine, but cannot pose as a bare address."""
        if not (host_is_trusted(request.host.lower(), self._names) or self._is_own_address(request.host)):
            raise AccessError(
                "This server does not answer to that host name. If the name is right, "
                "start the server with --allow-host NAME."
            )

    def _is_own_address(self, host: str) -> bool:
        try:
            address = ipaddress.ip_address(urlsplit(f"//{host}").hostname or "")
        except ValueError:
            return False
        return address.is_loopback or self._settings.is_shared

    def _check_proxy(self) -> None:
        """Without this, a proxy would hand the single user's rights to everyone who can reach it."""
        # No browser speaks HTTP/1.0, but nginx does when it is told nothing but where to pass requests.
        relayed = request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
        if not self._settings.is_shared and (
            relayed or any(name in request.headers for name in PROXY_HEADERS)
        ):
            raise AccessError(
                "This request came through a proxy, and the server is running for one user with no login. "
                "Start it with --public-url and the address that people use."
            )

    def _check_origin(self) -> None:
        if request.method in ("GET", "HEAD"):
            return
        origin = request.origin
        if origin is None:  # not a browser, or an old one; browsers name the origin of every write
            allowed = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
        else:
            host = origin.partition("://")[2].lower()
            allowed = bool(host) and host in (request.host.lower(), self._public.netloc.lower())
        if not allowed:
            raise AccessError(
                "This request came from another site, so it was refused. If the server is behind a proxy, "
                "start it with --public-url and the address that people use."
            )

    def _take_access_link(self) -> Response | None:
        """Any address can carry the key. It is swapped for a cookie, to keep it out of copied addresses."""
        if ACCESS_PARAMETER not in request.args or request.method != "GET":
            return None
        if self._settings.is_shared:
            self._visitors.admit(request.args[ACCESS_PARAMETER])
        rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != ACCESS_PARAMETER])
        path = self._settings.path_prefix + quote(request.path.lstrip("/"))
        return redirect(f"{path}?{rest}" if rest else path)


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    if not request.path.startswith(("/assets/", "/_dash-component-suites/")):
        response.headers["Cache-Control"] = "no-store"
    return response
