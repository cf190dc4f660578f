"""Listens on loopback and runs the application."""

import errno
import socket
from pathlib import Path

import uvicorn

from lore_why.errors import LoreError
from lore_why.viewer.app import create_app

_LOOPBACK = "127.0.0.1"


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
        create_app(repo),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
