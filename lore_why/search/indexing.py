"""Reads the sessions, commits and notes that have changed into the search tables."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import blake2b
from itertools import groupby
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.language.words import words_of
from lore_why.notes.tables import NoteTables
from lore_why.search import passages
from lore_why.search.tables import documents, terms
from lore_why.search.tables.documents import PassageRow, SearchDocument, note_source, notes_prefix
from lore_why.search.terms import as_terms, spellings, terms_of
from lore_why.store.commits import commit_states, stored_commit
from lore_why.store.edits import paths_by_turn
from lore_why.store.sessions import session_row, stamps_with_copies
from lore_why.store.steps import original_messages
from lore_why.store.tables import transaction
from lore_why.store.team_documents import SectionRow, stored_sections
from lore_why.store.workspace import Workspace

# Sources to a transaction, so that a scan can write in between.
_BATCH = {"conversation": 20, "commit": 500, "note": 500, "document": 50}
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
    if kind in ("note", "document"):
        held = {source: held[source] for source in held if source.startswith(notes_prefix(tree))}
    if kind == "document":
        files: dict[str, list[SectionRow]] = defaultdict(list)
        for section in stored_sections(db, tree):
            files[notes_prefix(tree) + section.file].append(section)
        wanted = {source: str(digest(repr(sections))) for source, sections in files.items()}
        read = partial(_sections, files)
    elif kind == "note":
        notes = _notes(NoteTables(workspace))
        wanted = {source: str(digest(data)) for source, data in notes.items()}
        read = partial(_note, notes)
    elif kind == "commit":
        wanted, read = dict.fromkeys(commit_states(db), ""), partial(_commit, db)
    else:
        wanted, read = stamps_with_copies(db), partial(_turns, db)
    changed = sorted(x for x in wanted.keys() | held.keys() if wanted.get(x) != held.get(x))
    known_words: set[str] = set()
    for start in range(0, len(changed), _BATCH[kind]):
        batch = changed[start : start + _BATCH[kind]]
        # All that takes time is done before the lock is taken.
        readings = [_Reading(db, kind, x, read(x) if x in wanted else ()) for x in batch]
        words = set[str]().union(*(reading.words for reading in readings)) - known_words
        known_words |= words
        new_spellings = spellings(words)
        with transaction(db):
            for source, reading in zip(batch, readings, strict=True):
                reading.save()
                documents.mark_source(db, kind, source, wanted.get(source))
            terms.add_spellings(db, new_spellings)
        workspace.progress(f"Indexing {kind}s", start + len(batch), len(changed))
    documents.recount(db)


class _Reading:
    """A source's documents. Those that are as they were, like a long session's past, stay."""

    def __init__(self, db: Connection, kind: str, source: str, entries: Iterable[_Entry]) -> None:
        self._db, self._source = db, (kind, source)
        self.words: set[str] = set()
        self._entries = {digest(repr(entry)): entry for entry in entries if entry.passages}
        new = self._entries.keys() - documents.ids_by_content(db, *self._source).keys()
        self._terms = {content: self._terms_of(self._entries[content]) for content in new}

    def save(self) -> None:
        db, held = self._db, documents.ids_by_content(self._db, *self._source)
        gone = [document for content, document in held.items() if content not in self._entries]
        documents.remove_documents(db, gone)
        terms.remove_terms(db, gone)
        for content, entry in self._entries.items():
            if content not in held:
                rows = (
                    PassageRow(digest(x.text) if x.embedded else None, x.role, x.text)
                    for x in entry.passages
                )
                new_id = documents.add_document(db, entry.document, content, rows)
                terms.add_terms(db, new_id, *(self._terms.get(content) or self._terms_of(entry)))

    def _terms_of(self, entry: _Entry) -> tuple[str, str, list[str]]:
        words = [words_of(piece.text) for piece in entry.passages]
        self.words.update(*words)
        return terms_of(entry.document.title), terms_of(entry.keywords), list(map(as_terms, words))


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode("utf-8", "replace"), digest_size=7).digest())


def _notes(tables: NoteTables) -> dict[str, str]:
    return {note_source(tables.tree, x.id, x.origin): x.data for x in tables.notes()}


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


def _sections(files: dict[str, list[SectionRow]], source: str) -> Iterator[_Entry]:
    for section in files[source]:
        title = section.heading or section.file
        if title.rpartition(" › ")[2].lower() != "status":
            document = SearchDocument("document", source, section.line, 0, title)
            yield _Entry(document, passages.of_note(title, section.text), section.file)


def _note(notes: dict[str, str], source: str) -> Iterator[_Entry]:
    note = json.loads(notes[source])
    body = "\n\n".join(filter(None, (note["body"], note["quote"])))
    keywords = " ".join([note["id"], note["kind"], *note["anchors"][:20]])
    document = SearchDocument("note", source, 0, 0, note["title"])
    yield _Entry(document, passages.of_note(note["title"], body), keywords)
