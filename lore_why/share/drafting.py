"""Decides what is shared of each of the user's own sessions."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from sqlite3 import Row

from lore_matcher.model import STRONG, Method
from lore_parsers.events import Role
from lore_why.git.diffs import commit_diffs
from lore_why.privacy.homes import HomeFilter
from lore_why.share.accounts import Narrator
from lore_why.share.code import ShownFile, Written
from lore_why.share.document import (
    VERSION,
    Document,
    Heading,
    Run,
    SharedCommit,
    SharedEdit,
    Step,
)
from lore_why.store.corrections import load_checkouts
from lore_why.text import shorten
from lore_why.workspace import Workspace

_OWN_RUNS = f"""
    SELECT attributions.* FROM attributions JOIN sessions ON id = session_id JOIN commits USING (sha)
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
        self._without_homes = HomeFilter(load_checkouts(workspace.private_folder))
        runs = [x for x in workspace.db.execute(_OWN_RUNS) if x["session_id"] not in kept_back]
        self._runs = [run for run in runs if run["sha"] in public]
        self.unpushed = {run["sha"] for run in runs} - public

    def documents(self, whole: Collection[str]) -> Iterator[Document]:
        """One for each session, even if nothing of it is to be shared."""
        db, written = self._workspace.db, self._written()
        own = db.execute("SELECT * FROM sessions WHERE shared_by = '' ORDER BY started, id")
        sessions = [session for session in own if session["id"] not in self._kept_back]
        for done, session in enumerate(sessions, 1):
            name = session["id"]
            heading = Heading(VERSION, name, session["agent"], shorten(session["model"], 100))
            document = Document(heading, commits=self._commits(name))
            narrator = Narrator(db, document, self._without_homes)
            for (edit_id, path), code in written[name].items():
                document.edits.append(self._edit(narrator, edit_id, path, code))
            document.edits.sort(key=lambda edit: (edit.time, edit.id, edit.path))
            if name in whole:
                # A title sums up the session, turns that wrote nothing included.
                heading.title = shorten(self._without_homes(session["title"]), 200)
                heading.whole, document.steps = True, list(self._steps(name))
            yield document
            self._workspace.progress("Choosing what to share", done, len(sessions))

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

    def _edit(self, narrator: Narrator, edit_id: str, path: str, code: Written) -> SharedEdit:
        query = """SELECT turn, edits.time, tool, thread FROM edits JOIN steps USING (session_id, seq)
                   WHERE id = ?"""
        turn, time, tool, thread = self._workspace.db.execute(query, (edit_id,)).fetchone()
        told = narrator.tell(edit_id, turn, path, code.hunks)
        return SharedEdit(
            edit_id, turn, time, path, tool, bool(thread), code.hunks, code.runs, *told
        )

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
