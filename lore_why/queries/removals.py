"""Which sessions took out the lines that a commit removes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from posixpath import basename

from lore_matcher.cells import unfolded_text
from lore_matcher.keys import is_distinctive, line_keys
from lore_matcher.model import ADDED, REMOVED, FileDiff
from lore_why.explain.explanation import explain_step, request_at
from lore_why.git.diffs import commit_diffs, range_patches
from lore_why.git.repository import GitError
from lore_why.queries.commits import commit_info, earliest_work, latest_work, sessions_behind
from lore_why.queries.credit import Request, SessionCredit
from lore_why.store.attributions import tier
from lore_why.store.edits import edits_until
from lore_why.store.makers import makers_of
from lore_why.store.sessions import session_row
from lore_why.store.steps import Step, step_of_edit, steps_naming
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time

_BY_MAKER, _BY_CONTENT = 1.0, 0.85


@dataclass(slots=True)
class Removal:
    step: Step  # an edit, or a command that deleted the file
    path: str
    lines: dict[int, str]  # by their number in the commit's parent
    made_commit: bool
    time: float

    @property
    def confidence(self) -> float:
        return _BY_MAKER if self.made_commit else _BY_CONTENT


def removals(workspace: Workspace, sha: str, diff: FileDiff) -> Iterator[Removal]:
    """Only distinctive lines count, and not those that the file has again elsewhere."""
    db, path, commit = workspace.db, diff.old_path or diff.path, commit_info(workspace, sha)
    rows = list(zip(diff.marks, diff.text.decode("utf-8", "replace").split("\n"), strict=True))
    kept = _keys(path, [text for mark, text in rows if mark == ADDED])
    gone = {
        number: (keys, text)
        for number, (mark, text) in zip(diff.numbers(REMOVED), rows, strict=True)
        if mark == REMOVED and (keys := set(filter(is_distinctive, _keys(path, [text]) - kept)))
    }
    if not gone:
        return
    makers = makers_of(db, sha)
    involved = sessions_behind(db, sha)
    until, since = latest_work(commit), None
    for edit_id, session_id, time, edit in edits_until(db, path, until):
        taken = _keys(path, [line for hunk in edit.hunks for line in hunk.removed])
        taken -= _keys(path, [line for hunk in edit.hunks for line in hunk.added])
        if not (lines := {n: text for n, (keys, text) in gone.items() if keys <= taken}):
            continue
        since = since or earliest_work(workspace, commit, path)
        if time >= since or session_id in involved:
            gone = {n: x for n, x in gone.items() if n not in lines}
            yield Removal(step_of_edit(db, edit_id), path, lines, session_id in makers, time)
    if gone and all(mark == REMOVED for mark, _ in rows[1:]):
        since = since or earliest_work(workspace, commit, path)
        steps = steps_naming(db, basename(path), since, until)
        if step := next((x for x in steps if _deletes(x, path)), None):
            lines = {n: text for n, (_, text) in gone.items()}
            yield Removal(step, path, lines, step.session_id in makers, commit.author_time)


def _keys(path: str, lines: list[str]) -> set[bytes]:
    return set(line_keys(unfolded_text(path, "\n".join(lines).encode("utf-8", "replace"))))


def _deletes(step: Step, path: str) -> bool:
    commands = re.findall(r"(?<![\w-])(?:rm|unlink|trash)\s([^;&|\n]+)", step.text)
    words = (word.strip("\"'").removeprefix("./") for x in commands for word in x.split())
    return step.role == "command" and any(
        f"/{path}".endswith(f"/{word}") or word.endswith(f"/{path}") for word in words
    )


def credit_for(workspace: Workspace, removal: Removal, code: list[str]) -> SessionCredit | None:
    step, db = removal.step, workspace.db
    if not (session := session_row(db, step.session_id)):
        return None
    told = explain_step(db, step, removal.path, [workspace.redactor.text(x) for x in code])
    how = "its command deleted the file" if step.role == "command" else "its edit removes this text"
    return SessionCredit(
        source="session",
        agent=session.agent,
        session_id=session.id,
        model=session.model,
        author=None,
        prompt=told.prompt,
        excerpts=told.excerpts,
        because=told.because,
        evidence="the session made the commit, and " * removal.made_commit + how,
        confidence=removal.confidence,
        tier=tier(removal.confidence),
        via="sha" if removal.made_commit else "content",
        turn=step.turn,
        date=iso_time(removal.time),
        title=session.title,
        subagent=bool(step.thread),
        shared_by=None,
    )


def with_removals(
    workspace: Workspace, requests: list[Request], sha: str, path: str | None = None
) -> list[Request]:
    """The requests that wrote a commit's lines, and then those that only removed some."""
    found = {(request.session_id, request.prompt): request for request in requests}
    turns = {(request.session_id, request.turn) for request in requests}
    sizes, first = Counter[tuple[str, int]](), dict[tuple[str, int], Removal]()
    for diff in _diffs(workspace, sha, path):
        for removal in removals(workspace, sha, diff):
            if (turn := (removal.step.session_id, removal.step.turn)) not in turns:
                sizes[turn] += len(removal.lines)
                first.setdefault(turn, removal)
    for turn, size in sizes.most_common():
        step, lines = first[turn].step, list(first[turn].lines.values())
        if session := session_row(workspace.db, step.session_id):
            prompt = request_at(workspace.db, step, first[turn].path, lines)
            confidence = first[turn].confidence
            new = Request(
                session.id, session.agent, step.turn, prompt, confidence, tier(confidence), 0
            )
            if not (request := found.setdefault((session.id, prompt), new)).lines:
                request.removed += size
    return list(found.values())


def _diffs(workspace: Workspace, sha: str, path: str | None) -> Iterable[FileDiff]:
    if len(commit_info(workspace, sha).parents.split()) != 1:
        return []
    if path is None:
        return next(commit_diffs(workspace.repo, [sha])).files
    try:
        return [x.for_matching() for x in range_patches(workspace.repo, f"{sha}^", sha, path)]
    except GitError:  # a shallow or partial clone lacks the other side
        return []
