"""Reads the sessions, commits and notes that have changed into the search tables."""

import json
from collections import defaultdict
from collections.abc import Iterator
from hashlib import blake2b
from itertools import groupby
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.notes.cache import Cache
from lore_why.search import lines, passages
from lore_why.search.tables import note_source, set_state
from lore_why.search.terms import terms_of
from lore_why.store.edits import decode_edit
from lore_why.store.index import transaction
from lore_why.workspace import Workspace

_BATCH = {"conversation": 20, "commit": 500, "note": 500}  # so that a scan can write in between
# Whether a step is a copy depends on the other sessions, so the session's stamp cannot tell.
_SESSIONS = """SELECT id, stamp || ' ' || coalesce(copies, 0) FROM sessions LEFT JOIN (
    SELECT session_id, count(*) AS copies FROM steps WHERE replayed GROUP BY 1
) ON session_id = id"""


class _Document(NamedTuple):
    turn: int
    time: float
    title: str
    passages: list[passages.Passage]
    keywords: str = ""  # searched with the title, but not shown
    written: bytes = b""  # a sample of its lines


def update(workspace: Workspace, kind: str) -> None:
    db = workspace.db
    notes = _notes(Cache(workspace)) if kind == "note" else {}
    if kind == "note":
        wanted = {source: str(digest(data)) for source, data in notes.items()}
    else:
        query = _SESSIONS if kind == "conversation" else "SELECT sha, '' FROM commits"
        wanted = dict(db.execute(query).fetchall())
    own = f"{Cache(workspace).tree}\n" if kind == "note" else ""
    known = db.execute("SELECT source, stamp FROM search_sources WHERE type = ?", (kind,))
    held = {source: stamp for source, stamp in known if source.startswith(own)}
    changed = sorted(x for x in wanted.keys() | held.keys() if wanted.get(x) != held.get(x))
    for start in range(0, len(changed), _BATCH[kind]):
        batch = changed[start : start + _BATCH[kind]]
        with transaction(db):
            for source in batch:
                _remove(db, kind, source)
                if source in wanted:
                    _add(db, kind, source, wanted[source], notes.get(source, ""))
            (count,) = db.execute("SELECT count(*) FROM search_passages").fetchone()
            set_state(db, "passages", str(count))
        workspace.progress(f"Indexing {kind}s", start + len(batch), len(changed))


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode("utf-8", "replace"), digest_size=7).digest())


def _notes(cache: Cache) -> dict[str, str]:
    rows = cache.select("SELECT id, origin, data FROM notes_records WHERE tree = ?1")
    return {note_source(cache.tree, note_id, origin): data for note_id, origin, data in rows}


def _remove(db: Connection, kind: str, source: str) -> None:
    documents = "SELECT id FROM search_documents WHERE type = ? AND source = ?"
    for (document,) in db.execute(documents, (kind, source)).fetchall():
        rows = db.execute("SELECT id FROM search_passages WHERE document = ?", (document,))
        db.executemany("DELETE FROM search_terms WHERE rowid = ?", map(tuple, rows.fetchall()))
        db.execute("DELETE FROM search_passages WHERE document = ?", (document,))
        db.execute("DELETE FROM search_written WHERE document = ?", (document,))
        db.execute("DELETE FROM search_documents WHERE id = ?", (document,))
    db.execute("DELETE FROM search_sources WHERE type = ? AND source = ?", (kind, source))


def _add(db: Connection, kind: str, source: str, stamp: str, note: str) -> None:
    db.execute("INSERT INTO search_sources VALUES (?, ?, ?)", (kind, source, stamp))
    reader = {"conversation": _turns, "commit": _commit, "note": _note}[kind]
    for each in reader(db, note or source):
        row = (kind, source, each.turn, each.time, each.title)
        document = db.execute("INSERT INTO search_documents VALUES (NULL, ?, ?, ?, ?, ?)", row)
        if each.written:
            written = (document.lastrowid, each.written)
            db.execute("INSERT INTO search_written VALUES (?, ?)", written)
        title = terms_of(f"{each.title} {each.keywords}")
        for role, text, embedded in each.passages:
            values = (document.lastrowid, digest(text) if embedded else None, role, text)
            passage = db.execute("INSERT INTO search_passages VALUES (NULL, ?, ?, ?, ?)", values)
            db.execute(
                "INSERT INTO search_terms (rowid, title, body) VALUES (?, ?, ?)",
                (passage.lastrowid, title, terms_of(text)),
            )


def _turns(db: Connection, session_id: str) -> Iterator[_Document]:
    query = """SELECT turn, time, role, thread, text FROM steps WHERE session_id = ?
               AND NOT replayed AND role NOT IN ('command', 'edit', 'commit') ORDER BY turn, seq"""
    added = _added_lines(db, session_id)
    for turn, group in groupby(db.execute(query, (session_id,)).fetchall(), lambda row: row[0]):
        steps = list(group)
        title, found = passages.of_turn(step[2:] for step in steps)
        written = lines.sample("\n".join(added[turn]).encode("utf-8", "replace"))
        yield _Document(turn, steps[0]["time"], title, found, written=written)


def _added_lines(db: Connection, session_id: str) -> dict[int, list[str]]:
    query = """SELECT turn, edits.* FROM edits JOIN steps USING (session_id, seq)
               WHERE session_id = ? AND path IS NOT NULL AND NOT edits.replayed ORDER BY seq"""
    added: dict[int, list[str]] = defaultdict(list)
    for row in db.execute(query, (session_id,)):
        added[row["turn"]] += [line for hunk in decode_edit(row).hunks for line in hunk.added]
    return added


def _commit(db: Connection, sha: str) -> Iterator[_Document]:
    query = "SELECT author_time, subject, body FROM commits WHERE sha = ?"
    for time, subject, body in db.execute(query, (sha,)).fetchall():
        yield _Document(0, time, subject, passages.of_commit(subject, body))


def _note(db: Connection, data: str) -> Iterator[_Document]:
    note = json.loads(data)
    body = "\n\n".join(filter(None, (note["body"], note["quote"])))
    keywords = " ".join([note["id"], note["kind"], *note["anchors"][:20]])
    yield _Document(0, 0, note["title"], passages.of_note(note["title"], body), keywords)
