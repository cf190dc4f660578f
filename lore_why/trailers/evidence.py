"""The parts of conversations that lie behind the staged lines."""

from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from sqlite3 import Connection
from typing import NamedTuple

from lore_matcher.model import STRONG
from lore_why.queries.explain.explanation import request_for
from lore_why.queries.freshness import refresh
from lore_why.queries.uncommitted import staged_attributions
from lore_why.workspace import Workspace

_TURNS_OF_DISCUSSION = 3


class Step(NamedTuple):
    seq: int
    turn: int
    time: float
    role: str
    thread: str
    failed: bool
    text: str
    output: str
    edit_id: str | None
    path: str | None


@dataclass(frozen=True)
class Work:
    """One session's share of the staged lines."""

    session_id: str
    lines: int
    request: str  # behind most of them
    edits: list[Step]  # the ones that are staged, in order
    conversation: list[Step]  # their turns, and the discussion that led to each
    commands: list[Step]  # from the first of them until the session went on to other work
    changes: list[Step]  # the edits, and those that touched up their files in the same turn


def staged_work(workspace: Workspace) -> list[Work]:
    """The session with the most lines comes first. Weak matches do not count."""
    refresh(workspace)
    lines: dict[str, Counter[str]] = {}
    for run in staged_attributions(workspace):
        if run.confidence >= STRONG:
            lines.setdefault(run.session_id, Counter())[run.edit_id] += run.last - run.first + 1
    unstaged = set(workspace.repo.text("diff", "--name-only", "-z").split("\0"))
    found = [_work(workspace.db, session, by_edit, unstaged) for session, by_edit in lines.items()]
    return sorted(found, key=lambda work: -work.lines)


def _work(db: Connection, session_id: str, lines: Counter[str], unstaged: set[str]) -> Work:
    rows = db.execute(
        """SELECT seq, turn, steps.time, role, thread, failed, text, output, edits.id, path
           FROM steps LEFT JOIN edits USING (session_id, seq) WHERE session_id = ? ORDER BY seq""",
        (session_id,),
    )
    steps = [Step(*row) for row in rows]
    edits = [step for step in steps if step.edit_id in lines]
    by_turn: Counter[int] = Counter()
    for edit in edits:
        by_turn[edit.turn] += lines[edit.edit_id or ""]
    main = max(edits, key=lambda edit: by_turn[edit.turn])
    turns = _with_discussion(set(by_turn), steps)
    conversation = [step for step in steps if step.turn in turns and not step.thread]
    request = request_for(db, main.edit_id or "")
    # An edit that only removes lines explains none, but is staged if its whole file is.
    whole, last = {edit.path for edit in edits} - unstaged, edits[-1]
    changes = edits + [
        x for x in steps if x.seq > last.seq and x.turn == last.turn and x.path in whole
    ]
    commands = _commands(changes, steps)
    return Work(session_id, lines.total(), request, edits, conversation, commands, changes)


def _with_discussion(turns: set[int], steps: list[Step]) -> set[int]:
    """Adds the turns just before, as long as they changed nothing."""
    busy = {step.turn for step in steps if step.path is not None or step.role == "commit"}
    earlier = (range(turn - 1, turn - 1 - _TURNS_OF_DISCUSSION, -1) for turn in turns)
    return turns.union(*(takewhile(lambda turn: turn not in busy, run) for run in earlier))


def _commands(edits: list[Step], steps: list[Step]) -> list[Step]:
    paths, last = {edit.path for edit in edits}, edits[-1]

    def is_same_work(step: Step) -> bool:
        if step.seq <= last.seq or step.path is None:
            return True
        return step.turn == last.turn and step.path not in paths

    # A command comes before the edits that it made, and may have run tests after them.
    since = (step for step in steps if step.time >= edits[0].time)
    return [step for step in takewhile(is_same_work, since) if step.role == "command"]
