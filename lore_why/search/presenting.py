"""Turns hits into results: a short excerpt, the source, and the command that opens it."""

import re
from sqlite3 import Connection

from lore_why.language.words import sentences_of
from lore_why.notes.model import Note
from lore_why.search.ranking import Hit
from lore_why.search.results import Result
from lore_why.search.tables.documents import document_file, status_of_source
from lore_why.search.terms import terms_of
from lore_why.store.commits import stored_commit
from lore_why.store.sessions import session_row, short_id
from lore_why.text import iso_time, printable, shorten

GONE = 0.1  # a few lines of anything are found elsewhere too
_EXCERPT_CHARS = 280
_TITLE_CHARS = 200


def present(db: Connection, hit: Hit, weights: dict[str, float]) -> Result | None:
    """None if its session or commit has left the index."""
    result = _plain(hit, weights)
    if hit.note:
        return _of_note(result, hit.note)
    if hit.type == "document":
        return _of_document(db, result, hit)
    return _of_commit(db, result) if hit.type == "commit" else _of_turn(db, result, hit)


def with_successors(results: list[Result], notes: list[Note]) -> list[Result]:
    """After a superseded note comes what took its place, whatever its words."""
    by_id = {note.id: note for note in notes}
    told = {result.id for result in results if result.note}
    listed, waiting = [], results[::-1]
    while waiting:
        listed.append(result := waiting.pop())
        for name in result.note.superseded_by if result.note else ():
            if name not in told and (note := by_id.get(name)):
                told.add(name)
                hit = Hit(0, "note", name, 0, 0, note.title, passage=note.body)
                hit.score = result.score
                waiting.append(_of_note(_plain(hit, {}), note))
    return listed


def _plain(hit: Hit, weights: dict[str, float]) -> Result:
    title = shorten(printable(hit.title), _TITLE_CHARS)
    passage = hit.passage if hit.type == "conversation" else hit.passage.removeprefix(hit.title)
    excerpt = _excerpt(printable(passage), weights)
    if excerpt == title or (title.endswith("…") and excerpt.startswith(title[:-1])):
        title, excerpt = excerpt, ""
    text = f"{title}\n{excerpt}".strip()
    date = iso_time(hit.time) if hit.time else None
    result = Result(hit.type, hit.source, title, text, excerpt, "", "", date, round(hit.score, 3))
    if hit.survival is not None:
        result.survival, result.gone = round(hit.survival, 2), hit.survival <= GONE
    return result


def _of_note(result: Result, note: Note) -> Result:
    result.id, result.note, result.date = note.id, note, note.valid_from
    result.session_id, result.commit = note.session_id, note.commit
    result.source = f"trailer of {note.commit[:10]}" if note.commit else f"{note.source} note"
    result.command = f"lore note show {note.id}"
    return result


def _of_document(db: Connection, result: Result, hit: Hit) -> Result:
    result.file, result.line = document_file(hit.source), hit.turn
    result.id, result.status = f"{result.file}:{hit.turn}", status_of_source(db, hit.source) or None
    if len(headings := hit.title.split(" › ")) > 1:
        result.title = printable(f"{shorten(headings[0], 40)} › {shorten(headings[-1], 60)}")
    result.source, result.command = "the team's document", printable(result.id)
    return result


def _of_commit(db: Connection, result: Result) -> Result | None:
    if not (commit := stored_commit(db, result.id)):
        return None
    result.commit, result.source = result.id, f"commit by {printable(commit.author)}"
    result.command = f"lore show {result.id[:10]}"
    return result


def _of_turn(db: Connection, result: Result, hit: Hit) -> Result | None:
    if not (session := session_row(db, result.id)):
        return None
    result.session_id, result.agent = session.id, session.agent
    result.turn, result.role = hit.turn, hit.role
    result.source = f"{session.agent} session"
    if session.shared_by:
        result.source += f" shared by {printable(session.shared_by)}"
    result.command = f"lore show {short_id(db, result.id)}:{hit.turn}"
    return result


def _excerpt(passage: str, weights: dict[str, float]) -> str:
    """The run of sentences that has most of the question."""
    passage = re.sub(r"(?m)\*\*|^#+ |^```\w*$|^[-|: ]+$", "", passage)
    passage = re.sub(r"\[([^][\n]+)\]\([^)\s]+\)", r"\1", passage)
    sentences = sentences_of(passage)
    if len(passage) <= _EXCERPT_CHARS or not sentences:
        return shorten(passage, _EXCERPT_CHARS)
    found = [weights.keys() & terms_of(sentence).split() for sentence in sentences]

    def worth(start: int) -> tuple[float, bool]:
        terms, room = set[str](), _EXCERPT_CHARS
        for sentence, own in zip(sentences[start:], found[start:], strict=True):
            room -= len(sentence) + 1
            if room < 0 and terms:
                break
            terms |= own
        return round(sum(weights[term] for term in terms), 6), bool(found[start])

    start = max(range(len(sentences)), key=worth)
    text = " ".join(sentences[start:])
    if len(sentences[start]) > _EXCERPT_CHARS and found[start]:
        text = _from_near(text, max(sorted(found[start]), key=weights.__getitem__))
    return shorten(text, _EXCERPT_CHARS)


def _from_near(text: str, term: str) -> str:
    """`text` from a little before `term`, which a long sentence would otherwise hide."""
    place = text.casefold().find(term.removesuffix("i"))
    if place < _EXCERPT_CHARS * 2 // 3:
        return text
    start = place - _EXCERPT_CHARS // 3
    return "…" + text[max(text.find(" ", start, place) + 1, start) :]
