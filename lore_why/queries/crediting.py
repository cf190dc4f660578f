"""Turns traced lines and the matcher's runs into credits. Every answer about lines starts here."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache
from itertools import groupby

from lore_matcher.model import FLOOR_LINES, STRONG, Attribution, Method
from lore_why.git.notes import has_notes
from lore_why.queries.credit import Credit, Request, SessionCredit
from lore_why.queries.tracing import SourceFile, Trace
from lore_why.store.attributions import stored_runs, tier
from lore_why.store.edits import add_requests, edit_facts, known_request
from lore_why.store.tables import keep_unless_changed, outside_changes
from lore_why.store.workspace import Workspace
from lore_why.text import count, iso_time

_METHODS = {
    Method.EXACT: "its edit has this text",
    Method.WRAPPED: "its edit has this text, wrapped differently",
    Method.SUBSTITUTED: "its search and replace gives it",
    Method.FUZZY: "its edit has nearly this text",
    Method.MOVED: "it wrote this text to another file",
    Method.LATE: "its edit has this text, but is dated after the commit",
}


class Credits:
    """For one question: it remembers each edit that it has read."""

    def __init__(
        self, workspace: Workspace, *, include_weak: bool = False, shared_only: bool = False
    ) -> None:
        self._workspace, self._shared_only = workspace, shared_only
        self._least = 0.0 if include_weak else STRONG
        self._facts = cache(lambda edit_id: edit_facts(workspace.db, edit_id))
        self._requests: dict[str, str] = {}

    def of_lines(self, file: SourceFile, traces: list[Trace]) -> dict[int, Credit]:
        """By the line's number in `file`. Where lore has no attribution, git-ai may have a note."""
        self.requests_for({x.run.edit_id for x in traces if x.run and self._shows(x.run)})
        found = self.noted(file, traces)
        for run, group in groupby(traces, lambda trace: trace.run):
            if credit := self.of_run(run):
                found.update((trace.line, credit) for trace in group)
        return found

    def noted(self, file: SourceFile, traces: list[Trace]) -> dict[int, Credit]:
        """What git-ai says of the lines that have no attribution."""
        rest = [x for x in traces if x.spot.sha and not (x.run and self._shows(x.run))]
        if not (rest and has_notes(self._workspace.repo)):
            return {}
        from lore_why.queries.git_ai.lookup import look_up

        return dict(look_up(self._workspace, file, rest))

    def requests_for(self, edit_ids: Collection[str]) -> dict[str, str]:
        """Each takes a millisecond or two to find, so the index keeps them."""
        db = self._workspace.db
        before = outside_changes(db)
        new = {x: self._request(x) for x in edit_ids if known_request(db, x) is None}
        if new:
            keep_unless_changed(db, before, lambda: add_requests(db, new))
        return {edit_id: self._request(edit_id) for edit_id in edit_ids}

    def _request(self, edit_id: str) -> str:
        if edit_id not in self._requests:
            if (prompt := known_request(self._workspace.db, edit_id)) is None:
                from lore_why.explain.explanation import request_for

                prompt = request_for(self._workspace.db, edit_id)
            self._requests[edit_id] = prompt
        return self._requests[edit_id]

    def may_quote(self, shared_by: str | None) -> bool:
        return bool(shared_by) or not self._shared_only

    def _shows(self, run: Attribution) -> bool:
        return run.confidence >= self._least and self.may_quote(self._facts(run.edit_id).shared_by)

    def of_run(self, run: Attribution | None) -> SessionCredit | None:
        """Without excerpts. None for a match that is too weak to show."""
        if not (run and self._shows(run)):
            return None
        edit = self._facts(run.edit_id)
        return SessionCredit(
            source="shared" if edit.shared_by else "session",
            agent=edit.agent,
            session_id=run.session_id,
            model=edit.model,
            author=edit.shared_by or None,
            prompt=self._request(run.edit_id),
            evidence=_evidence(run),
            confidence=run.confidence,
            tier=tier(run.confidence),
            via=run.via,
            turn=edit.turn,
            date=iso_time(edit.time),
            title=edit.title,
            subagent=bool(edit.thread),
            shared_by=edit.shared_by or None,
        )

    def explained(self, run: Attribution | None, code: list[str]) -> SessionCredit | None:
        """With the excerpts about `code`: the line asked about, then those around it."""
        if not (run and self._shows(run)):
            return None
        from lore_why.explain.explanation import explain

        told = explain(self._workspace.db, run.edit_id, run.path, code)
        self._requests.setdefault(run.edit_id, told.prompt)
        credit = self.of_run(run)
        return credit and replace(
            credit, prompt=told.prompt, excerpts=told.excerpts, because=told.because
        )

    def behind_commit(self, sha: str, path: str | None = None) -> list[Request]:
        runs = stored_runs(self._workspace.db, sha, path)
        found = ((self.of_run(run), run.last - run.first + 1) for run in runs)
        return requests_of((credit, lines) for credit, lines in found if credit)


def requests_of(credited: Iterable[tuple[SessionCredit, int]]) -> list[Request]:
    """From credits, each with its number of lines. Those that explain most come first."""
    requests: dict[tuple[str, str], Request] = {}
    for credit, lines in credited:
        new = Request(credit.session_id, credit.agent, credit.turn, credit.prompt, 0, "", 0)
        request = requests.setdefault((credit.session_id, credit.prompt), new)
        request.turn = min(request.turn, credit.turn)
        request.lines += lines
        request.confidence = max(request.confidence, credit.confidence)
        request.tier = tier(request.confidence)
    return sorted(requests.values(), key=lambda request: -request.lines)


def _evidence(run: Attribution) -> str:
    found = _METHODS[Method(run.method)]
    if run.via == "sha":
        return f"the session made the commit, and {found}"
    only = "only " if run.shared < FLOOR_LINES and run.confidence < STRONG else ""
    return f"{found}; {only}{count(run.shared, 'distinctive line')} in common"
