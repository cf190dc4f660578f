"""Writes authorship notes for history that git-ai did not see being made."""

from dataclasses import dataclass

from lore_parsers.registry import git_ai_name
from lore_why.export.written import WrittenCommit, written_commits
from lore_why.git import notes as notes_ref
from lore_why.queries.git_ai.authorship import (
    MARK,
    SCHEMA,
    Attestation,
    Authorship,
    can_hold,
    digest,
    serialize,
    session_key,
)
from lore_why.store.workspace import Workspace


@dataclass(slots=True)
class ExportedNote:
    commit: str
    note: str


@dataclass(slots=True)
class GitAiExport:
    ref: str
    written: bool
    notes: list[ExportedNote]
    kept: list[str]  # commits that have a note already


def export_git_ai(workspace: Workspace, *, write: bool = False) -> GitAiExport:
    repo = workspace.repo
    commits = list(written_commits(workspace))
    parent = repo.commit_id(notes_ref.REF)
    taken = notes_ref.annotated(repo)
    found = ((commit.sha, _authorship(commit)) for commit in commits if commit.sha not in taken)
    notes = {sha: serialize(note) for sha, note in found if note.files}
    if write and notes:
        notes_ref.add_notes(repo, notes, parent)
    kept = [commit.sha for commit in commits if commit.sha in taken]
    return GitAiExport(notes_ref.REF, write, [ExportedNote(*x) for x in notes.items()], kept)


def _authorship(commit: WrittenCommit) -> Authorship:
    files: dict[str, list[Attestation]] = {}
    sessions = {}
    for path, writers in commit.files.items():
        for writer, ranges in writers.items() if can_hold(path) else ():
            tool = git_ai_name(writer.agent)
            key = session_key(tool, writer.id)
            agent = {"tool": tool, "id": writer.id, "model": writer.model or "unknown"}
            sessions[key] = {"agent_id": agent, "custom_attributes": MARK}
            # git-ai draws this part at random. A digest makes the preview equal what is written.
            trace = digest(f"{commit.sha} {key} {path}")
            files.setdefault(path, []).append(Attestation(f"{key}::t_{trace}", ranges))
    metadata = {"schema_version": SCHEMA, "base_commit_sha": commit.sha, "prompts": {}}
    return Authorship(files, {**metadata, "sessions": sessions})
