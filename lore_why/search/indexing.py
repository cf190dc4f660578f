"""Reads the sessions, commits and notes that have changed into the search tables."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import blake2b
from itertools import groupby
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.notes.tables import NoteTables
from lore_why.search import passages
from lore_why.search.tables import documents, terms
from lore_why.search.tables.documents import PassageRow, SearchDocument, note_source, notes_prefix
from lore_why.search.terms import spellings, terms_of
from lore_why.store.commits import commit_states, stored_commit
from lore_why.store.edits import paths_by_turn
from lore_why.store.sessions import session_row, stamps_with_copies
from lore_why.store.steps import original_messages
from lore_why.store.tables import transaction
from lore_why.store.workspace import Workspace

_BATCH = {"conversation": 20, "commit": 500, "note": 500}  # so that a scan can write in between
_MOST_FILES = 8  # a turn that edits more is about none of them


class _Entry(NamedTuple):
    """All that is kept of a document."""

    document: SearchDocument
    passages: list[passages.Piece]
    keywords: str = ""  # searched with the title, but not shown


def update(workspace: Workspace, kind: str, tree: str) -> None:
    db = workspace.db
    held = documents.source_stamps(db, kind)
    read: Callable[[str], Iterable[_Entry]]
    if kind == "note":
        notes = _notes(NoteTables(workspace))
        held = {source: held[source] for source in held if source.startswith(notes_prefix(tree))}
        wanted = {source: str(digest(data)) for source, data in notes.items()}
        read = partial(_note, notes)
    elif kind == "commit":
        wanted, read = dict.fromkeys(commit_states(db), ""), partial(_commit, db)
    else:
        wanted, read = stamps_with_copies(db), partial(_turns, db)
    changed = sorted(x for x in wanted.keys() | held.keys() if wanted.get(x) != held.get(x))
    for start in range(0, len(changed), _BATCH[kind]):
        batch = changed[start : start + _BATCH[kind]]
        with transaction(db):
            entries: list[_Entry] = []
            for source in batch:
                _remove(db, kind, source)
                if source in wanted:
                    documents.add_source(db, kind, source, wanted[source])
                    entries += (entry for entry in read(source) if entry.passages)
            _add(db, entries)
        workspace.progress(f"Indexing {kind}s", start + len(batch), len(changed))


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode("utf-8", "replace"), digest_size=7).digest())


def _notes(tables: NoteTables) -> dict[str, str]:
    return {note_source(tables.tree, x.id, x.origin): x.data for x in tables.notes()}


def _remove(db: Connection, kind: str, source: str) -> None:
    removed = documents.remove_source(db, kind, source)
    terms.remove_terms(db, removed)


def _add(db: Connection, entries: list[_Entry]) -> None:
    for document, pieces, keywords in entries:
        rows = (PassageRow(digest(x.text) if x.embedded else None, x.role, x.text) for x in pieces)
        new_id = documents.add_document(db, document, rows)
        body = (terms_of(piece.text) for piece in pieces)
        terms.add_terms(db, new_id, terms_of(document.title), terms_of(keywords), body)
    text = " ".join(piece.text for entry in entries for piece in entry.passages)
    terms.add_spellings(db, spellings(text))
    documents.recount(db)


def _turns(db: Connection, session_id: str) -> Iterator[_Entry]:
    files: dict[int, set[str]] = defaultdict(set)
    for turn, path in paths_by_turn(db, session_id):
        files[turn].add(path.rpartition("/")[2])
    session = session_row(db, session_id)
    title, session_title = "", session.title if session else ""
    for turn, group in groupby(original_messages(db, session_id), lambda step: step.turn):
        steps = list(group)
        title, pieces = passages.of_turn(((x.role, x.thread, x.text) for x in steps), title)
        names = sorted(files[turn]) if len(files[turn]) <= _MOST_FILES else []
        document = SearchDocument("conversation", session_id, turn, steps[0].time, title)
        yield _Entry(document, pieces, " ".join([session_title, *names]))
        session_title = ""  # it stands for the first turn alone


def _commit(db: Connection, sha: str) -> Iterator[_Entry]:
    if commit := stored_commit(db, sha):
        document = SearchDocument("commit", sha, 0, commit.author_time, commit.subject)
        yield _Entry(document, passages.of_commit(commit.subject, commit.body), sha)


def _note(notes: dict[str, str], source: str) -> Iterator[_Entry]:
    note = json.loads(notes[source])
    body = "\n\n".join(filter(None, (note["body"], note["quote"])))
    keywords = " ".join([note["id"], note["kind"], *note["anchors"][:20]])
    document = SearchDocument("note", source, 0, 0, note["title"])
    yield _Entry(document, passages.of_note(note["title"], body), keywords)
