"""What is distilled from a session: its messages and the names of the files that it edited."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from lore_parsers.events import Role
from lore_why.privacy.homes import HomeFilter
from lore_why.store.corrections import load_checkouts
from lore_why.text import printable
from lore_why.workspace import Workspace

USER_ROLES = (Role.PROMPT, Role.SLASH, Role.QUEUED, Role.FEEDBACK, Role.ANSWER)
_ROLES = (*USER_ROLES, Role.REPLY, Role.PLAN)
# A fork's copy of history is left to the original, and a subagent hears nothing from the user.
_SPOKEN = "NOT replayed AND thread = '' AND role IN ({})".format(
    ", ".join(f"'{x}'" for x in _ROLES)
)
_MOST_ANCHORS = 5


@dataclass(slots=True)
class Message:
    number: int  # from 1
    turn: int
    time: float
    role: str
    key: str
    text: str


@dataclass(slots=True)
class Material:
    session_id: str
    messages: list[Message]  # those not yet distilled
    edited: dict[int, list[str]]  # by turn; only files that still exist

    def files_near(self, message: Message) -> list[str]:
        """The files edited in answer to a message, unless they are too many to mean much."""
        files = self.edited.get(message.turn, [])
        return files if len(files) <= _MOST_ANCHORS else []


def message_counts(workspace: Workspace) -> dict[str, int]:
    """The user's own sessions, oldest first, so that a later note can supersede an earlier one."""
    query = f"""SELECT id, (SELECT count(*) FROM steps WHERE session_id = id AND {_SPOKEN})
                FROM sessions WHERE shared_by = '' ORDER BY started, id"""
    return dict(workspace.db.execute(query).fetchall())


def cleaner(workspace: Workspace) -> Callable[[str], str]:
    """The index is redacted already. This also covers patterns added since, and home folders."""
    homes = HomeFilter([workspace.root.as_posix(), *load_checkouts(workspace.private_folder)])
    return lambda text: homes(workspace.redactor.text(printable(text)))


def read_material(
    workspace: Workspace, session_id: str, done: int, clean: Callable[[str], str]
) -> Material:
    query = f"""SELECT turn, time, role, key, text FROM steps WHERE session_id = ? AND {_SPOKEN}
                ORDER BY seq LIMIT -1 OFFSET ?"""
    rows = enumerate(workspace.db.execute(query, (session_id, done)), done + 1)
    messages = [
        Message(n, turn, time, role, key, clean(x)) for n, (turn, time, role, key, x) in rows
    ]
    query = """SELECT DISTINCT turn, path FROM edits JOIN steps USING (session_id, seq)
               WHERE session_id = ? AND path IS NOT NULL AND NOT edits.replayed ORDER BY seq"""
    edited = defaultdict(list)
    for turn, path in workspace.db.execute(query, (session_id,)):
        if os.path.isfile(workspace.root / path):
            edited[turn].append(path)
    return Material(session_id, messages, dict(edited))
