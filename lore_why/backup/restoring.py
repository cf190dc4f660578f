"""Merges a backup into what is here. Running it again completes one that was cut short."""

import filecmp
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from lore_parsers.agent import Record
from lore_parsers.registry import AGENTS, load_agent
from lore_why.backup.saving import NOTES, BackupManifest, first_commits
from lore_why.backup.unpacking import unpack
from lore_why.corrections import erase_derived
from lore_why.distill.bookmarks import Bookmarks, Mark
from lore_why.errors import LoreError
from lore_why.files import private_folder, write_atomically
from lore_why.notes import folders
from lore_why.scan.run import scan, scan_lock
from lore_why.share.withholding import changing_state
from lore_why.store.archive import Archive, DamagedArchiveError, slug
from lore_why.store.corrections import Corrections, load_checkouts, save_checkouts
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
    folder, report = private_folder(workspace.private_folder), Restored()
    with tempfile.TemporaryDirectory(prefix=".restore-", dir=folder) as scratch:
        manifest = unpack(backup, Path(scratch))
        ours, theirs = first_commits(workspace.repo), manifest.first_commits
        if ours and theirs and ours.isdisjoint(theirs) and not force:
            raise LoreError(
                f"{backup} is of a repository with another history; restore it there, or pass "
                "--force if this one's history was rewritten.",
                "refused",
            )
        with scan_lock(workspace):
            forgotten = _merge_decisions(folder, manifest, report)
            _merge_sessions(Archive(Path(scratch)), Archive(folder), forgotten, report)
            _merge_notes(workspace, Path(scratch, NOTES), report)
    report.warnings += scan(workspace).warnings
    for session_id in forgotten:
        erase_derived(workspace, session_id)
    return report


def _merge_decisions(folder: Path, manifest: BackupManifest, report: Restored) -> set[str]:
    """Returns the sessions that either side has forgotten."""
    corrections = Corrections.load(folder)
    checkouts, bookmarks = load_checkouts(folder), Bookmarks(folder)
    with changing_state(folder) as state:
        state.withheld |= manifest.withheld - state.released
    forgotten = manifest.forgotten - corrections.forgotten
    report.corrections = len(forgotten) + len(manifest.rejected - corrections.rejected)
    if erased := sorted(Archive(folder).listing().keys() & set(map(slug, forgotten))):
        report.warnings.append(
            f"Erased {count(len(erased), 'session')} that you had forgotten: {', '.join(erased)}."
        )
    corrections.forgotten |= forgotten
    corrections.rejected |= manifest.rejected
    corrections.save(folder)
    save_checkouts(folder, manifest.checkouts | checkouts)
    for name, saved in manifest.distilled.items():
        mark = bookmarks.get(name)
        bookmarks.put(
            name, Mark(max(mark.distilled, saved.distilled), max(mark.drafted, saved.drafted))
        )
    return corrections.forgotten


def _merge_sessions(backup: Archive, here: Archive, forgotten: set[str], report: Restored) -> None:
    present, unwanted = here.listing(), set(map(slug, forgotten))
    for key, names in backup.listing().items():
        if key not in unwanted:
            changes = [_merge_file(backup, here, name) for name in names]
            if key not in present:
                report.added += 1
            elif any(changes):
                report.merged += 1
            else:
                report.unchanged += 1


def _merge_file(backup: Archive, here: Archive, name: str) -> bool:
    source, target = backup.folder / name, here.folder / name
    if not target.exists():
        write_atomically(target, source.read_bytes())
        return True
    if filecmp.cmp(source, target, shallow=False):
        return False
    header = saved = backup.header(name)
    ours: list[Record] = []
    damaged = True
    with suppress(DamagedArchiveError):
        local = here.header(name)
        for record in here.records(name):
            ours.append(record)
        header, damaged = local, False
    if damaged:
        here.set_aside(name)
    merged = _merged(header.agent, list(backup.records(name)), ours)
    if merged == ours and not damaged:
        return False
    if header.policy != saved.policy or damaged:
        header.policy = ""  # so that the scan applies today's rules to all of it
    header.cursor = ""
    with here.writing(header) as writer:
        for record in merged:
            writer.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
    return True


def _merged(agent: str, saved: list[Record], ours: list[Record]) -> list[Record]:
    """The backup is the earlier reading, unless it starts as ours does and goes further."""
    further = saved[:1] == ours[:1] and len(saved) > len(ours)
    earlier, later = (ours, saved) if further else (saved, ours)
    return list(load_agent(agent).merge(earlier, later)) if agent in AGENTS else later


def _merge_notes(workspace: Workspace, saved: Path, report: Restored) -> None:
    for source in sorted(path for path in saved.rglob("*.md") if path.is_file()):
        name, data = source.relative_to(saved), source.read_bytes()
        target = folders.private_notes(workspace) / name
        if (workspace.root / folders.NOTES / name).exists():
            continue  # it has been accepted since
        if not target.exists():
            write_atomically(target, data)
            report.notes += 1
        elif target.read_bytes() != data:
            write_atomically(beside := target.with_name(f"{target.name}.restored"), data)
            report.warnings.append(
                f"Kept {target} as it is; the backup's version is {beside.name}."
            )
