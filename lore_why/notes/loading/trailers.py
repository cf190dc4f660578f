"""Turns the Constraint, Directive and Rejected trailers of HEAD's history into read-only notes."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from lore_why.git.changes import changes_by
from lore_why.git.messages import messages_matching
from lore_why.language.trailer_keys import Trailer
from lore_why.language.trailers import read_trailers, split_rejected
from lore_why.notes.loading.following_head import follow_head
from lore_why.notes.loading.reverts import MENTION, Reverts
from lore_why.notes.model import Note
from lore_why.notes.rows import AnchorRow, LinkRow, NoteRow, TableRow
from lore_why.notes.tables import NoteTables
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time

_KINDS = {"Constraint": "constraint", "Directive": "constraint", "Rejected": "rejected-approach"}
_MENTION = f"(constraint|directive|rejected|supersedes) ?:|{MENTION}"


@dataclass(frozen=True)
class _Commit:
    sha: str
    authored: str
    committed: str
    message: str
    trailers: list[Trailer]

    def names(self, key: str) -> list[str]:
        values = (trailer.value.lower() for trailer in self.trailers if trailer.key == key)
        return [name for value in values for name in re.findall(r"[^\s,;()]+", value)]

    def links(self, relation: str, source: str, targets: Iterable[str]) -> list[LinkRow]:
        moments = {"valid_from": self.authored, "recorded_at": self.committed}
        return [
            LinkRow(origin=self.sha, relation=relation, id=source, target=target, **moments)
            for target in targets
        ]


def load_trailers(tables: NoteTables, stamp: str) -> None:
    workspace = tables.workspace
    basis = workspace.redactor.fingerprint
    kinds = (NoteRow, AnchorRow, LinkRow)
    follow_head(tables, "trailers", kinds, basis, partial(trailer_rows, workspace))
    tables.set_state("trailers", stamp)


def trailer_rows(workspace: Workspace, revisions: list[str]) -> list[TableRow]:
    """`revisions` are a commit, and then any to leave out with their ancestors."""
    rows: list[TableRow] = []
    reverts = Reverts(workspace.repo, revisions[0])
    anchored = set()
    for commit in _commits(workspace, revisions):
        notes = [_note(commit, trailer) for trailer in commit.trailers if trailer.key in _KINDS]
        rows += [NoteRow(origin=commit.sha, id=x.id, data=json.dumps(vars(x))) for x in notes]
        successor = notes[0].id if notes else commit.sha[:12]
        rows += commit.links("supersedes", successor, commit.names("Supersedes"))
        rows += commit.links("reverts", commit.sha, reverts.undone_by(commit.sha, commit.message))
        if notes:
            anchored.add(commit.sha)
    # The first commit of a shallow clone seems to have added every file.
    anchored -= workspace.repo.shallow_boundary()
    return rows + [
        AnchorRow(origin=x.commit, form="commit", target=x.new, detail="", time=iso_time(x.time))
        for x in changes_by(workspace.repo, sorted(anchored))
        if not x.new.startswith(".lore/")
    ]


def _commits(workspace: Workspace, revisions: list[str]) -> list[_Commit]:
    commits = []
    for sha, authored, committed, message in messages_matching(workspace.repo, revisions, _MENTION):
        # Values only: a pattern in the repository's config must not be able to hide a key.
        trailers = [Trailer(key, workspace.redactor.text(x)) for key, x in read_trailers(message)]
        moments = (iso_time(authored), iso_time(committed))
        commits.append(_Commit(sha, *moments, message, trailers))
    return commits


def _note(commit: _Commit, trailer: Trailer) -> Note:
    title, body = trailer.value, ""
    if trailer.key == "Rejected":
        title, body = split_rejected(trailer.value)
    # The author's date outlives an amend, a rebase and a cherry-pick, as the sha does not.
    identity = f"{commit.authored} {trailer.key} {trailer.value}"
    return Note(
        id="t" + hashlib.sha256(identity.encode()).hexdigest()[:9],
        kind=_KINDS[trailer.key],
        title=title or body,
        body=body if title else "",
        status="active",
        anchors=[],  # kept once for the whole commit
        source="trailer",
        valid_from=commit.authored,
        recorded_at=commit.committed,
        supersedes=commit.names("Supersedes"),
        commit=commit.sha,
        trailer=trailer.key,
        lore_ids=commit.names("Lore-id"),
    )
