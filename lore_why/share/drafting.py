"""Decides what is shared of each of the user's own sessions."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import groupby
from sqlite3 import Row
from typing import Literal

from lore_matcher.model import STRONG, Method
from lore_parsers.events import Role
from lore_why.git.diffs import commit_diffs
from lore_why.privacy.homes import HomeFilter
from lore_why.queries.explain.explanation import Excerpt
from lore_why.share.accounts import Question, Told, ask_all
from lore_why.share.code import ShownFile, Written, all_lines
from lore_why.share.document import (
    VERSION,
    Account,
    Document,
    Heading,
    Passage,
    Run,
    SharedCommit,
    SharedEdit,
    Step,
    digest,
)
from lore_why.store.corrections import load_checkouts
from lore_why.text import shorten
from lore_why.workspace import Workspace

_OWN_RUNS = f"""
    SELECT attributions.* FROM attributions JOIN sessions ON id = session_id
    JOIN commits USING (sha)
    WHERE shared_by = '' AND confidence >= {STRONG} ORDER BY commit_time, sha, path, first"""
_COMMITS_MADE = """
    SELECT turn, started, made.time, made.sha AS printed, commits.sha, commits.subject
    FROM commits_made AS made JOIN steps USING (session_id, seq)
    JOIN anchors USING (session_id) JOIN commits ON commits.sha = anchors.sha
    WHERE session_id = ? AND NOT replayed AND (commits.subject = made.subject
        OR (made.sha != '' AND substr(commits.sha, 1, length(made.sha)) = made.sha))
    ORDER BY seq, commits.sha"""
_ROLES = set(map(str, Role))


class Drafter:
    def __init__(self, workspace: Workspace, public: set[str], kept_back: Collection[str]) -> None:
        """Only lines of the commits in `public` are explained, and none of `kept_back` sessions."""
        self._workspace, self._public, self._kept_back = workspace, public, kept_back
        self._without_homes = lru_cache(1024)(HomeFilter(load_checkouts(workspace.private_folder)))
        runs = [x for x in workspace.db.execute(_OWN_RUNS) if x["session_id"] not in kept_back]
        self._runs = [run for run in runs if run["sha"] in public]
        self.unpushed = {run["sha"] for run in runs} - public

    def documents(self, whole: Collection[str]) -> Iterator[Document]:
        """One for each session, even if nothing of it is to be shared."""
        written = self._written()
        questions = {
            edit: Question(*edit, tuple(all_lines(hunk.added for hunk in code.hunks)))
            for edits in written.values()
            for edit, code in edits.items()
        }
        told = ask_all(self._workspace, questions.values(), self._kept_back)
        query = "SELECT * FROM sessions WHERE shared_by = '' ORDER BY started, id"
        own = self._workspace.db.execute(query).fetchall()
        for session in (session for session in own if session["id"] not in self._kept_back):
            name = session["id"]
            heading = Heading(VERSION, name, session["agent"], shorten(session["model"], 100))
            document = Document(heading, commits=self._commits(name))
            for edit, code in written[name].items():
                self._add_edit(document, questions[edit], code, told[questions[edit]])
            document.edits.sort(key=lambda edit: (edit.time, edit.id, edit.path))
            if name in whole:
                # A title sums up the session, turns that wrote nothing included.
                heading.title = shorten(self._without_homes(session["title"]), 200)
                heading.whole, document.steps = True, list(self._steps(name))
            yield document

    def _written(self) -> dict[str, dict[tuple[str, str], Written]]:
        by_commit = {sha: list(runs) for sha, runs in groupby(self._runs, lambda run: run["sha"])}
        paths = {run["path"] for run in self._runs}
        found: dict[str, dict[tuple[str, str], Written]] = defaultdict(lambda: defaultdict(Written))
        for diff in commit_diffs(self._workspace.repo, list(by_commit), paths.__contains__):
            files = {file.path: file for file in diff.files}
            for path, runs in groupby(by_commit[diff.sha], lambda run: run["path"]):
                if path in files:
                    shown = ShownFile(files[path], self._clean_code)
                    for run in runs:
                        hunk = shown.hunk(run["first"], run["last"])
                        found[run["session_id"]][run["edit_id"], path].add(_run(run), hunk)
        return found

    def _clean_code(self, text: bytes) -> str:
        return self._without_homes(self._workspace.redactor.plain(text).decode("utf-8", "replace"))

    def _add_edit(self, document: Document, question: Question, code: Written, told: Told) -> None:
        query = """SELECT turn, edits.time, tool, thread FROM edits
                   JOIN steps USING (session_id, seq) WHERE id = ?"""
        turn, time, tool, thread = self._workspace.db.execute(query, (question.edit_id,)).fetchone()
        accounts = []
        for explanation, lines in told:
            request = Excerpt("user", explanation.prompt, "request", turn)
            prompt, *excerpts = (self._quote(document, x) for x in (request, *explanation.excerpts))
            accounts.append(Account(prompt, excerpts, [(first, last) for first, last in lines]))
        facts = question.edit_id, turn, time, question.path, tool, bool(thread)
        document.edits.append(SharedEdit(*facts, code.hunks, code.runs, accounts))

    def _quote(self, document: Document, excerpt: Excerpt) -> str:
        text = self._without_homes(excerpt.text)
        name = digest(f"{excerpt.turn} {excerpt.kind} {text}".encode())
        role: Literal["user", "assistant"] = "user" if excerpt.role == "user" else "assistant"
        document.add(Passage(name, excerpt.turn, role, excerpt.kind, text))
        return name

    def _commits(self, session_id: str) -> list[SharedCommit]:
        rows = self._workspace.db.execute(_COMMITS_MADE, (session_id,))
        found: dict[tuple[float, str], SharedCommit] = {}
        for turn, started, time, printed, sha, subject in rows:
            exact = sha if printed and sha.startswith(printed) else None
            if sha in self._public and (exact or (time, subject) not in found):
                made = SharedCommit(turn, started, time, exact, self._without_homes(subject))
                found[time, subject] = made
        return list(found.values())

    def _steps(self, session_id: str) -> Iterator[Step]:
        """Not the history that a fork copied, which is another session's to share or withhold."""
        query = """SELECT turn, time, role, thread, text, output, failed FROM steps
                   WHERE session_id = ? AND NOT replayed AND NOT marked ORDER BY seq"""
        for turn, time, role, thread, *texts, failed in self._workspace.db.execute(
            query, (session_id,)
        ):
            if role in _ROLES or role == "command":
                speaker = Role(role) if role in _ROLES else None
                text, output = map(self._without_homes, texts)
                yield Step(turn, time, speaker, bool(thread), text, output, bool(failed))


def _run(row: Row) -> Run:
    facts = row["confidence"], row["via"], Method(row["method"]), row["shared"]
    return Run(row["sha"], row["first"], row["last"], *facts)
