"""Merges a backup into what is here. Running it again completes one that was cut short."""

from dataclasses import dataclass, field
from pathlib import Path

from lore_why.backup.layout import BackupManifest, first_commits
from lore_why.backup.unpacking import scratch_folder, unpack
from lore_why.errors import LoreError
from lore_why.git.history import read_refs
from lore_why.notes import private
from lore_why.scan.checkouts import Checkouts
from lore_why.scan.cleaning import PrivacyRules
from lore_why.scan.copying import Copies
from lore_why.scan.mending import merge_file
from lore_why.scan.run import scan, scan_lock
from lore_why.store import decisions
from lore_why.store.archive import Archive, slug
from lore_why.store.corrections import Corrections
from lore_why.store.workspace import Workspace
from lore_why.text import count


@dataclass(slots=True)
class Restored:
    added: int = 0  # sessions
    merged: int = 0
    unchanged: int = 0
    notes: int = 0
    corrections: int = 0
    warnings: list[str] = field(default_factory=list)


def restore(workspace: Workspace, backup: Path, *, force: bool = False) -> Restored:
    report = Restored()
    with scan_lock(workspace), scratch_folder(workspace.private_folder) as scratch:
        manifest = unpack(backup, scratch, any_size=force)
        ours, theirs = first_commits(workspace.repo), manifest.first_commits
        if ours and theirs and ours.isdisjoint(theirs) and not force:
            raise LoreError(
                f"{backup} is of a repository with another history; restore it there, or pass "
                "--force if this one's history was rewritten.",
                "refused",
            )
        _clear_damaged_decisions(workspace, report)
        _merge_decisions(workspace, manifest, report)
        _merge_sessions(workspace, Archive(scratch), report)
        report.notes, warnings = private.take_in(workspace, scratch)
    report.warnings += warnings + scan(workspace).warnings
    return report


def _clear_damaged_decisions(workspace: Workspace, report: Restored) -> None:
    folder = workspace.private_folder
    if decisions.damaged_files(folder):
        Copies(workspace, read_refs(workspace.repo)).take_decisions()
    for name in decisions.damaged_files(folder):
        decisions.set_aside(folder, name)
        report.warnings.append(
            f"{folder / name} was damaged and is set aside; what you decided after the backup "
            "is not in the new one."
        )


def _merge_decisions(workspace: Workspace, manifest: BackupManifest, report: Restored) -> None:
    folder = workspace.private_folder
    corrections = Corrections.load(folder)
    forgotten = manifest.forgotten - corrections.forgotten
    report.corrections = len(forgotten) + len(manifest.rejected - corrections.rejected)
    if erased := sorted(Archive(folder).listing().keys() & set(map(slug, forgotten))):
        report.warnings.append(
            f"Erased {count(len(erased), 'session')} that you had forgotten: {', '.join(erased)}."
        )
    decisions.merge_decisions(folder, manifest)
    workspace.reload_policy()


def _merge_sessions(workspace: Workspace, backup: Archive, report: Restored) -> None:
    here = Archive(workspace.private_folder)
    rules = PrivacyRules.of(workspace.policy, Checkouts(workspace, read_refs(workspace.repo)).roots)
    present, unwanted = here.listing(), set(map(slug, workspace.policy.forgotten))
    for key, names in backup.listing().items():
        if key not in unwanted:
            changes = [merge_file(backup, here, name, rules) for name in names]
            if key not in present:
                report.added += 1
            elif any(changes):
                report.merged += 1
            else:
                report.unchanged += 1
