"""Finds lines in git-ai's notes. Anyone who can push may have written those."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any

from lore_matcher.keys import is_distinctive, keys_of, rejection_key
from lore_parsers.registry import agent_from_git_ai, looks_injected
from lore_why.git.history import commits_changing
from lore_why.git.notes import read_note
from lore_why.git.objects import Blobs
from lore_why.queries.credit import Credit
from lore_why.queries.git_ai.authorship import MARK, Authorship, UnreadableNoteError, parse
from lore_why.queries.tracing import SourceFile, Trace
from lore_why.store.corrections import Corrections
from lore_why.store.sessions import session_row
from lore_why.store.workspace import Workspace
from lore_why.text import printable, shorten

_EARLIER_COMMITS = 30
_PROMPT_CHARS = 600
_ASSENT_WORDS = 4  # a message this short seldom says what was wanted

Record = dict[str, Any]


def look_up(workspace: Workspace, file: SourceFile, traces: list[Trace]) -> dict[int, Credit]:
    found: dict[int, Credit] = {}
    with Blobs(workspace.repo) as blobs:
        reader = _Reader(workspace, blobs)
        for (sha, path, key), group in groupby(traces, reader.entry_of):
            record = reader.record(sha, path, key) if key else None
            if not (record and (credit := reader.credit(record))):
                continue
            texts = {x.line: file.lines[x.line - 1] for x in group}
            credit = replace(credit, prompt=reader.prompt(record, path, list(texts.values())))
            found |= {n: credit for n, x in texts.items() if not reader.rejected(credit, path, x)}
    return found


class _Reader:
    def __init__(self, workspace: Workspace, blobs: Blobs) -> None:
        self._workspace, self._blobs = workspace, blobs
        self._corrections = Corrections.load(workspace.private_folder)
        self._note = cache(self._read)
        self.record = cache(self._record)

    def _read(self, sha: str) -> Authorship:
        with suppress(UnreadableNoteError):
            return parse(read_note(self._blobs, sha) or b"")
        return Authorship({}, {})

    def entry_of(self, trace: Trace) -> tuple[str, str, str | None]:
        sha, path, line = trace.spot
        key = self._note(sha).key_at(path, line)
        return sha, path, key and key.partition("::")[0]

    def _record(self, sha: str, path: str, key: str) -> Record | None:
        if record := self._note(sha).record(key):
            return record
        # An old note may leave the record to an earlier one.
        earlier = commits_changing(self._workspace.repo, path, sha, _EARLIER_COMMITS)
        return next(filter(None, (self._note(other).record(key) for other in earlier)), None)

    def credit(self, record: Record) -> Credit | None:
        agent = record.get("agent_id")
        if not isinstance(agent, dict):
            author = self._text(record.get("author"), 100)
            return _credit(author) if author else None
        tool, session, model = (_name(agent.get(part)) for part in ("tool", "id", "model"))
        if not (tool and session) or self._workspace.policy.hides_session(session):
            return None
        if self._is_echo(record, session):
            return None
        author = self._text(record.get("human_author"), 100)
        model = None if model == "unknown" else model
        return _credit(author, agent_from_git_ai(tool), session, model)

    def _is_echo(self, record: Record, session: str) -> bool:
        """Where lore has the session, what it finds today outranks what it once exported."""
        attributes = record.get("custom_attributes")
        if not (isinstance(attributes, dict) and MARK.items() <= attributes.items()):
            return False
        return session_row(self._workspace.db, session) is not None

    def rejected(self, credit: Credit, path: str, text: str) -> bool:
        if not self._corrections.rejected:
            return False
        key = rejection_key(keys_of([self._workspace.redactor.text(text)])[0])
        return (path, credit.session_id, key) in self._corrections.rejected

    def prompt(self, record: Record, path: str, code: list[str]) -> str | None:
        """The request before the first call that names the file and holds one of the lines."""
        telling = (x for x, key in zip(code, keys_of(code), strict=True) if is_distinctive(key))
        wanted, name = max(telling, key=len, default="").strip(), path.rpartition("/")[2]
        for request, given in _calls(record.get("messages")) if wanted else ():
            if wanted in given and name in given:
                return self._text(request, _PROMPT_CHARS)
        return None

    def _text(self, value: object, limit: int) -> str | None:
        if not isinstance(value, str):
            return None
        return shorten(self._workspace.redactor.text(printable(value)), limit) or None


def _credit(
    author: str | None,
    agent: str | None = None,
    session: str | None = None,
    model: str | None = None,
) -> Credit:
    claim = "says that a person typed it"
    if agent:
        claim = f"credits {agent}{f' ({model})' if model else ''}, session {session}"
    return Credit(
        source="git-ai",
        agent=agent,
        session_id=session,
        model=model,
        author=author,
        prompt=None,
        evidence=f"git-ai's note on the commit {claim}.",
    )


def _name(value: object) -> str | None:
    """Names go into lore's own sentences, so they cannot hold one."""
    return re.sub(r"[^\w.:/@+-]+", "-", value)[:80] or None if isinstance(value, str) else None


def _calls(messages: object) -> Iterator[tuple[str, str]]:
    """The text of each tool call, with the request that it served."""
    request, after_call = "", False
    for message in messages if isinstance(messages, list) else ():
        kind = message.get("type") if isinstance(message, dict) else None
        if kind == "tool_use":
            yield request, "\n".join(_strings(message.get("input")))
        # Some versions of git-ai record a tool's result as the user's message.
        elif kind == "user" and not after_call and (said := _typed(message.get("text"))):
            request = said if len(said.split()) > _ASSENT_WORDS or not request else request
        after_call = kind == "tool_use" or (after_call and kind == "user")


def _typed(text: object) -> str:
    """Without what an agent's program puts in the user's mouth."""
    if not isinstance(text, str):
        return ""
    text = text.strip().removeprefix("<user_query>").removesuffix("</user_query>").strip()
    return "" if looks_injected(text) else text


def _strings(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item
