"""Listens on loopback, and serves the API and the page's files with the guard around both."""

import errno
import mimetypes
import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from lore_why.errors import LoreError
from lore_why.queries.recovery import UnusableStoreError, opened
from lore_why.text import json_text
from lore_why.viewer.api import ROUTES, ChangedError
from lore_why.viewer.guard import Guard, failure
from lore_why.viewer.parameters import BadParameterError, Parameters

_LOOPBACK = "127.0.0.1"
_STATIC = Path(__file__).with_name("static")
_SHEETS = "theme base states timeline frame text story code why charts decisions"
# The routes have always called any other failure "not-found", and clients may count on that.
_CODES = ("absent", "binary", "excluded", "unreadable", "untracked")
# Windows takes these from the registry, where they are often wrong.
_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}


def listen(port: int, *, tries: int = 1) -> socket.socket:
    """On the first free one of `tries` ports from `port`. Port 0 is any."""
    for candidate in range(port, port + tries):
        try:
            listener = socket.create_server((_LOOPBACK, candidate))
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
            cause = "is taken" if error.errno == errno.EADDRINUSE else "is not open to this user"
        else:
            # Without it, each answer on a kept connection waits 40 ms for an acknowledgement.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise LoreError(
        f"Port {port} {cause}; choose another with --port, or any with --port 0.", "environment"
    )


def address(listener: socket.socket) -> str:
    return f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"


def create_server(repo: Path) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    config = uvicorn.Config(
        _application(repo),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)


def _application(repo: Path) -> ASGIApp:
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)

    def answer(request: Request) -> Response:
        handler = ROUTES.get(request.path_params["route"].removeprefix("v1/"))
        if handler is None or not request.path_params["route"].startswith("v1/"):
            names = ", ".join(ROUTES)
            return failure(404, "no-route", f"No such route; /api/v1/ has {names}.")
        try:
            with opened(repo) as workspace:
                value = handler(workspace, Parameters(request.query_params))
        except BadParameterError as error:
            return failure(400, "bad-parameter", str(error))
        except ChangedError as error:
            return failure(409, "changed", str(error))
        except UnusableStoreError as error:
            return failure(503, "unreadable", str(error))
        except LoreError as error:
            code = error.code if error.code in _CODES else "not-found"
            return failure(404, code, str(error), error.code)
        return Response(json_text(value), media_type="application/json")

    page = Mount("/", StaticFiles(directory=_STATIC, html=True))
    routes = [Route("/api/{route:path}", answer), Route("/style.css", _style), page]
    return Guard(Starlette(routes=routes))


def _style(_: Request) -> Response:
    """The sheets in one answer, since the page shows nothing until it has them all."""
    sheets = ((_STATIC / "css" / f"{name}.css").read_bytes() for name in _SHEETS.split())
    return Response(b"\n".join(sheets), media_type="text/css")
