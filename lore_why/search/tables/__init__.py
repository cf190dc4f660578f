"""Search's tables in the index. Their names, and its keys in `meta`, start with `search_`."""

from sqlite3 import Connection

from lore_why.search.tables import documents, survivors, terms
from lore_why.store.tables import ensure_tables

_VERSION = 10


def ensure_search_tables(db: Connection) -> None:
    ensure_tables(db, "search_", _VERSION, _create)


def _create(db: Connection) -> None:
    for owner in (documents, terms, survivors):
        owner.create(db)
