"""The full-text index.

`search_terms`: each document's terms. Its keywords are a second line of the title, and each
passage is a line of the body. `search_terms_fts` indexes them, and `search_vocabulary` counts them.
`search_words`: a spelling of each stem, for the model to read.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.search.tables.documents import SELECTED, Selection
from lore_why.store.tables import builder, create_table


class DocumentTerms(NamedTuple):
    document: int
    is_note: bool
    title: list[str]
    keywords: list[str]
    passages: list[list[str]]


def create(db: Connection) -> None:
    create_table(db, "search_terms", {"document": int, "title": str, "body": str}, key=["document"])
    # Triggers would keep it up to date, but they more than double the cost of adding a row.
    builder(db).table("search_terms").enable_fts(["title", "body"], tokenize="ascii")
    db.execute("CREATE VIRTUAL TABLE search_vocabulary USING fts5vocab (search_terms_fts, 'row')")
    create_table(db, "search_words", {"term": str, "word": str}, key=["term"])


def add_terms(
    db: Connection, document: int, title: str, keywords: str, passages: Iterable[str]
) -> None:
    """Each text holds terms between spaces."""
    row = (document, f"{title}\n{keywords}", "\n".join(passages))
    db.execute("INSERT INTO search_terms VALUES (?, ?, ?)", row)
    db.execute("INSERT INTO search_terms_fts (rowid, title, body) VALUES (?, ?, ?)", row)


def remove_terms(db: Connection, documents: list[int]) -> None:
    # The index first: it looks up the terms to remove.
    db.executemany("DELETE FROM search_terms_fts WHERE rowid = ?", zip(documents))
    db.executemany("DELETE FROM search_terms WHERE document = ?", zip(documents))


def stored_terms(db: Connection, documents: Collection[int]) -> Iterator[DocumentTerms]:
    query = """SELECT id, type = 'note', search_terms.title, body FROM search_documents
               CROSS JOIN search_terms ON document = id
               WHERE id IN (SELECT value FROM json_each(?))"""
    for document, is_note, heading, body in db.execute(query, (json.dumps(list(documents)),)):
        title, _, keywords = heading.partition("\n")
        passages = [line.split() for line in body.split("\n")]
        yield DocumentTerms(document, is_note, title.split(), keywords.split(), passages)


def best_documents(
    db: Connection, terms: list[str], selection: Selection, title_weight: float, limit: int
) -> list[int]:
    """By FTS5's own BM25, of those that have any of the terms. Notes are favoured."""
    query = f"""SELECT id FROM search_terms_fts
                CROSS JOIN search_documents ON id = search_terms_fts.rowid
                WHERE search_terms_fts MATCH :terms AND {SELECTED}
                ORDER BY bm25(search_terms_fts, :title_weight, 1) * iif(type = 'note', 3, 1)
                LIMIT :limit"""
    any_term = " OR ".join(f'"{term}"' for term in terms)
    values = {"terms": any_term, "title_weight": title_weight, "limit": limit}
    return [document for (document,) in db.execute(query, values | selection.parameters())]


def holder_count(db: Connection, term: str) -> int:
    """How many documents have it."""
    row = db.execute("SELECT doc FROM search_vocabulary WHERE term = ?", (term,)).fetchone()
    return int(row[0]) if row else 0


def longer_terms(db: Connection, start: str, longest: int) -> dict[str, int]:
    """Each with its `holder_count`."""
    query = """SELECT term, doc FROM search_vocabulary
               WHERE term > ?1 AND term < ?1 || char(0xffff) AND length(term) <= ?2"""
    return dict(db.execute(query, (start, longest)))


def add_spellings(db: Connection, spellings: Iterable[tuple[str, str]]) -> None:
    """Of a term's spellings, the shortest is kept."""
    statement = """INSERT INTO search_words VALUES (?1, ?2) ON CONFLICT (term) DO UPDATE
                   SET word = ?2 WHERE (length(?2), ?2) < (length(word), word)"""
    db.executemany(statement, spellings)


def all_spellings(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT term, word FROM search_words"))
