"""The scan. Each step commits what it has done, so one that is cut short resumes at the next."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.files import private_folder
from lore_why.git.history import read_refs
from lore_why.scan import erasing
from lore_why.scan.checkouts import Checkouts
from lore_why.scan.cleaning import PrivacyRules
from lore_why.scan.commits import find_makers, follow_mailmap, retry_incomplete, update_commits
from lore_why.scan.copying import Copies
from lore_why.scan.indexing import FOLLOW_UP_DUE, relocate_edits
from lore_why.scan.intake import Intake
from lore_why.scan.matching import match_pending
from lore_why.scan.mending import damage_warnings, gather_strays, mended_warnings
from lore_why.scan.repositories import remember_repository
from lore_why.scan.sources import Transcript, look_around
from lore_why.store.archive import Archive
from lore_why.store.clones import other_clones
from lore_why.store.commits import commit_count, unsettle_changes_to
from lore_why.store.corrections import Corrections
from lore_why.store.edits import remove_borrowed_requests
from lore_why.store.index import erase
from lore_why.store.lock import WAIT_SECONDS, exclusive
from lore_why.store.mistakes import setting_doubts, setting_mistakes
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
    report, has_erased = _scan(workspace, folders, moved_from, max_commits, wait)
    if has_erased:
        report.warnings += _scan_other_clones(workspace)
    return report


def _scan(
    workspace: Workspace,
    folders: Sequence[Path] = (),
    moved_from: Sequence[str] = (),
    max_commits: int | None = None,
    wait: float = WAIT_SECONDS,
) -> tuple[ScanReport, bool]:
    started, archive = time.monotonic(), Archive(workspace.private_folder)
    with scan_lock(workspace, wait):
        refs = read_refs(workspace.repo)
        erasing.remove_leftovers(workspace.private_folder)
        copies = Copies(workspace, refs)
        copies.take_decisions()
        erasing.remember_main_branch(workspace, refs)
        workspace.reload_policy()
        checkouts = Checkouts(workspace, refs)
        if moved_from:
            checkouts.adopt(moved_from)
        rules = PrivacyRules.of(workspace.policy, checkouts.roots)
        aside = archive.put_aside()
        gather_strays(archive, rules)
        copies.recover(rules)
        has_new_policy = erasing.apply_policy(workspace)
        _apply_rejections(workspace)
        if moved_from:
            set_meta(workspace.db, FOLLOW_UP_DUE, "yes")
        follow_mailmap(workspace)
        new_commits = cache(lambda: update_commits(workspace, refs))
        looked, sources = time.time(), look_around(workspace, folders)
        intake = Intake(workspace, checkouts, rules, copies.spare)
        intake.run(sources, new_commits)
        warnings = mended_warnings(archive, aside) + _warnings(workspace, sources, has_new_policy)
        has_erased = erasing.sweep(workspace, rules)
        copies.update()
        if has_new_policy:
            copies.redact_orphans()
        matched = _match(workspace, checkouts, max_commits)
        sessions, commits = session_count(workspace.db), commit_count(workspace.db)
        set_meta(workspace.db, "sessions", str(sessions))
        set_meta(workspace.db, "scanned-tips", " ".join(refs.tips) if max_commits is None else "")
        set_meta(workspace.db, "scanned", iso_time(time.time()))
        set_meta(workspace.db, "looked", repr(looked))
    remember_repository(workspace)
    counts = sessions, len(intake.updated), commits, new_commits(), matched
    seconds = round(time.monotonic() - started, 2)
    return ScanReport(str(workspace.root), *counts, warnings + copies.warnings, seconds), has_erased


def _match(workspace: Workspace, checkouts: Checkouts, max_commits: int | None) -> int:
    retry_incomplete(workspace)
    news = bool(get_meta(workspace.db, FOLLOW_UP_DUE))
    relocate_edits(workspace.db, checkouts, news=news)
    if news:
        find_makers(workspace.db)
        remove_borrowed_requests(workspace.db)
        set_meta(workspace.db, FOLLOW_UP_DUE, "")
    return match_pending(workspace, max_commits)


def _warnings(workspace: Workspace, sources: list[Transcript], has_new_policy: bool) -> list[str]:
    unreadable = (seen for seen in sources if seen.state == UNREADABLE)
    warnings = [f"Cannot read {seen.source.path}: {seen.problem}." for seen in unreadable]
    warnings += damage_warnings(Archive(workspace.private_folder))
    warnings += setting_mistakes(workspace)
    if has_new_policy:  # these may be as meant, so they are not repeated
        warnings += setting_doubts(workspace, own_only=True)
    return warnings


def _scan_other_clones(workspace: Workspace) -> list[str]:
    """What is erased here must not wait in another clone for its next use."""
    warnings = []
    for clone in other_clones(workspace.private_folder):
        try:
            if not clone.is_gone:
                with Workspace(clone.path, parallel=workspace.parallel) as other:
                    _scan(other)
        except (LoreError, OSError, sqlite3.Error) as error:
            warnings.append(f"The clone at {clone.path} erases it at its next scan ({error})")
    return warnings


def rebuild(workspace: Workspace) -> ScanReport:
    """Empty the index, and fill it again from the archive, the transcripts and git."""
    with scan_lock(workspace):
        erase(workspace.db)
    return scan(workspace)


def _apply_rejections(workspace: Workspace) -> None:
    db, corrections = workspace.db, Corrections.load(workspace.private_folder)
    applied = set(map(tuple, json.loads(get_meta(db, "rejected") or "[]")))
    if changed := {rejection[0] for rejection in applied ^ corrections.rejected}:
        with transaction(db):
            unsettle_changes_to(db, changed)
            set_meta(db, "rejected", json.dumps(sorted(corrections.rejected)))
