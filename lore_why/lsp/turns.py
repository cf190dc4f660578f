"""A turn as a text file, since a file is all that the protocol can ask an editor to show."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_why.files import write_atomically
from lore_why.queries.sessions import ACTIONS, HEADINGS, Conversation, TurnEntry, conversation
from lore_why.scan.erasing import OPENED_TURNS
from lore_why.store.workspace import Workspace
from lore_why.text import local_time, printable, shorten

_WIDTH = 100
# Vim and Emacs take settings, and Emacs also code, from such lines of a file.
_MODE_LINE = re.compile(r"(?i)\b(?:vim?[<=>]?\d*|ex|local variables)(?=:)|-\*(?=-)")


class TurnFiles:
    """They lie beside the archive, so that `forget` reaches those that a crash has left."""

    def __init__(self) -> None:
        self._written: set[Path] = set()

    def write(self, workspace: Workspace, session_id: str, turn: int) -> Path:
        found = conversation(workspace, session_id, [turn])
        name = re.sub(r"[^\w-]", "-", found.session.short_id)
        file = workspace.private_folder / OPENED_TURNS / f"{name}-turn-{turn}.txt"
        text = _MODE_LINE.sub(r"\g<0> ", printable("\n".join(_lines(found))))
        write_atomically(file, f"{text}\n".encode())
        self._written.add(file)
        return file

    def remove(self) -> None:
        for file in self._written:
            with suppress(OSError):
                file.unlink()


def _lines(found: Conversation) -> Iterator[str]:
    session = found.session
    yield session.title or "Untitled session"
    for turn in found.turns:
        when = local_time(turn.entries[0].date, clock=True)
        place = f"turn {turn.number} of {session.turns}"
        yield " · ".join(filter(None, (session.agent, session.model, place, when)))
        for entry in turn.entries:
            yield from (("│ " * entry.subagent + x).rstrip() for x in _entry_lines(entry))
    yield from ("", f"The whole conversation: lore show {session.short_id}")


def _entry_lines(entry: TurnEntry) -> Iterator[str]:
    if entry.role in ACTIONS:
        yield f"  {ACTIONS[entry.role]} {shorten(entry.text, _WIDTH)}{' (failed)' * entry.failed}"
        return
    yield from ("", HEADINGS[entry.role])
    for paragraph in entry.text.strip().split("\n"):
        pieces = textwrap.wrap(paragraph, _WIDTH, break_on_hyphens=False, break_long_words=False)
        yield from (f"  {piece}" for piece in pieces or [""])
