"""A review on a pull request's own page: annotations in its diff, and a comment."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lore_why.errors import LoreError
from lore_why.privacy.markdown import public_line
from lore_why.review.github import Comments
from lore_why.review.markdown import review_markdown
from lore_why.review.model import HeadLine, Review
from lore_why.review.outline import sections
from lore_why.review.query import review
from lore_why.store.workspace import Workspace

_MOST_OF_A_LEVEL = 10  # GitHub shows no more for one step
_TEXT = 500
_FALLBACK = "The review is in the job's summary."


class PullRequest(NamedTuple):
    repository: str
    number: int
    base: str
    head: str
    is_fork: bool


def publish(workspace: Workspace, variables: Mapping[str, str]) -> Iterator[str]:
    """Gives the lines for the job's log, which is where the runner reads annotations."""
    pull = _pull_request(variables)
    found = review(workspace, f"{pull.base}..{pull.head}", shared_only=True)
    yield from islice(_warnings(found), _MOST_OF_A_LEVEL)
    yield from islice(_notices(found), _MOST_OF_A_LEVEL)
    if pull.is_fork:
        yield f"A fork's pull request gets no token that may comment. {_FALLBACK}"
        return
    try:
        yield _comment(found, pull, variables)
    except LoreError as error:
        yield _command("warning", f"No comment was written. {error} {_FALLBACK}", title="lore")


def _pull_request(variables: Mapping[str, str]) -> PullRequest:
    try:
        pull = json.loads(Path(variables["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]
        base, head = pull["base"], pull["head"]
        name = base["repo"]["full_name"]
        is_fork = (head["repo"] or {}).get("full_name") != name  # none once it is deleted
        return PullRequest(name, int(pull["number"]), base["sha"], head["sha"], is_fork)
    except (ValueError, LookupError, TypeError) as error:
        raise LoreError(
            "GITHUB_EVENT_PATH names no pull request's event; outside such a job, run "
            "`lore review --format markdown --shared-only`.",
            "environment",
        ) from error


def _comment(found: Review, pull: PullRequest, variables: Mapping[str, str]) -> str:
    if not (token := variables.get("GITHUB_TOKEN", "").strip()):
        raise LoreError("GITHUB_TOKEN is not set.", "settings")
    if not (api := variables.get("GITHUB_API_URL")):
        raise LoreError("GITHUB_API_URL is not set.", "settings")
    body = review_markdown(found, leading=True)
    if (site := variables.get("GITHUB_SERVER_URL")) and (run := variables.get("GITHUB_RUN_ID")):
        body += f"\n\n[The whole review]({site}/{pull.repository}/actions/runs/{run})"
    has_news = any(section.leading for section in sections(found))
    return Comments(api, token, pull.repository, pull.number).keep(body, pull.head, create=has_news)


def _warnings(found: Review) -> Iterator[str]:
    for mark in found.deliberate:
        text = f"It was there on purpose: {mark.cause}. “{mark.quotes[0].text}”"
        yield _annotation("warning", mark.at, "Deliberate line undone", text)


def _notices(found: Review) -> Iterator[str]:
    """Each constraint gets one before any gets a second."""
    notes = [note for note in found.notes if note.kind == "constraint"]
    for rank in range(_MOST_OF_A_LEVEL):
        for note in (note for note in notes if len(note.at) > rank):
            text = " — ".join(filter(None, (note.title, note.body)))
            yield _annotation("notice", note.at[rank], "Constraint touched", text)


def _annotation(level: str, at: HeadLine, title: str, text: str) -> str:
    place = {"file": at.path} | ({"line": str(at.line)} if at.line else {})
    return _command(level, text, **place, title=title)


def _command(level: str, text: str, **properties: str) -> str:
    """Escaped as the runner reads it, so that no text can begin a command of its own."""

    def escaped(value: str, marks: str) -> str:
        return value.translate({ord(mark): f"%{ord(mark):02X}" for mark in f"%\r\n{marks}"})

    named = ",".join(f"{name}={escaped(value, ':,')}" for name, value in properties.items())
    return f"::{level} {named}::{escaped(public_line(text, _TEXT), '')}"
