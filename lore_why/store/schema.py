"""The index's version and core tables. Each table's module has its columns and its SQL."""

from sqlite3 import Connection

from lore_why.store.tables import create_meta

# Raise it when a core table, a parser or the matcher changes results.
VERSION = 5


def create_core_tables(db: Connection) -> None:
    from lore_why.store import attributions, clues, commits, edits, makers, sessions, sources, steps

    create_meta(db)
    for owner in (sources, clues, sessions, steps, edits, commits, makers, attributions):
        owner.create(db)
