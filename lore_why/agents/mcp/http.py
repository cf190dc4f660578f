"""Streamable HTTP at /mcp, behind checks of Host, Origin and token."""

import hmac
import ipaddress
import socket
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from lore_why.agents.mcp.server import build_server
from lore_why.errors import LoreError

_SHORTEST_TOKEN = 16
_GRACE_SECONDS = 3
_NEW_TOKEN = "set LORE_MCP_TOKEN to a random one, as `openssl rand -hex 24` prints"


class Gate:
    """The SDK's own check takes a fixed list, and a server on 0.0.0.0 has no such list."""

    def __init__(self, app: ASGIApp, token: str, names: Collection[str], exposed: bool) -> None:
        self._app, self._token, self._exposed = app, token.encode(), exposed
        self._names = {"localhost", *(_host_of(f"//{name}") for name in names)} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> PlainTextResponse | None:
        hosts = [_host_of(f"//{value}") for value in headers.getlist("host")]
        # Only a name can be rebound to this server by someone else's page.
        if len(hosts) != 1 or not (self._ours(hosts[0]) or (self._exposed and _address(hosts[0]))):
            return PlainTextResponse("Unknown Host; start lore with --allow-host NAME.\n", 421)
        if not all(self._ours(_host_of(origin)) for origin in headers.getlist("origin")):
            return PlainTextResponse("Pages from other origins may not call this server.\n", 403)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        right = hmac.compare_digest(given.strip().encode("latin-1"), self._token)
        if self._token and not (right and scheme.lower() == "bearer"):
            advice = "Send the server's token as `Authorization: Bearer TOKEN`.\n"
            return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        return None

    def _ours(self, host: str) -> bool:
        return host in self._names or _is_loopback(host)


def _host_of(url: str) -> str:
    try:
        return "" if "@" in url else urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def serve_http(
    repo: str,
    host: str,
    port: int,
    *,
    token: str,
    names: Collection[str],
    announce: Callable[[str], None],
) -> None:
    """Serve until interrupted. `announce` gets the URL once the port is open."""
    host = host.strip("[]")
    exposed = not _is_loopback(host)
    if exposed and not token:
        raise LoreError(
            f"Other machines can reach {host}, so it needs a token; {_NEW_TOKEN}.", "refused"
        )
    if token and (len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable())):
        raise LoreError(
            f"A token needs {_SHORTEST_TOKEN} or more ASCII characters; {_NEW_TOKEN}.", "invalid"
        )
    # Without sessions, clients carry on across a restart.
    app = build_server(repo).streamable_http_app(
        stateless_http=True,
        json_response=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    config = uvicorn.Config(
        Gate(app, token, names if _address(host) else [*names, host], exposed),
        log_level="warning",
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with _listen(host, port) as listener:
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/mcp")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise LoreError(
            f"Cannot listen on {host} port {port} ({cause}); choose another --port or --host.",
            "environment",
        ) from error
