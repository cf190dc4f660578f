"""The parts of conversations that lie behind the staged lines."""

from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from sqlite3 import Connection

from lore_matcher.model import STRONG
from lore_why.explain.explanation import request_for
from lore_why.git.worktree import unstaged_files
from lore_why.queries.freshness import refresh
from lore_why.queries.uncommitted import staged_attributions
from lore_why.store.steps import TimelineStep, timeline
from lore_why.store.workspace import Workspace

_TURNS_OF_DISCUSSION = 3


@dataclass(frozen=True)
class Work:
    """One session's share of the staged lines."""

    session_id: str
    lines: int
    request: str  # behind most of them
    edits: list[TimelineStep]  # the ones that are staged, in order
    conversation: list[TimelineStep]  # their turns, and the discussion that led to each
    commands: list[TimelineStep]  # from the first of them until the session went on to other work
    changes: list[TimelineStep]  # the edits, and those that touched up their files in the same turn


def staged_work(workspace: Workspace) -> list[Work]:
    """The session with the most lines comes first. Weak matches do not count."""
    refresh(workspace)
    lines: dict[str, Counter[str]] = {}
    for run in staged_attributions(workspace):
        if run.confidence >= STRONG:
            lines.setdefault(run.session_id, Counter())[run.edit_id] += run.last - run.first + 1
    unstaged = set(unstaged_files(workspace.repo))
    found = [_work(workspace.db, session, by_edit, unstaged) for session, by_edit in lines.items()]
    return sorted(found, key=lambda work: -work.lines)


def _work(db: Connection, session_id: str, lines: Counter[str], unstaged: set[str]) -> Work:
    steps = timeline(db, session_id)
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


def _with_discussion(turns: set[int], steps: list[TimelineStep]) -> set[int]:
    """Adds the turns just before, as long as they changed nothing."""
    busy = {step.turn for step in steps if step.path is not None or step.role == "commit"}
    earlier = (range(turn - 1, turn - 1 - _TURNS_OF_DISCUSSION, -1) for turn in turns)
    return turns.union(*(takewhile(lambda turn: turn not in busy, run) for run in earlier))


def _commands(edits: list[TimelineStep], steps: list[TimelineStep]) -> list[TimelineStep]:
    paths, last = {edit.path for edit in edits}, edits[-1]

    def is_same_work(step: TimelineStep) -> bool:
        if step.seq <= last.seq or step.path is None:
            return True
        return step.turn == last.turn and step.path not in paths

    # A command comes before the edits that it made, and may have run tests after them.
    since = (step for step in steps if step.time >= edits[0].time)
    return [step for step in takewhile(is_same_work, since) if step.role == "command"]
