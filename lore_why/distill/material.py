"""What is distilled from a session: its messages and the names of the files that it edited."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from lore_parsers.events import Role
from lore_why.privacy.homes import HomeFilter
from lore_why.store.corrections import load_checkouts
from lore_why.store.edits import paths_by_turn
from lore_why.store.sessions import own_sessions
from lore_why.store.steps import dialogue, dialogue_lengths
from lore_why.store.workspace import Workspace
from lore_why.text import printable

USER_ROLES = (Role.PROMPT, Role.SLASH, Role.QUEUED, Role.FEEDBACK, Role.ANSWER)
_ROLES = (*USER_ROLES, Role.REPLY, Role.PLAN)
_MOST_ANCHORS = 5


@dataclass(slots=True)
class NumberedMessage:
    number: int  # from 1
    turn: int
    time: float
    role: str
    key: str
    text: str


@dataclass(slots=True)
class Material:
    session_id: str
    messages: list[NumberedMessage]  # those not yet distilled
    edited: dict[int, list[str]]  # by turn; only files that still exist

    def files_near(self, message: NumberedMessage) -> list[str]:
        """The files edited in answer to a message, unless they are too many to mean much."""
        files = self.edited.get(message.turn, [])
        return files if len(files) <= _MOST_ANCHORS else []


def message_counts(workspace: Workspace) -> dict[str, int]:
    """The user's own sessions, oldest first, so that a later note can supersede an earlier one."""
    lengths = dialogue_lengths(workspace.db, _ROLES)
    return {session.id: lengths.get(session.id, 0) for session in own_sessions(workspace.db)}


def cleaner(workspace: Workspace) -> Callable[[str], str]:
    """The index is redacted already. This also covers patterns added since, and home folders."""
    homes = HomeFilter([workspace.root.as_posix(), *load_checkouts(workspace.private_folder)])
    return lambda text: homes(workspace.redactor.text(printable(text)))


def read_material(
    workspace: Workspace, session_id: str, done: int, clean: Callable[[str], str]
) -> Material:
    steps = enumerate(dialogue(workspace.db, session_id, _ROLES, done), done + 1)
    messages = [NumberedMessage(n, x.turn, x.time, x.role, x.key, clean(x.text)) for n, x in steps]
    edited = defaultdict(list)
    for turn, path in dict.fromkeys(paths_by_turn(workspace.db, session_id)):
        if os.path.isfile(workspace.root / path):
            edited[turn].append(path)
    return Material(session_id, messages, dict(edited))
