"""Keeps other sites away from the viewer, and the viewer's page away from other sites."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port will do, since a tunnel may change it. A rebound domain name is what must not pass.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "font", "img", "connect")),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # so that no string can be parsed as HTML
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-store" if _is_api(scope) else "no-cache"
            await send(message)

        refusal = _refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_guarded)


def failure(status: int, code: str, message: str, cause: str | None = None) -> JSONResponse:
    error = message.encode(errors="replace").decode()
    return JSONResponse({"error": error, "code": code, "cause": cause or code}, status)


def _refusal(scope: Scope) -> JSONResponse | None:
    headers = Headers(scope=scope)
    if not _LOOPBACK.fullmatch(headers.get("host", "")):
        return failure(403, "foreign-host", "The viewer answers only as localhost or 127.0.0.1.")
    if _is_api(scope) and headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return failure(403, "foreign-site", "The API does not answer pages from other sites.")
    if scope["method"] not in ("GET", "HEAD"):
        response = failure(405, "read-only", "The viewer is read-only; use GET.")
        response.headers["Allow"] = "GET, HEAD"
        return response
    return None


def _is_api(scope: Scope) -> bool:
    return str(scope["path"]).startswith("/api/")
