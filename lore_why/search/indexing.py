"""Reads the sessions, commits and notes that have changed into the search tables."""

import json
from collections import defaultdict
from collections.abc import Iterator
from hashlib import blake2b
from itertools import groupby
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.notes.tables import NoteTables
from lore_why.search import lines, passages
from lore_why.search.tables import note_source, set_state
from lore_why.search.terms import spellings, terms_of
from lore_why.store.edits import edits_by_turn
from lore_why.store.tables import transaction
from lore_why.store.workspace import Workspace

_BATCH = {"conversation": 20, "commit": 500, "note": 500}  # so that a scan can write in between
_MOST_FILES = 8  # a turn that edits more is about none of them
# Whether a step is a copy depends on the other sessions, so the session's stamp cannot tell.
_SESSIONS = """SELECT id, stamp || ' ' || coalesce(copies, 0) FROM sessions LEFT JOIN (
    SELECT session_id, count(*) AS copies FROM steps WHERE replayed GROUP BY 1
) ON session_id = id"""
_KEEP_SHORTEST_SPELLING = """INSERT INTO search_words VALUES (?1, ?2) ON CONFLICT (term) DO UPDATE
                             SET word = ?2 WHERE (length(?2), ?2) < (length(word), word)"""


class _Document(NamedTuple):
    turn: int
    time: float
    title: str
    passages: list[passages.Passage]
    keywords: str = ""  # searched with the title, but not shown
    written: bytes = b""  # a sample of its lines


def update(workspace: Workspace, kind: str) -> None:
    db = workspace.db
    notes = _notes(NoteTables(workspace)) if kind == "note" else {}
    if kind == "note":
        wanted = {source: str(digest(data)) for source, data in notes.items()}
    else:
        query = _SESSIONS if kind == "conversation" else "SELECT sha, '' FROM commits"
        wanted = dict(db.execute(query).fetchall())
    own = f"{NoteTables(workspace).tree}\n" if kind == "note" else ""
    known = db.execute("SELECT source, stamp FROM search_sources WHERE type = ?", (kind,))
    held = {source: stamp for source, stamp in known if source.startswith(own)}
    changed = sorted(x for x in wanted.keys() | held.keys() if wanted.get(x) != held.get(x))
    for start in range(0, len(changed), _BATCH[kind]):
        batch = changed[start : start + _BATCH[kind]]
        with transaction(db):
            texts: list[str] = []
            for source in batch:
                _remove(db, kind, source)
                if source in wanted:
                    texts += _add(db, kind, source, wanted[source], notes.get(source, ""))
            counts = db.execute("SELECT count(*), total(type = 'note') FROM search_documents")
            for key, count in zip(("documents", "notes"), counts.fetchone(), strict=True):
                set_state(db, key, str(int(count)))
            db.executemany(_KEEP_SHORTEST_SPELLING, spellings(" ".join(texts)))
        workspace.progress(f"Indexing {kind}s", start + len(batch), len(changed))


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode("utf-8", "replace"), digest_size=7).digest())


def _notes(tables: NoteTables) -> dict[str, str]:
    return {note_source(tables.tree, x.id, x.origin): x.data for x in tables.notes()}


def _remove(db: Connection, kind: str, source: str) -> None:
    documents = "SELECT id FROM search_documents WHERE type = ? AND source = ?"
    for (document,) in db.execute(documents, (kind, source)).fetchall():
        db.execute("DELETE FROM search_terms WHERE rowid = ?", (document,))
        db.execute("DELETE FROM search_passages WHERE document = ?", (document,))
        db.execute("DELETE FROM search_written WHERE document = ?", (document,))
        db.execute("DELETE FROM search_documents WHERE id = ?", (document,))
    db.execute("DELETE FROM search_sources WHERE type = ? AND source = ?", (kind, source))


def _add(db: Connection, kind: str, source: str, stamp: str, note: str) -> list[str]:
    """Returns the texts of its passages."""
    db.execute("INSERT INTO search_sources VALUES (?, ?, ?)", (kind, source, stamp))
    reader = {"conversation": _turns, "commit": _commit, "note": _note}[kind]
    texts = []
    for each in (document for document in reader(db, note or source) if document.passages):
        row = (kind, source, each.turn, each.time, each.title)
        added = db.execute("INSERT INTO search_documents VALUES (NULL, ?, ?, ?, ?, ?)", row)
        document = added.lastrowid
        if each.written:
            db.execute("INSERT INTO search_written VALUES (?, ?)", (document, each.written))
        db.executemany(
            "INSERT INTO search_passages VALUES (NULL, ?, ?, ?, ?)",
            ((document, digest(x.text) if x.embedded else None, *x[:2]) for x in each.passages),
        )
        title = f"{terms_of(each.title)}\n{terms_of(each.keywords)}"
        body = "\n".join(terms_of(passage.text) for passage in each.passages)
        db.execute(
            "INSERT INTO search_terms (rowid, title, body) VALUES (?, ?, ?)",
            (document, title, body),
        )
        texts += [passage.text for passage in each.passages]
    return texts


def _turns(db: Connection, session_id: str) -> Iterator[_Document]:
    query = """SELECT turn, time, role, thread, text FROM steps WHERE session_id = ?
               AND NOT replayed AND role NOT IN ('command', 'edit', 'commit') ORDER BY turn, seq"""
    (added, files), title = _edited(db, session_id), ""
    named = db.execute("SELECT title FROM sessions WHERE id = ?", (session_id,)).fetchall()
    keywords = "".join(row[0] for row in named)
    for turn, group in groupby(db.execute(query, (session_id,)).fetchall(), lambda row: row[0]):
        steps = list(group)
        title, found = passages.of_turn((step[2:] for step in steps), title)
        written = lines.sample("\n".join(added[turn]).encode("utf-8", "replace"))
        names = files[turn] if len(files[turn]) <= _MOST_FILES else ()
        keywords = " ".join([keywords, *sorted(names)])
        yield _Document(turn, steps[0]["time"], title, found, keywords, written)
        keywords = ""  # the session's title stands for its first turn alone


def _edited(db: Connection, session_id: str) -> tuple[dict[int, list[str]], dict[int, set[str]]]:
    """By turn, the lines added and the names of their files."""
    added: dict[int, list[str]] = defaultdict(list)
    files: dict[int, set[str]] = defaultdict(set)
    for turn, edit in edits_by_turn(db, session_id):
        files[turn].add(edit.path.rpartition("/")[2])
        added[turn] += [line for hunk in edit.hunks for line in hunk.added]
    return added, files


def _commit(db: Connection, sha: str) -> Iterator[_Document]:
    query = "SELECT author_time, subject, body FROM commits WHERE sha = ?"
    for time, subject, body in db.execute(query, (sha,)).fetchall():
        yield _Document(0, time, subject, passages.of_commit(subject, body), sha)


def _note(db: Connection, data: str) -> Iterator[_Document]:
    note = json.loads(data)
    body = "\n\n".join(filter(None, (note["body"], note["quote"])))
    keywords = " ".join([note["id"], note["kind"], *note["anchors"][:20]])
    yield _Document(0, 0, note["title"], passages.of_note(note["title"], body), keywords)
