"""How to get back into a conversation, in the agent that held it."""

import os
import re
from dataclasses import dataclass

from lore_parsers.registry import AGENTS, display_name, load_agent
from lore_why.errors import LoreError
from lore_why.queries.places import read_place
from lore_why.queries.sessions import (
    Session,
    find_session,
    get_session,
    read_address,
    require_session,
)
from lore_why.queries.why import why
from lore_why.scan.sources import agent_still_has
from lore_why.store.sessions import session_row
from lore_why.store.workspace import Workspace

# An id comes from a transcript, and must not pass for an option or for a shell's syntax.
_PLAIN_ID = re.compile(r"\w[\w .:-]*", re.ASCII)


@dataclass(slots=True)
class Resumption:
    session: Session
    turn: int | None  # that was asked about
    directory: str  # in which to run the command
    moved_from: str | None  # the session's own folder, if that is gone
    command: list[str] | None
    obstacle: str | None  # why there is no command


def resumption(workspace: Workspace, name: str) -> Resumption:
    """`name` is SESSION, SESSION:TURN or FILE:LINE."""
    session_id, turn = _named(workspace, name)
    session, row = get_session(workspace.db, session_id), session_row(workspace.db, session_id)
    own = row.directory if row and not row.shared_by else ""
    is_there = os.path.isabs(own) and os.path.isdir(own)
    found = Resumption(session, turn, own if is_there else str(workspace.root), None, None, None)
    agent = display_name(session.agent)
    if session.shared_by or session.agent not in AGENTS:
        found.obstacle = f"Only {session.shared_by or agent} has this session's transcript."
    elif not agent_still_has(workspace, session.agent, session_id):
        found.obstacle = f"{agent} no longer has this session on this machine."
    elif not _PLAIN_ID.fullmatch(session_id):
        found.obstacle = "This session's id cannot safely be put in a command."
    elif command := load_agent(session.agent).resume_command(session_id):
        found.command, found.moved_from = command, None if is_there else own
    else:
        found.obstacle = f"No command reopens a session of {agent}; look in its own history."
    return found


def _named(workspace: Workspace, name: str) -> tuple[str, int | None]:
    given, turn = read_address(name) or (name, None)
    place = read_place(name)
    if not place or (not os.path.isfile(place.file) and find_session(workspace, given)):
        if os.path.isfile(name):
            raise LoreError(f"{name} has no line; write FILE:LINE, or a session's id.", "invalid")
        return require_session(workspace, given), turn
    answer = why(workspace, workspace.relative_path(place.file), place.first)
    if not answer.attributions:
        raise LoreError(f"No session is known to have written {name}. {answer.reason}", "not-found")
    return answer.attributions[0].session_id, answer.attributions[0].turn
