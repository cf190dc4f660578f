"""Records what `why` says of each shared line, so that the conversation itself can stay behind.

Asking about every line takes a while, so the answers are kept in the index.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection

import msgspec

from lore_why.explain.excerpts import Explanation
from lore_why.explain.explanation import explainer
from lore_why.explain.topic import terms
from lore_why.scan.workers import run_jobs
from lore_why.store.documents import SEAM, digest, surroundings
from lore_why.store.steps import EVIDENCE, hide_sessions, history_size, step_of_edit
from lore_why.store.tables import create_table, ensure_tables, transaction
from lore_why.store.workspace import Workspace
from lore_why.text import line_ranges

_JOB_LINES = 1500
# Of a longer edit, such as a generated file, evenly spaced lines answer for their neighbours.
_MAX_QUESTIONS = 1000
_ASIDES = ("earlier", *EVIDENCE)

# Each explanation of an edit, with the lines that it is for. The commonest comes first.
Told = list[tuple[Explanation, list[list[int]]]]


@dataclass(slots=True, frozen=True)
class Question:
    edit_id: str
    path: str
    lines: tuple[str, ...]


@dataclass(slots=True)
class _Job:
    root: Path
    kept_back: list[str]
    questions: list[Question]


def ask_all(
    workspace: Workspace, questions: Iterable[Question], kept_back: Collection[str]
) -> dict[Question, Told]:
    ensure_tables(workspace.db, "outgoing_", 5, _create)
    hidden = sorted(kept_back)
    keys = {question: _key(workspace.db, question, hidden) for question in questions}
    known = dict(workspace.db.execute("SELECT key, told FROM outgoing_accounts").fetchall())
    unknown = [question for question, key in keys.items() if key not in known]
    jobs = [_Job(workspace.root, hidden, batch) for batch in _batches(unknown)]
    answers = run_jobs(workspace, _answer, jobs, heavy=len(jobs) > 2)
    for done, (told, job) in enumerate(zip(answers, jobs, strict=True), 1):
        fresh = dict(zip((keys[question] for question in job.questions), told, strict=True))
        known |= fresh
        with transaction(db := workspace.db):
            db.executemany("INSERT OR REPLACE INTO outgoing_accounts VALUES (?, ?)", fresh.items())
        workspace.progress("Choosing excerpts", done, len(jobs))
    unused = "DELETE FROM outgoing_accounts WHERE key NOT IN (SELECT value FROM json_each(?))"
    workspace.db.execute(unused, (json.dumps(list(keys.values())),))
    return {question: msgspec.json.decode(known[key], type=Told) for question, key in keys.items()}


def _create(db: Connection) -> None:
    create_table(db, "outgoing_accounts", {"key": str, "told": bytes}, unique=["key"])


def _key(db: Connection, question: Question, kept_back: list[str]) -> str:
    """An explanation draws on the edit's turn and what precedes it, other sessions included."""
    steps, size, borrows = history_size(db, step_of_edit(db, question.edit_id))
    return digest(msgspec.json.encode([question, steps, size, borrows and kept_back]), 16)


def _batches(questions: list[Question]) -> Iterator[list[Question]]:
    batch, size = list[Question](), 0
    for question in questions:
        batch.append(question)
        if (size := size + len(question.lines)) >= _JOB_LINES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _answer(job: _Job) -> list[bytes]:
    with Workspace(job.root) as workspace:
        hide_sessions(workspace.db, job.kept_back)
        return [msgspec.json.encode(_tell(workspace.db, question)) for question in job.questions]


def _tell(db: Connection, question: Question) -> Told:
    lines, explain = question.lines, explainer(db, question.edit_id, question.path)
    about = terms("\n".join([question.path.rpartition(".")[0] or question.path, *lines]))
    stride = -(-len(lines) // _MAX_QUESTIONS) or 1
    found: dict[bytes, tuple[Explanation, list[tuple[int, int]]]] = {}
    for number in range(0, len(lines), stride):
        if lines[number] == SEAM and stride == 1 < len(lines):
            continue
        code = [lines[number], *surroundings(lines, number)]
        told = _without_asides(explain(code), about)
        spans = found.setdefault(msgspec.json.encode(told), (told, []))[1]
        spans.append((number, number + stride - 1))
    commonest = sorted(found.values(), key=lambda each: -len(each[1]))
    return [(told, line_ranges(spans)) for told, spans in commonest]


def _without_asides(told: Explanation, about: frozenset[str]) -> Explanation:
    """`why` also shows what was said in other turns, and reasoning and tool output.

    That may be about anything, so it leaves only with a word in common with the code, the request
    or what the agent said of its work.
    """
    sure = [each.text for each in told.excerpts if each.kind not in _ASIDES]
    related = about | terms("\n".join([told.prompt, *sure]))
    asides = [x for x in told.excerpts if x.kind in _ASIDES and related.isdisjoint(terms(x.text))]
    because = None if told.because in asides else told.because
    excerpts = [x for x in told.excerpts if x not in asides]
    # A purpose takes out no word that the answer to `why` does not.
    leaving = {told.prompt, *(x.text for x in excerpts)}
    quotes = [x for x in told.purpose.quotes if x.text in leaving] if told.purpose else []
    purpose = replace(told.purpose, quotes=quotes) if told.purpose and quotes else None
    return Explanation(told.prompt, excerpts, because, purpose)
