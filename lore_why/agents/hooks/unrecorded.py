"""Whether a session shows a decision that nobody has recorded."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

import orjson

from lore_parsers.agent import Agent, Record
from lore_parsers.events import Command, Message, Role
from lore_parsers.registry import load_agent
from lore_why.agents.hooks.call import HookCall
from lore_why.agents.supported import TAIL_BYTES
from lore_why.language.rules import choices_in, stated_in

Words = list[tuple[str, str]]  # who (user, assistant or tool), and what

_DETECTORS = {"user": stated_in, "assistant": choices_in}
_USER_ROLES = (Role.PROMPT, Role.QUEUED, Role.FEEDBACK)
_NOTE_TOOL = rb'"(?:name|tool\w*)": ?"([\w-]*lore_(?:update_)?note)", ?"(?:input|arg\w*s)"'
_RECORDS = re.compile(
    r"^[\w-]*lore_(?:update_)?note\b|\blore(?:-why)? (?:note (?:--|create|update)|commit)"
    r"|(?m:^(?:Constraint|Rejected|Directive): )"
)


def unrecorded_decision(words: Words) -> str:
    """The latest sentence that shows one, or nothing if the session records its own."""
    if any(who == "tool" and _RECORDS.search(text) for who, text in words):
        return ""
    for who, text in reversed(words):
        if who in _DETECTORS and (statement := next(_DETECTORS[who](text), None)):
            return statement.sentence
    return ""


def recent_words(call: HookCall) -> Words:
    """From the transcript or, for lore's plugins, from the `messages` that they send."""
    words: Words = []
    if isinstance(sent := call.fields.get("messages"), list):
        words += [(str(x.get("role")), str(x.get("text"))) for x in sent if isinstance(x, dict)]
    if call.dialect.parser and os.path.isfile(path := call.text("transcript_path")):
        words += _transcript_words(load_agent(call.dialect.parser), path, call.text("session_id"))
    return [*words, ("assistant", call.text("last_assistant_message"))]


def _transcript_words(agent: Agent, path: str, session_id: str) -> Iterator[tuple[str, str]]:
    """Earlier turns were looked at when they ended, so the header and the end are enough."""
    with open(path, "rb") as file:
        header = file.readline(TAIL_BYTES)
        file.seek(max(file.tell(), os.path.getsize(path) - TAIL_BYTES))
        tail = file.read(TAIL_BYTES)
    yield from (("tool", name.decode()) for name in re.findall(_NOTE_TOOL, tail))
    for event in agent.parse(_records([header, *tail.split(b"\n")]), session_id):
        if isinstance(event, Command):
            yield "tool", event.text
        elif isinstance(event, Message) and not event.thread:
            if event.role in _USER_ROLES:
                yield "user", event.text
            elif event.role == Role.REPLY:
                yield "assistant", event.text


def _records(lines: list[bytes]) -> Iterator[Record]:
    for line in lines:
        with suppress(ValueError):
            if isinstance(record := orjson.loads(line), dict):
                yield record
