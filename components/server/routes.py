"""The Flask app: guards, the plain HTTP routes, and the dashboard on top."""

import hashlib
import threading
from contextlib import nullcontext
from datetime import timedelta
from functools import partial
from typing import Any

from flask import Flask, abort, jsonify, make_response, redirect, render_template_string, request
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from ...engine.errors import InputError
from ...engine.store.errors import Missing, StoreError
from .downloads import download
from .guards import Guards
from .settings import ServerSettings
from .visitors import AccessError
from .workspace import Workspace

MOST_CALLBACK_BYTES = 50_000_000
LARGE_DOWNLOADS = 2  # each takes a request thread, and memory, for up to minutes
NOTICE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }} · Mixscope</title>
<style>
:root { color-scheme: light dark; font: 1rem/1.55 system-ui, sans-serif }
main { max-width: 34rem; margin: 15vh auto; padding: 0 1.5rem }
button { font: inherit; padding: .5rem 1.2rem; margin-right: 1rem; border: 0; border-radius: .5rem;
         background: #3b5bdb; color: #fff; cursor: pointer }
</style></head>
<body><main><h1>{{ title }}</h1><p>{{ text }}</p>
<form method="post">{% if button %}<button>{{ button }}</button>{% endif %}
<a href="{{ home }}">Go to Mixscope</a></form>
</main></body></html>"""


def create_server(settings: ServerSettings) -> Flask:
    """The whole app. `workspace_of(app)` starts its jobs, and its `close()` frees the folder."""
    from ..dashboard import create_dashboard

    workspace = Workspace(settings, paused=True)
    try:
        app = _create_flask(workspace)
        create_dashboard(app, workspace, settings.path_prefix)
        _put_pages_first(app, workspace)
    except BaseException:
        workspace.close()
        raise
    return app


def workspace_of(app: Flask) -> Workspace:
    workspace: Workspace = app.extensions["mixscope"]
    return workspace


def _create_flask(workspace: Workspace) -> Flask:
    settings, key = workspace.settings, workspace.visitors.signing_key
    app = Flask(__name__, static_folder=None)
    app.extensions["mixscope"] = workspace
    app.config.update(
        SECRET_KEY=key,
        # Browsers share cookies between ports, so two servers on one machine need two names.
        SESSION_COOKIE_NAME=f"mixscope-{hashlib.sha256(key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_PATH=settings.path_prefix,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=(settings.public_url or "").startswith("https:"),
        # A slow answer must not put back a cookie that a later request has changed.
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),
        MAX_CONTENT_LENGTH=MOST_CALLBACK_BYTES,
    )
    Guards(settings, workspace.visitors).install(app)
    for rule, view, methods in (
        ("/health", _health, ["GET"]),
        ("/api/upload", _upload, ["POST"]),
        ("/api/bundle", _bundle, ["POST"]),
        ("/download/<ref>/<file>", partial(download, threading.Semaphore(LARGE_DOWNLOADS)), ["GET"]),
        ("/owner/<token>", _owner_link, ["GET", "POST"]),
    ):
        app.add_url_rule(rule, rule, partial(view, workspace), methods=methods)
    app.register_error_handler(InputError, partial(_refuse, workspace))
    app.register_error_handler(HTTPException, partial(_refuse, workspace))
    return app


def _put_pages_first(app: Flask, workspace: Workspace) -> None:
    """Fits give way to a callback that someone waits for, but not to one that a timer fired."""
    endpoint = "/_dash-update-component"
    dispatch = app.view_functions[endpoint]

    def in_foreground() -> Any:
        timed = b'.n_intervals"]' in request.get_data()
        with nullcontext() if timed else workspace.foreground.drawing():
            return dispatch()

    app.view_functions[endpoint] = in_foreground


def _health(workspace: Workspace) -> Any:
    try:
        workspace.check_health()
    except StoreError as error:
        return {"status": "failing", "error": str(error)}, 503
    return {"status": "ok", "kernels_ready": workspace.kernels_ready()}


def _upload(workspace: Workspace) -> Any:
    size = _body_size()
    return {"id": workspace.uploads.receive(request.args.get("name", "table"), request.stream, size)}


def _bundle(workspace: Workspace) -> Any:
    size = _body_size()
    return {"id": workspace.open_bundle(request.stream, size)}


def _body_size() -> int:
    """The file is the request's whole body. The workspace checks its size, and names the limit."""
    if request.mimetype == "multipart/form-data":
        abort(415, "Send the file itself as the request's body, not a form.")
    size = request.content_length or 0
    request.max_content_length = size + 1
    return size


def _owner_link(workspace: Workspace, token: str) -> Any:
    """Asks first, or a link planted by someone else would hand them this browser's work."""
    if workspace.settings.is_shared:
        owner = workspace.visitors.read_owner_token(token)[0]
        if request.method == "GET" and owner != workspace.visitors.owner():
            text = (
                "This browser will show the analyses of this link's owner, and whoever has the link will see "
                "all that you have made and will make here. Go on only if the link is your own."
            )
            return _notice(workspace, "Open your analyses here?", text, "Open my analyses")
        workspace.visitors.become(token)
    return redirect(workspace.settings.path_prefix, 303)


def _refuse(workspace: Workspace, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        code, text = error.code or 500, error.description or ""
    else:
        code = 403 if isinstance(error, AccessError) else 404 if isinstance(error, Missing) else 400
        text = str(error)
    if request.accept_mimetypes.best == "text/html":
        return make_response(_notice(workspace, "That did not work", text), code)
    return make_response(jsonify(error=text), code)


def _notice(workspace: Workspace, title: str, text: str, button: str = "") -> str:
    home = workspace.settings.path_prefix
    return render_template_string(NOTICE, title=title, text=text, button=button, home=home)
