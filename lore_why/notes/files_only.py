"""The notes' files alone, for when the index cannot be used. Trailers and renames need it."""

import sqlite3

from lore_why.notes.cache import Cache
from lore_why.notes.loading import load_files
from lore_why.store import schema
from lore_why.workspace import Workspace


def cache_of_files(workspace: Workspace) -> Cache:
    """Gives `workspace` an index in memory, until it is closed."""
    workspace.close()
    workspace.db = sqlite3.connect(":memory:", isolation_level=None)
    workspace.db.row_factory = sqlite3.Row
    workspace.db.executescript(schema.TABLES)
    cache = Cache(workspace)
    load_files(cache)
    return cache
