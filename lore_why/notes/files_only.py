"""The notes' files alone, for when the index cannot be used. Trailers and renames need it."""

from lore_why.notes.cache import Cache
from lore_why.notes.loading import load_files
from lore_why.store.index import index_in_memory
from lore_why.store.workspace import Workspace


def cache_of_files(workspace: Workspace) -> Cache:
    """Gives `workspace` an index in memory, until it is closed."""
    workspace.close()
    workspace.db = index_in_memory()
    cache = Cache(workspace)
    load_files(cache)
    return cache
