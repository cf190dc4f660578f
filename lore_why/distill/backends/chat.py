"""Any server that speaks OpenAI's chat completions."""

import json
import re
import secrets
import socket
from contextlib import suppress
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError, URLError
from urllib.parse import SplitResult, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from lore_why.distill.backends.protocol import MORE_ROOM, CallFailedError
from lore_why.distill.backends.window import PromptTokens
from lore_why.errors import LoreError
from lore_why.text import shorten

_LARGEST_REPLY = 4_000_000
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_PASSING = (408, 409, 425, 429)
_ABOUT_THIS_TEXT = (400, 413, 422)


class _Completion(NamedTuple):
    text: str
    unfinished: bool
    tokens: PromptTokens


class _NoRedirects(HTTPRedirectHandler):
    """The conversation and the key go only where the user said."""

    def redirect_request(self, *_: Any) -> None:
        return None


class ChatServer:
    def __init__(self, url: str, model: str, key: str, timeout: float) -> None:
        parts = _checked(url)
        if not model:
            raise LoreError("The server needs the name of a model; pass --model NAME.", "settings")
        if not (key.isascii() and key.isprintable()):
            raise LoreError(
                "The API key has a character that cannot be sent; set it again.", "settings"
            )
        path = (parts.path.rstrip("/") or "/v1").removesuffix("/chat/completions")
        self._url = parts._replace(path=f"{path}/chat/completions").geturl()
        self._shown = f"{parts.scheme}://{parts.netloc}{path}"  # a query may hold a key
        self._model, self._key, self._timeout = model, key, timeout
        local = _LOOPBACK.fullmatch(parts.hostname or "")
        self._opener = build_opener(_NoRedirects, ProxyHandler({} if local else None))

    @property
    def description(self) -> str:
        return f"{self._model} at {self._shown}"

    def complete(self, instructions: str, text: str) -> str:
        completion, prompt = self._post(instructions, text), instructions + text
        if completion.tokens.looks_cut(prompt):
            # A new beginning makes the prompt longer, and keeps it out of any cache.
            longer = self._post(f"Request {secrets.token_hex(48)}\n\n{instructions}", text)
            completion.tokens.require_growth(longer.tokens, prompt)
        if completion.unfinished:  # whatever it holds may be a thought, or only the first notes
            raise CallFailedError(f"the reply ran out of tokens; {MORE_ROOM}", final=True)
        return completion.text

    def _post(self, instructions: str, text: str) -> _Completion:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        headers = {"Content-Type": "application/json", "User-Agent": "lore-why"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        body = json.dumps({"model": self._model, "messages": messages, "stream": False}).encode()
        try:
            with self._opener.open(Request(self._url, body, headers), timeout=self._timeout) as got:
                return _completion(got.read(_LARGEST_REPLY))
        except HTTPError as error:
            with error:
                raise self._refusal(error) from error
        except (OSError, HTTPException) as error:
            cause = error.reason if isinstance(error, URLError) else error
            if isinstance(cause, ConnectionRefusedError | socket.gaierror | ValueError):
                raise LoreError(
                    f"Cannot reach {self._shown} ({cause}); start the server or correct --url.",
                    "model",
                ) from error
            raise CallFailedError(f"the call broke off ({cause})") from error

    def _refusal(self, error: HTTPError) -> LoreError:
        try:
            said = error.read(2000).decode("utf-8", "replace")
        except (OSError, HTTPException):
            said = ""
        said = shorten(said.replace(self._key, "…") if self._key else said, 160)
        cause = f"HTTP {error.code}" + (f": {said}" if said else "")
        if error.code >= 500 or error.code in _PASSING:
            wait = error.headers.get("Retry-After", "")
            return CallFailedError(cause, wait=float(wait) if wait.isdecimal() else None)
        if error.code in _ABOUT_THIS_TEXT:
            return CallFailedError(f"{cause} (if it was too long, lower --max-chars)", final=True)
        remedy = (
            "put the key in LORE_API_KEY" if error.code in (401, 403) else "check --url and --model"
        )
        return LoreError(f"{self._shown} answered {cause}; {remedy}.", "model")


def _checked(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if usable and not parts.username and re.fullmatch(r"[!-~]+", url):
            return parts
    except ValueError:
        pass
    raise LoreError(
        "--url needs an http or https address without a user name, such as "
        "http://localhost:11434/v1.",
        "settings",
    )


def _completion(data: bytes) -> _Completion:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        answer = json.loads(data)
        choice = answer["choices"][0]
        content = choice["message"].get("content")
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        unfinished = choice.get("finish_reason") in ("length", "model_length")
        if unfinished or isinstance(content, str):  # reasoning may have a field of its own
            return _Completion(str(content), unfinished, PromptTokens.reported(answer.get("usage")))
    raise CallFailedError("the server's answer is not a chat completion")
