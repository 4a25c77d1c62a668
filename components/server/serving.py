"""Running the app under waitress: in the foreground for the command, or on a thread for programs."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import waitress
from flask import Flask
from threadpoolctl import threadpool_limits

from ...engine.errors import InputError
from ...engine.jobs.cluster import DaskRunner
from .bodies import guarded_channel
from .guards import ACCESS_PARAMETER
from .routes import create_server, workspace_of
from .settings import ServerSettings

DEFAULT_PORT = 8050
REQUEST_THREADS = 16
CONNECTIONS = 500  # a browser holds six
# A page gives up the interpreter lock at each NumPy call, and waits this long for it if a fit has taken it.
SWITCH_SECONDS = 0.001


@dataclass(frozen=True)
class RunningServer:
    app: Flask
    url: str  # where it listens, as seen from this machine
    access_url: str  # lets a visitor upload and fit
    owner_url: str  # the same, and shows the analyses made on loopback


def serve(settings: ServerSettings) -> None:
    """Serve until Ctrl-C or SIGTERM. Running jobs are put back in the queue for the next start."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.setswitchinterval(SWITCH_SECONDS)
    # Fits already take every core, and idle BLAS threads spin. The limit reaches loaded libraries only.
    import scipy.linalg  # noqa: F401

    with threadpool_limits(1), running_server(settings) as server, suppress(KeyboardInterrupt):
        gc.freeze()  # or each full collection would walk the loaded modules while a page waits
        print(_greeting(settings, server), flush=True)
        if settings.open_browser:
            # A text-mode browser would not return.
            threading.Thread(target=webbrowser.open, args=[server.owner_url], daemon=True).start()
        while True:
            threading.Event().wait(1)  # an endless wait cannot be interrupted on Windows
    # All is saved. An ordinary exit would free LLVM's memory under the thread that compiles, and abort.
    if workspace_of(server.app).compiling():
        os._exit(0)


@contextmanager
def running_server(settings: ServerSettings) -> Iterator[RunningServer]:
    if settings.cluster:
        DaskRunner(settings.cluster).close()  # so that a wrong address is found out now
    with ExitStack() as opened:
        app = create_server(settings)
        workspace = workspace_of(app)
        opened.callback(workspace.close)
        listener = opened.enter_context(_listen(settings))
        opened.enter_context(_answering(app, listener, settings))
        workspace.start_jobs()  # last, so that a start which fails leaves no thread compiling
        port = listener.getsockname()[1]
        url = access = owner = settings.local_url(port)
        if settings.is_shared:
            access = f"{settings.home_url(port)}?{ACCESS_PARAMETER}={workspace.visitors.access_key}"
            home = settings.home_url(port) if settings.public_url else url
            owner = f"{home}owner/{workspace.visitors.local_owner_token()}"
        yield RunningServer(app, url, access, owner)


def _listen(settings: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    # Links to a shared server must keep working, so it does not move to another port by itself.
    if settings.port is None and not settings.is_shared:
        with suppress(OSError):
            return socket.create_server((settings.host, DEFAULT_PORT), family=family)
        port = 0
    else:
        port = DEFAULT_PORT if settings.port is None else settings.port
    try:
        return socket.create_server((settings.host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "There is no such host"
        raise InputError(
            f"Mixscope cannot listen on {settings.host}, port {port}. {cause}. "
            "Choose another --port or --host."
        ) from None


@contextmanager
def _answering(app: Flask, listener: socket.socket, settings: ServerSettings) -> Iterator[None]:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
    channels: dict[int, Any] = {}
    server = waitress.create_server(
        app,
        map=channels,
        sockets=[listener],
        threads=REQUEST_THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        recv_bytes=1 << 20,
        url_prefix=settings.path_prefix.rstrip("/"),
        # Somewhat over the limit, a file still gets our own message; far over it, the connection is cut.
        max_request_body_size=(settings.limits.upload_mb + 100) * 10**6,
        clear_untrusted_proxy_headers=False,  # never trusted, but the guards must see them
        ident="",
    )
    server.channel_class = guarded_channel(app, workspace_of(app).visitors)
    thread = threading.Thread(target=server.run, name="mixscope-http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: waitress.wasyncore.close_all(channels))
        thread.join(5)


def _greeting(settings: ServerSettings, server: RunningServer) -> str:
    workspace = workspace_of(server.app)
    lines = [f"Mixscope is running at {server.url}", f"Analyses are saved in {workspace.data_dir}"]
    if settings.is_shared:
        lines += [
            f"Access link, for anyone who may upload and fit:\n  {server.access_url}",
            f"The same for a class, opening on the lessons:\n  {server.access_url.replace('?', 'learn?')}",
            f"Your own link, which also shows what you made before sharing (keep it private):\n"
            f"  {server.owner_url}",
        ]
    return "\n".join([*lines, "Press Ctrl-C to stop."])
