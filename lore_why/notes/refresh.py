"""Brings the notes' tables up to date whenever they are read.

Hooks come through here. Until something has changed, nothing heavy is imported and git is not run.
"""

from __future__ import annotations

from lore_why import files
from lore_why.config import user_config_file
from lore_why.git.stamps import head_stamp, index_stamp
from lore_why.notes import folders
from lore_why.notes.tables import NoteTables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lore_why.store.workspace import Workspace


def refreshed(workspace: Workspace, *, renames: bool = True) -> NoteTables:
    """The tables, after noticing hand edits, pulls, branch switches, new commits and `git mv`."""
    tables = NoteTables(workspace)
    # They say what to redact. When another checkout's do, the next scan empties the index.
    settings = (user_config_file(), workspace.project_folder / "config.toml")
    rules = " ".join(map(files.stamp, settings))
    listed = folders.digest(folders.listing(workspace))
    if (tables.state("files"), tables.state("rules")) != (listed, rules):
        from lore_why.notes.loading.files import load_files

        load_files(tables, rules)
    head = head_stamp(workspace.repo)
    stamp = f"{head} {rules}"
    if tables.state("trailers") != stamp:
        from lore_why.notes.loading.trailers import load_trailers

        load_trailers(tables, stamp)
    if renames and tables.has_anchors():
        stamp = f"{head} {index_stamp(workspace.repo)}"
        if tables.state("renames") != stamp:
            from lore_why.notes.loading.renames import load_renames

            load_renames(tables, stamp)
    return tables


def without_index(workspace: Workspace) -> NoteTables:
    """The notes' files alone, with no trailers or renames, for when the index cannot be used.

    Gives `workspace` an index in memory, until it is closed.
    """
    from lore_why.notes.loading.files import load_files
    from lore_why.store.index import index_in_memory

    workspace.close()
    workspace.db = index_in_memory()
    tables = NoteTables(workspace)
    load_files(tables)
    return tables
