"""The user's corrections: forgetting a session, confirming rules, rejecting an attribution."""

from dataclasses import dataclass

from lore_matcher.keys import keys_of, rejection_key
from lore_why.errors import LoreError
from lore_why.git.objects import Blobs
from lore_why.notes.edit import forget_session
from lore_why.queries.tracing import SourceFile, Trace, open_file, trace_lines
from lore_why.scan.run import scan, scan_lock
from lore_why.store.archive import Archive, slug
from lore_why.store.clones import everywhere, known_clones
from lore_why.store.corrections import Corrections
from lore_why.store.rules import KeptRules, Rule
from lore_why.store.steps import forks_of
from lore_why.store.workspace import Workspace


@dataclass(slots=True)
class Forgotten:
    session_id: str
    notes: list[str]  # private notes that were made from it, and went with it
    copies: list[str]  # forks, which hold some of its history and are kept
    warnings: list[str]


@dataclass(slots=True)
class Rejection:
    file: str
    sessions: list[str]
    lines: int


def forget(workspace: Workspace, session_id: str) -> Forgotten:
    """The agent's own transcript stays where it is, but no scan reads it again."""
    copies = forks_of(workspace.db, session_id)
    notes = [note.id for note in forget_session(workspace, session_id)]
    with scan_lock(workspace):
        _record_forgotten(workspace, [session_id])
    # This erases it from every file, as the next scan would if this one were cut short.
    warnings = scan(workspace).warnings
    holders = (x for x in known_clones() if slug(session_id) in Archive(x.copy).listing())
    warnings += [
        f"It also worked in {clone.path}; run `lore forget` there to erase that record too."
        for clone in holders
    ]
    return Forgotten(session_id, notes, copies, warnings)


def _record_forgotten(workspace: Workspace, session_ids: list[str]) -> None:
    corrections = Corrections.load(workspace.private_folder)
    corrections.forgotten.update(session_ids)
    corrections.save(workspace.private_folder)


def confirm_rules(workspace: Workspace, rules: set[Rule], session_ids: list[str]) -> list[str]:
    """Lets these rules erase, and forgets the sessions that they exclude. Returns warnings."""
    with scan_lock(workspace):
        _record_forgotten(workspace, session_ids)
        kept = KeptRules.load(workspace.private_folder)
        kept.confirmed |= rules
        kept.save(workspace.private_folder)
    return scan(workspace).warnings


def release_rules(workspace: Workspace) -> int:
    """Ends the confirmed rules that no config has any more. Returns their number."""
    ended = workspace.policy.confirmed - workspace.policy.declared.keys()
    with scan_lock(workspace):
        for folder in everywhere(workspace.private_folder):
            if (kept := KeptRules.load(folder)).confirmed & ended:
                kept.confirmed -= ended
                kept.save(folder)
    return len(ended)


def reject(
    workspace: Workspace,
    path: str,
    line: int,
    last_line: int | None = None,
    *,
    rev: str | None = None,
    session_id: str | None = None,
    undo: bool = False,
) -> Rejection:
    """Rule out the session that lines are credited to. Another may then explain them."""
    file = open_file(workspace, path, rev)
    lines = range(line, min(last_line or line, len(file.lines)) + 1)
    traces = trace_lines(workspace, file, lines)
    with Blobs(workspace.repo) as blobs:
        named = [(t, t.spot.path, _key(workspace, blobs, file, t)) for t in traces]
    with scan_lock(workspace):
        corrections = Corrections.load(workspace.private_folder)
        if undo:
            places = {(name, key) for _, name, key in named}
            found = {r for r in corrections.rejected if (r[0], r[2]) in places}
        else:
            found = {(name, t.run.session_id, key) for t, name, key in named if t.run}
        found = {rejection for rejection in found if session_id in (None, rejection[1])}
        if not found:
            what = "rejection to undo" if undo else "attribution to reject"
            raise LoreError(
                f"{path}:{line} has no such {what}; see `lore why --include-weak`.", "not-found"
            )
        if undo:
            corrections.rejected -= found
        else:
            corrections.rejected |= found
        corrections.save(workspace.private_folder)
    scan(workspace)
    return Rejection(path, sorted({session for _, session, _ in found}), len(found))


def _key(workspace: Workspace, blobs: Blobs, file: SourceFile, trace: Trace) -> str:
    """Of the line as it was written, which a formatter may have changed since."""
    text = file.lines[trace.line - 1]
    if trace.steps and (content := blobs.read(f"{trace.spot.sha}:{trace.spot.path}")):
        text = content.decode("utf-8", "replace").split("\n")[trace.spot.line - 1]
    return rejection_key(keys_of([workspace.redactor.text(text)])[0])
