"""Finds the deliberate lines among traced ones. Every front end's mark starts here."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from lore_matcher.keys import keys_of, rejection_key
from lore_matcher.model import STRONG
from lore_why.explain.excerpts import GROUNDS, LARGEST_EDIT, LIMIT, WEIGHTS, Excerpt, Purpose
from lore_why.language.code import has_behaviour
from lore_why.queries.commits import describe_commit
from lore_why.queries.deliberate.returns import as_restored, put_back_by_commits, put_back_by_edits
from lore_why.queries.tracing import SourceFile, Trace
from lore_why.store.edits import added_lines, edit_facts
from lore_why.store.mutes import Mute, load_mutes
from lore_why.store.purposes import judged_lines, put_judged_lines
from lore_why.store.sessions import short_id
from lore_why.store.tables import keep_unless_changed, outside_changes
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time, shorten


@dataclass(slots=True)
class Deliberate:
    """Lines of a file that are there on purpose, for one reason."""

    file: str
    lines: list[int]
    ground: str  # a key of GROUNDS
    cause: str  # the same in words
    weight: float
    quotes: list[Excerpt]  # the reason first
    commit: str | None
    date: str
    session_id: str | None = None  # none if a person put the lines back
    agent: str | None = None
    address: str | None = None  # what `lore show` takes
    shared_by: str | None = None
    muted: bool = False


def mute_of(file: SourceFile, trace: Trace) -> Mute:
    return trace.spot.path, _key(file, trace.line)


def unmuted_marks(
    workspace: Workspace, file: SourceFile, traces: Iterable[Trace]
) -> list[Deliberate]:
    return [mark for mark in Marker(workspace).marks(file, traces) if not mark.muted]


def grounds_of(workspace: Workspace, file: SourceFile, traces: Iterable[Trace]) -> dict[int, str]:
    """By unmuted line. It is quicker, since no words are looked up for lines that came back."""
    marks = Marker(workspace, quoting=False).marks(file, traces)
    return {line: mark.ground for mark in marks if not mark.muted for line in mark.lines}


class Marker:
    """For one question. Judging an edit takes some 30 ms, so the index keeps the verdicts."""

    def __init__(
        self, workspace: Workspace, until: float = math.inf, *, quoting: bool = True
    ) -> None:
        """No edit after `until` counts as having put a line back."""
        self._workspace, self._until, self._quoting = workspace, until, quoting
        self._mutes = load_mutes(workspace.private_folder)
        self._judged: dict[str, Any] = {}  # by edit, since a busy index may not take them
        self.is_complete = True  # false once a deadline has left an edit unjudged

    def marks(
        self,
        file: SourceFile,
        traces: Iterable[Trace],
        deadline: float = math.inf,
        *,
        exact: bool = False,
    ) -> list[Deliberate]:
        """In the order of the file. `deadline` is by the monotonic clock; small edits go first.

        Lines share a mark if they have its first quotation, or with `exact` all of them.
        """
        workspace = self._workspace
        if workspace.policy.excludes(file.path):
            return []
        traces = [x for x in traces if has_behaviour(file.path, file.lines[x.line - 1])]
        writers = {x.line: _writer(x) for x in traces if _writer(x)}
        restorers = put_back_by_edits(workspace.db, file, [x.line for x in traces], self._until)
        restored = self._purposes(file, restorers, deadline, restored=True)
        purposes = self._purposes(file, writers, deadline, restored=False) | restored
        returns = {x.line: as_restored(workspace.db, x) for x in traces}
        removers = put_back_by_commits(workspace, list(returns.values()))
        writers |= {line: _writer(returns[line]) for line in removers}
        found: dict[object, Deliberate] = {}
        for written in (x for x in traces if x.line in purposes or x.line in removers):
            line, muted = written.line, mute_of(file, written) in self._mutes
            trace = returns[line] if (remover := removers.get(line)) else written
            quotes = () if remover else purposes[line].quotes[: None if exact else 1]
            reason = (trace.spot.sha, remover) if remover else tuple(x.text for x in quotes)
            if (reason, muted) not in found:
                purpose = self._put_back(file, trace) if remover else purposes[line]
                edit_id = (restorers if line in restored and not remover else writers).get(line)
                found[reason, muted] = mark = self._described(file, trace, purpose, edit_id)
                mark.muted = muted
                if remover:
                    mark.cause = (
                        f"commit {remover[:7]} removed it, and {trace.spot.sha[:7]} put it back"
                    )
            found[reason, muted].lines.append(line)
        return list(found.values())

    def _purposes(
        self, file: SourceFile, edits: dict[int, str], deadline: float, *, restored: bool
    ) -> dict[int, Purpose]:
        """`edits` has the one to judge for each line."""
        db, by_edit = self._workspace.db, defaultdict(list)
        for line, edit_id in edits.items():
            by_edit[edit_id].append(line)
        sizes, before = added_lines(db, list(by_edit)), outside_changes(db)
        found: dict[int, Purpose] = {}
        new: dict[str, object] = {}
        for edit_id in sorted(
            (x for x in sizes if sizes[x] <= LARGEST_EDIT), key=sizes.__getitem__
        ):
            names = {n: _key(file, n) + "+" * restored for n in by_edit[edit_id]}
            judged = judged_lines(db, edit_id) | self._judged.get(edit_id, {})
            if texts := {
                name: file.lines[n - 1] for n, name in names.items() if name not in judged
            }:
                if time.monotonic() > deadline:
                    self.is_complete = False
                else:
                    new[edit_id] = judged = judged | self._judge(edit_id, texts, restored)
            found |= {line: _purpose(judged[x]) for line, x in names.items() if judged.get(x)}
        if new:
            self._judged |= new
            keep_unless_changed(db, before, lambda: put_judged_lines(db, new))
        return found

    def _judge(self, edit_id: str, texts: dict[str, str], restored: bool) -> dict[str, object]:
        from lore_why.explain.explanation import purposes_of

        lines = [self._workspace.redactor.text(text) for text in texts.values()]
        purposes = purposes_of(self._workspace.db, edit_id, lines, restored=restored)
        return {name: x and asdict(x) for name, x in zip(texts, purposes, strict=True)}

    def _described(
        self, file: SourceFile, trace: Trace, purpose: Purpose, edit_id: str | None
    ) -> Deliberate:
        db, sha = self._workspace.db, trace.spot.sha
        facts = purpose.ground, GROUNDS[purpose.ground], purpose.weight, purpose.quotes, sha or None
        if not edit_id:
            return Deliberate(file.path, [], *facts, describe_commit(self._workspace, sha).date)
        edit = edit_facts(db, edit_id)
        address = f"{short_id(db, edit.session_id)}:{edit.turn}"
        writer = edit.session_id, edit.agent, address, edit.shared_by or None
        return Deliberate(file.path, [], *facts, iso_time(edit.time), *writer)

    def _put_back(self, file: SourceFile, trace: Trace) -> Purpose:
        from lore_why.queries.crediting import Credits

        commit = describe_commit(self._workspace, trace.spot.sha)
        message = shorten(". ".join(filter(None, (commit.subject, commit.body))), LIMIT)
        quotes = [Excerpt("assistant", message, "commit", 0)]
        text = self._workspace.redactor.text(file.lines[trace.line - 1])
        if self._quoting and (credit := Credits(self._workspace).explained(trace.run, [text])):
            request = Excerpt("user", credit.prompt, "request", credit.turn)
            quotes[:0] = [x for x in (credit.because, request) if x and x.text]
        return Purpose("restored", WEIGHTS["restored"], list({x.text: x for x in quotes}.values()))


def _writer(trace: Trace) -> str:
    return trace.run.edit_id if trace.run and trace.run.confidence >= STRONG else ""


def _key(file: SourceFile, line: int) -> str:
    return rejection_key(keys_of([file.lines[line - 1]])[0])


def _purpose(fields: dict[str, Any]) -> Purpose:
    return Purpose(fields["ground"], fields["weight"], [Excerpt(**x) for x in fields["quotes"]])
