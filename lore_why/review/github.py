"""Keeps one comment on a pull request, through GitHub's REST API."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import httpx2

from lore_why.errors import LoreError
from lore_why.text import shorten

MARKER = "<!-- lore-review -->"
_ATTEMPTS = 4
_LONGEST_WAIT = 180  # seconds, in all. A job should not sit out an hour's limit for a comment.
_MOST_PAGES = 100


class _RefusedError(LoreError):
    def __init__(self, cause: str, status: int = 0) -> None:
        super().__init__(cause, "remote")
        self.status = status  # zero if no answer came

    @property
    def may_pass(self) -> bool:
        return not 0 < self.status < 500


class Comments:
    def __init__(self, api: str, token: str, repository: str, number: int) -> None:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {token}",
            "User-Agent": "lore-why",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        self._client = httpx2.Client(
            base_url=api, headers=headers, follow_redirects=True, timeout=30
        )
        self._repo, self._number = f"repos/{repository}", number
        self._waited = 0.0

    def keep(self, body: str, head: str, *, create: bool) -> str:
        """Returns what was done, as a sentence. Without `create` it only updates."""
        with self._client:
            try:
                pull = self._call("GET", f"{self._repo}/pulls/{self._number}").json()
                if pull["head"]["sha"] != head:
                    return "The pull request has a newer commit, whose job will comment."
                return self._keep(f"{MARKER}\n{body}", create)
            except (ValueError, LookupError, TypeError) as error:
                raise LoreError("The answer was not that of GitHub's API.", "remote") from error

    def _keep(self, body: str, create: bool) -> str:
        login = self._login()
        for attempt in range(_ATTEMPTS - 1):
            try:
                return self._write(body, create, login)
            except _RefusedError as error:
                # A POST that failed may have been carried out, and a comment may have been
                # deleted since it was listed. Either way, look again.
                if not (error.may_pass or error.status == 404):
                    raise
                self._wait(2**attempt, error)
        return self._write(body, create, login)

    def _write(self, body: str, create: bool, login: str | None) -> str:
        thread = f"{self._repo}/issues/{self._number}/comments"
        ours = [x for x in self._pages(f"{thread}?per_page=100") if _is_ours(x, login)]
        if not ours:
            if create:
                self._call("POST", thread, body=body)
            return "Commented." if create else "There is nothing to comment on."
        first, *twins = (f"{self._repo}/issues/comments/{int(x['id'])}" for x in ours)
        for twin in twins:  # of jobs that ran side by side
            self._call("DELETE", twin)
        if ours[0]["body"] == body:
            return "The comment is up to date."
        self._call("PATCH", first, body=body)
        return "Updated the comment."

    def _login(self) -> str | None:
        """None for a job's own token or an app's, which belong to no user."""
        try:
            return str(self._call("GET", "user").json()["login"])
        except _RefusedError as error:
            if error.status == 403:
                return None
            raise

    def _pages(self, address: str) -> Iterator[dict[str, Any]]:
        for _ in range(_MOST_PAGES):
            response = self._call("GET", address)
            yield from response.json()
            if "next" not in response.links:
                return
            address = response.links["next"]["url"]
            if not address.startswith(str(self._client.base_url)):
                raise LoreError("The next page is on another host, which gets no token.", "remote")
        raise LoreError(f"The pull request has over {_MOST_PAGES} pages of comments.", "remote")

    def _call(self, method: str, address: str, **fields: str) -> httpx2.Response:
        attempt = 0
        while True:
            limit = None
            try:
                response = self._client.request(method, address, json=fields or None)
                if response.is_success:
                    return response
                limit = _rate_limit(response, attempt)
                refusal = _refusal(response, is_limit=limit is not None)
            except httpx2.HTTPError as error:
                refusal = _RefusedError(f"GitHub could not be reached ({type(error).__name__}).")
            may_repeat = limit is not None or (refusal.may_pass and method != "POST")
            if not may_repeat or attempt + 1 == _ATTEMPTS:
                raise refusal
            self._wait(2**attempt if limit is None else limit, refusal)
            attempt += 1

    def _wait(self, seconds: float, cause: _RefusedError) -> None:
        self._waited += seconds
        if self._waited > _LONGEST_WAIT:
            raise cause
        time.sleep(seconds)


def _is_ours(comment: dict[str, Any], login: str | None) -> bool:
    """Anyone can type the marker, and the token may edit anyone's comment."""
    user = comment.get("user") or {}
    by_us = user.get("login") == login if login else user.get("type") == "Bot"
    return bool(by_us and (comment.get("body") or "").startswith(MARKER))


def _rate_limit(response: httpx2.Response, attempt: int) -> float | None:
    """The seconds to wait, by GitHub's rules. None if that is not the cause."""
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
        return max(float(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    is_limit = response.status_code == 429 or "rate limit" in response.text.lower()
    return 60.0 * 2**attempt if is_limit else None


def _refusal(response: httpx2.Response, *, is_limit: bool) -> _RefusedError:
    status, said = response.status_code, response.reason_phrase
    with suppress(ValueError, LookupError, TypeError):
        said = shorten(str(response.json()["message"]), 200).rstrip(".")
    lacks_right = status in (403, 404) and not is_limit
    remedy = "; the job needs `pull-requests: write`" * lacks_right
    return _RefusedError(f"GitHub answered {status} ({said}){remedy}.", 429 if is_limit else status)
