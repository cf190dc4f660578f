"""An answer to `why` as labelled rows. Front ends draw these, and add no facts of their own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from sqlite3 import Connection

from lore_why.explain.commit_message import from_message
from lore_why.explain.excerpts import BEFORE_THE_REQUEST, KINDS, SOURCES
from lore_why.queries.blind_spots import BLIND_SPOTS
from lore_why.queries.commits import Commit
from lore_why.queries.credit import Credit, Probable, SessionCredit
from lore_why.queries.documents import Citation
from lore_why.queries.why import Before, Why
from lore_why.store.sessions import short_id
from lore_why.text import local_time

_NOTE_LABELS = {"constraint": "Constraint", "decision": "Decision", "rejected-approach": "Rejected"}
_NO_REQUEST = "No user's message is on record: the agent was given a task."
_LOST_REQUEST = "The transcript no longer holds the request."
_FOOTER = re.compile(r"^(?:[A-Z]\w*(?:-\w+)+: .*|\W*Generated with .*)$", re.MULTILINE)


@dataclass(slots=True)
class Row:
    section: str  # "story", "commit", "notes" or "source", which come in this order
    kind: str  # docs/why.md lists them
    label: str  # empty where the row goes on from the one above
    text: str
    speaker: str = ""  # "user" or "assistant", if the text is quoted from the conversation
    detail: str = ""  # for a front end that has room
    link: str = ""  # what the row leads to: a commit's sha, a note's id, or SESSION:TURN


def why_rows(db: Connection, answer: Why, weak_switch: str = "--include-weak") -> list[Row]:
    """For one stretch of lines. `weak_switch` is what the front end calls that option."""
    credit = answer.credit
    rows = [*story_rows(credit)] if credit else []
    # A hidden match is worth knowing of, whatever git-ai says.
    if answer.blind_spot and (not credit or answer.blind_spot == "weak"):
        reason = BLIND_SPOTS[answer.blind_spot].replace("--include-weak", weak_switch)
        rows.append(Row("story", "unknown", "Unknown", reason))
    if mark := answer.deliberate:
        text = f"{mark.cause[0].upper()}{mark.cause[1:]}."
        rows.insert(0, Row("story", f"deliberate-{mark.ground}", "On purpose", text))
    if answer.probable:
        rows += _probable_rows(db, answer.probable)
    if answer.before:
        rows += _before_rows(answer.before)
    rows += _commit_rows(db, answer)
    rows += map(_document_row, answer.documents[:1])
    rows += note_rows(answer)
    rows += source_rows(db, credit) if credit else []
    if answer.removed:
        return [replace(x, label="Removed by") if x.kind == "writer" else x for x in rows]
    return rows


def _probable_rows(db: Connection, found: Probable) -> Iterator[Row]:
    text = f"{found.agent}, session {short_id(db, found.session_id)}:{found.turn}: {found.evidence}"
    yield Row("story", "probable", "Probably", text, link=f"{found.session_id}:{found.turn}")
    if found.prompt:
        yield Row("story", "request", "Asked", found.prompt, "user")
    yield from (Row("story", x.kind, KINDS[x.kind], x.text, x.role) for x in found.excerpts)


def _before_rows(before: Before) -> Iterator[Row]:
    commit, credit = before.commit, before.attribution
    yield Row("story", "before", "Before", before.text, link=commit.sha)
    if credit and credit.because and credit.because.kind != "request":
        origin = f"because: {credit.because.text}"
    else:
        origin = f"asked: {credit.prompt}" if credit and credit.prompt else commit.subject
    yield Row("story", "before-why", "", f"from {commit.sha[:7]}, {origin}")


def story_rows(credit: Credit) -> list[Row]:
    because = credit.because if isinstance(credit, SessionCredit) else None
    rest = [each for each in credit.excerpts if each != because]
    rows = [Row("story", x.kind, KINDS[x.kind], x.text, x.role) for x in rest]
    position = sum(row.kind in BEFORE_THE_REQUEST for row in rows)
    if credit.prompt:
        rows.insert(position, Row("story", "request", "Asked", credit.prompt, "user"))
    if not isinstance(credit, SessionCredit):
        return rows
    if not credit.prompt:
        # A teammate's or a scheduled session starts from a task, and never had a user's message.
        had_task = any(each.kind == "task" for each in credit.excerpts)
        kind, text = ("no-request", _NO_REQUEST) if had_task else ("lost-request", _LOST_REQUEST)
        rows.insert(position, Row("story", kind, "Asked", text))
    return [_because_row(credit), *rows]


def _because_row(credit: SessionCredit) -> Row:
    if not (because := credit.because):
        text = "was shared for this line" if credit.shared_by else "for this line was found"
        return Row("story", "no-reason", "Because", f"No reason {text}.")
    if because.kind == "request":
        return Row("story", "as-asked", "Because", "The user asked for it.")
    source = SOURCES.get(because.kind, "the user" if because.role == "user" else "the agent")
    turn = f"{credit.session_id}:{because.turn}"
    return Row("story", "because", "Because", because.text, because.role, source, turn)


def source_rows(db: Connection, credit: Credit) -> list[Row]:
    if not isinstance(credit, SessionCredit):
        return [Row("source", "git-ai", "Written by", credit.evidence, detail=credit.author or "")]
    name = short_id(db, credit.session_id)
    facts = [
        credit.agent + " subagent" * credit.subagent,
        f"session {name}",
        local_time(credit.date),
        *([f"shared by {credit.shared_by}"] if credit.shared_by else []),
    ]
    turn = f"{credit.session_id}:{credit.turn}"
    evidence = f"{credit.tier} {credit.confidence:.2f}: {credit.evidence}"
    return [
        Row("source", "writer", "Written by", ", ".join(facts), detail=credit.model, link=turn),
        Row("source", "evidence", "Evidence", evidence),
    ]


def note_rows(answer: Why) -> list[Row]:
    return [
        Row("notes", note.kind, _NOTE_LABELS[note.kind], note.title, detail=note.body, link=note.id)
        for note in answer.notes
    ]


def _commit_rows(db: Connection, answer: Why) -> Iterator[Row]:
    if commit := answer.commit:
        headline, byline = f"{commit.sha[:7]} {commit.subject}", _byline(commit)
        yield Row("commit", "commit", "Commit", headline, detail=byline, link=commit.sha)
        yield from _message_rows(answer, commit)
        writers = [credit.session_id for credit in answer.attributions]
        if commit.committed_by and commit.committed_by not in writers:
            name = short_id(db, commit.committed_by)
            maker = f"committed by session {name}, whose edits do not explain this line"
            yield Row("commit", "maker", "", maker, link=commit.committed_by)
    else:
        text = "In no commit." if answer.blind_spot == "filtered" else "Not committed yet."
        yield Row("commit", "uncommitted", "Commit", text)
    renamed = answer.written_as != answer.file
    if answer.steps:
        steps = (
            f"{x.change} in {x.sha[:7] if x.sha else 'the worktree'}" for x in answer.steps[::-1]
        )
        was = f"; it was in {answer.written_as}" if renamed else ""
        yield Row("commit", "since", "Since", ", ".join(steps) + was)
    elif renamed:
        yield Row("commit", "since", "Since", f"moved here from {answer.written_as}")


def _document_row(cited: Citation) -> Row:
    place = f"{cited.file}:{cited.line}"
    status = f" ({cited.status})" if cited.status else ""
    return Row(
        "commit", "cited", "Document", f"{place}{status}: {cited.excerpt}", "", cited.title, place
    )


def _byline(commit: Commit) -> str:
    return f"{commit.author}, {local_time(commit.date)}"


def _message_rows(answer: Why, commit: Commit) -> Iterator[Row]:
    if body := _FOOTER.sub("", commit.body).strip():
        if answer.attributions:  # the conversation says more, so the part about this code will do
            body = from_message(body, answer.written_as, answer.text)
        yield Row("commit", "message", "", body)
    # Constraint, Rejected and Directive come again as notes.
    told = {"Lore-id", *(note.trailer for note in answer.notes if note.commit == commit.sha)}
    if trailers := [f"{x.key}: {x.value}" for x in commit.trailers if x.key not in told]:
        yield Row("commit", "trailers", "", " · ".join(trailers))
