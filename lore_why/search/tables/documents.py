"""What has been read, and what can be found in it.

`search_sources`: each session, commit and note of a worktree that has been read.
`search_documents`: what can be a result, which is a turn, a commit, a note, or a section of one of
the team's documents.
`search_passages`: the text of each document, in pieces.
"""

import json
from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.store.tables import create_table, get_meta, set_meta

# Holds for the rows of `search_documents` in a Selection. The `+` keeps `only` from leading a join.
SELECTED = """instr(:types, type)
    AND (type NOT IN ('note', 'document') OR instr(source, :notes) = 1)
    AND (:until IS NULL OR time <= :until)
    AND (:only IS NULL OR +search_documents.id IN (SELECT value FROM json_each(:only)))"""
# "0" follows "/", so the range holds a file or a folder, and lets the index on paths work.
_UNDER = "path >= name AND path < name || '0' AND instr(path || '/', name || '/') = 1"


class SearchDocument(NamedTuple):
    type: str
    source: str  # a session's id, a commit's sha, a `note_source`, or a worktree and a file
    turn: int  # or a section's first line
    time: float
    title: str


class PassageRow(NamedTuple):
    digest: int | None  # names its vector, if it gets one
    role: str
    text: str


class EmbeddedPassage(NamedTuple):
    digest: int
    type: str
    source: str
    id: int
    document: int


class Selection(NamedTuple):
    """The documents that may be results."""

    types: Collection[str]
    tree: str | None = None  # the worktree whose notes count; by default, every one
    until: float | None = None
    only: Collection[int] | None = None

    def parameters(self) -> dict[str, object]:
        """For `SELECTED`."""
        return {
            "types": " ".join(self.types),
            "notes": "" if self.tree is None else notes_prefix(self.tree),
            "until": self.until,
            "only": None if self.only is None else json.dumps(list(self.only)),
        }


def notes_prefix(tree: str) -> str:
    return f"{tree}\n"


def note_source(tree: str, note_id: str, origin: str) -> str:
    """`origin` is the file or the commit that holds the note."""
    return f"{notes_prefix(tree)}{note_id}\n{origin}"


def note_origin(source: str) -> str:
    return source.split("\n", 2)[2]


def document_file(source: str) -> str:
    return source.partition("\n")[2]


def status_of_source(db: Connection, source: str) -> str:
    query = "SELECT status FROM team_sections WHERE tree = ? AND file = ?"
    row = db.execute(query, source.split("\n", 1)).fetchone()
    return str(row[0]) if row else ""


def create(db: Connection) -> None:
    columns: dict[str, type] = {"type": str, "source": str, "stamp": str}
    create_table(db, "search_sources", columns, key=["type", "source"])
    columns = {"id": int, **SearchDocument.__annotations__, "content": int}  # a digest
    indexes = {"source": ["type", "source", "turn"]}
    create_table(db, "search_documents", columns, key=["id"], indexes=indexes)
    columns = {"id": int, "document": int, "digest": int, "role": str, "text": str}
    indexes = {"document": ["document", "digest"]}
    create_table(db, "search_passages", columns, key=["id"], indexes=indexes, nullable=["digest"])


def source_stamps(db: Connection, kind: str) -> dict[str, str]:
    return dict(db.execute("SELECT source, stamp FROM search_sources WHERE type = ?", (kind,)))


def mark_source(db: Connection, kind: str, source: str, stamp: str | None) -> None:
    """As read or, without a stamp, as gone."""
    db.execute("DELETE FROM search_sources WHERE type = ? AND source = ?", (kind, source))
    if stamp is not None:
        db.execute("INSERT INTO search_sources VALUES (?, ?, ?)", (kind, source, stamp))


def ids_by_content(db: Connection, kind: str, source: str) -> dict[int, int]:
    query = "SELECT content, id FROM search_documents WHERE type = ? AND source = ?"
    return dict(db.execute(query, (kind, source)))


def remove_documents(db: Connection, ids: list[int]) -> None:
    db.executemany("DELETE FROM search_passages WHERE document = ?", zip(ids))
    db.executemany("DELETE FROM search_documents WHERE id = ?", zip(ids))


def add_document(
    db: Connection, document: SearchDocument, content: int, passages: Iterable[PassageRow]
) -> int:
    """Its id is never used again, since another process may still hold it."""
    new_id = int(get_meta(db, "search_last_id") or 0) + 1
    set_meta(db, "search_last_id", str(new_id))
    db.execute(
        "INSERT INTO search_documents VALUES (?, ?, ?, ?, ?, ?, ?)", (new_id, *document, content)
    )
    rows = ((new_id, *passage) for passage in passages)
    db.executemany("INSERT INTO search_passages VALUES (NULL, ?, ?, ?, ?)", rows)
    return new_id


def recount(db: Connection) -> None:
    query = "SELECT count(*), count(*) FILTER (WHERE type = 'note') FROM search_documents"
    set_meta(db, "search_counts", json.dumps(list(db.execute(query).fetchone())))


def document_counts(db: Connection) -> list[int]:
    """Of all documents and of notes, at the last `recount`."""
    return list(json.loads(get_meta(db, "search_counts") or "[0, 0]"))


def by_id(db: Connection, ids: Collection[int]) -> dict[int, SearchDocument]:
    query = "SELECT * FROM search_documents WHERE id IN (SELECT value FROM json_each(?))"
    rows = db.execute(query, (json.dumps(list(ids)),))
    return {document: SearchDocument(*fields) for document, *fields, _ in rows}


def selected(db: Connection, selection: Selection) -> dict[int, SearchDocument]:
    """The team's documents first, and then the latest."""
    order = "type != 'document', time DESC, id"
    query = f"SELECT * FROM search_documents WHERE {SELECTED} ORDER BY {order}"
    rows = db.execute(query, selection.parameters())
    return {document: SearchDocument(*fields) for document, *fields, _ in rows}


def ids_of_notes(db: Connection, sources: list[str]) -> dict[str, int]:
    query = """SELECT source, id FROM search_documents
               WHERE type = 'note' AND source IN (SELECT value FROM json_each(?))"""
    return dict(db.execute(query, (json.dumps(sources),)))


def ids_changing(db: Connection, paths: list[str]) -> set[int]:
    """Of the commits and turns that changed these files, or anything in these folders, and of
    the sections that name them."""
    query = f"""
        WITH names AS (SELECT value AS name FROM json_each(?1))
        SELECT search_documents.id FROM names CROSS JOIN changes ON {_UNDER}
        CROSS JOIN search_documents ON type = 'commit' AND source = sha
      UNION
        SELECT search_documents.id FROM names CROSS JOIN edits ON {_UNDER}
        CROSS JOIN search_documents
        ON type = 'conversation' AND source = session_id AND search_documents.turn = edits.turn
      UNION
        SELECT search_documents.id FROM names CROSS JOIN team_sections
        ON name != '' AND (file = name OR instr(text, name)) CROSS JOIN search_documents
        ON type = 'document' AND source = tree || char(10) || file AND turn = line"""
    return {document for (document,) in db.execute(query, (json.dumps(paths),))}


def passages_of(db: Connection, document: int) -> dict[int, PassageRow]:
    """By id, in order."""
    query = "SELECT id, digest, role, text FROM search_passages WHERE document = ? ORDER BY id"
    return {passage: PassageRow(*fields) for passage, *fields in db.execute(query, (document,))}


def embedded_passages(db: Connection, selection: Selection) -> list[EmbeddedPassage]:
    """Those that get a vector: of notes first, then the newest."""
    query = f"""SELECT digest, type, source, search_passages.id, document FROM search_documents
                CROSS JOIN search_passages ON document = search_documents.id
                WHERE digest IS NOT NULL AND {SELECTED} ORDER BY type != 'note', time DESC"""
    return [EmbeddedPassage(*row) for row in db.execute(query, selection.parameters())]


def passage_text(db: Connection, passage: int, digest: int) -> str | None:
    """None if another process has replaced it."""
    query = "SELECT text FROM search_passages WHERE id = ? AND digest = ?"
    row = db.execute(query, (passage, digest)).fetchone()
    return str(row[0]) if row else None
