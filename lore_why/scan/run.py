"""The scan. Each step commits what it has done, so one that is cut short resumes at the next."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from lore_why.files import private_folder
from lore_why.git.history import read_refs
from lore_why.scan.archiving import PrivacyRules
from lore_why.scan.checkouts import Checkouts
from lore_why.scan.commits import find_makers, retry_incomplete, update_commits
from lore_why.scan.indexing import FOLLOW_UP_DUE, relocate_edits
from lore_why.scan.intake import Intake
from lore_why.scan.matching import match_pending
from lore_why.scan.repositories import remember_repository
from lore_why.scan.sources import look_around
from lore_why.store.archive import Archive
from lore_why.store.commits import commit_count, unsettle_changes_to
from lore_why.store.corrections import Corrections
from lore_why.store.index import erase
from lore_why.store.lock import WAIT_SECONDS, exclusive
from lore_why.store.sessions import session_count
from lore_why.store.sources import UNREADABLE
from lore_why.store.tables import get_meta, set_meta, transaction
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time


@dataclass(slots=True)
class ScanReport:
    repo: str
    sessions: int
    sessions_updated: int
    commits: int
    commits_new: int
    commits_matched: int
    warnings: list[str]
    seconds: float


@contextmanager
def scan_lock(workspace: Workspace, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Held by whoever changes the archive. It is not re-entrant."""
    with exclusive(private_folder(workspace.private_folder) / "scan.lock", wait):
        workspace.close()  # the last holder may have replaced the index
        yield


def scan(
    workspace: Workspace,
    *,
    folders: Sequence[Path] = (),
    moved_from: Sequence[str] = (),
    max_commits: int | None = None,
    wait: float = WAIT_SECONDS,
) -> ScanReport:
    """Read what is new in transcripts and commits. `workspace.db` is a new connection after it."""
    started = time.monotonic()
    with scan_lock(workspace, wait):
        corrections = Corrections.load(workspace.private_folder)
        withheld = workspace.policy.unwanted_sessions()
        rules = PrivacyRules(workspace.policy.patterns, workspace.policy.excluded_paths)
        _apply_decisions(workspace, rules, withheld, corrections)
        refs = read_refs(workspace.repo)
        new_commits = cache(lambda: update_commits(workspace, refs))
        checkouts = Checkouts(workspace, refs)
        if moved_from:
            checkouts.adopt(moved_from)
            set_meta(workspace.db, FOLLOW_UP_DUE, "yes")
        roots = tuple(root for root, part in checkouts.roots.items() if not part)
        looked, sources = time.time(), look_around(workspace, folders)
        intake = Intake(workspace, checkouts, replace(rules, roots=roots))
        intake.run(sources, withheld, new_commits)
        retry_incomplete(workspace)
        news = bool(get_meta(workspace.db, FOLLOW_UP_DUE))
        relocate_edits(workspace.db, checkouts, news=news)
        if news:
            find_makers(workspace.db)
            set_meta(workspace.db, FOLLOW_UP_DUE, "")
        matched = match_pending(workspace, max_commits)
        sessions, commits = session_count(workspace.db), commit_count(workspace.db)
        set_meta(workspace.db, "sessions", str(sessions))
        set_meta(workspace.db, "scanned-tips", " ".join(refs.tips) if max_commits is None else "")
        set_meta(workspace.db, "scanned", iso_time(time.time()))
        set_meta(workspace.db, "looked", repr(looked))
        set_meta(workspace.db, "damaged", json.dumps(intake.damaged))
    remember_repository(workspace)
    warnings = [
        f"Cannot read {s.source.path}: {s.problem}." for s in sources if s.state == UNREADABLE
    ]
    warnings += [f"The archive's file {name} is damaged." for name in intake.damaged]
    counts = sessions, len(intake.updated), commits, new_commits(), matched
    return ScanReport(str(workspace.root), *counts, warnings, round(time.monotonic() - started, 2))


def rebuild(workspace: Workspace) -> ScanReport:
    """Empty the index, and fill it again from the archive, the transcripts and git."""
    with scan_lock(workspace):
        erase(workspace.db)
    return scan(workspace)


def _apply_decisions(
    workspace: Workspace, rules: PrivacyRules, withheld: set[str], corrections: Corrections
) -> None:
    """Make archive and index agree with what the user has ruled out since the last scan."""
    db, archive = workspace.db, Archive(workspace.private_folder)
    archive.remove_partial_files()
    decided = json.dumps([rules.digest, sorted(withheld), len(corrections.forgotten)])
    if (before := get_meta(db, "decided")) != decided:
        for session in corrections.forgotten:
            archive.remove_session(session)
        if before:
            erase(db)  # deleted rows would linger in the file, and in the tables derived from them
        set_meta(db, "decided", decided)
    applied = set(map(tuple, json.loads(get_meta(db, "rejected") or "[]")))
    if changed := {rejection[0] for rejection in applied ^ corrections.rejected}:
        with transaction(db):
            unsettle_changes_to(db, changed)
            set_meta(db, "rejected", json.dumps(sorted(corrections.rejected)))
