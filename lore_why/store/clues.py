"""`clues`: what sessions show about their folders. `folders`: whether each held this repository."""

from collections.abc import Iterable, Mapping
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.store.sources import FOREIGN
from lore_why.store.tables import create_table, transaction

OURS, OTHER, UNKNOWN = "ours", "other", "unknown"  # the verdicts on a folder


class Clue(NamedTuple):
    directory: str
    kind: str  # place, edit, wrote, commit, made, remote, branch or worktree
    value: str  # for `made`, the subject's digest and the seconds that the command took
    time: float = 0.0


def create(db: Connection) -> None:
    columns = {"session_id": str, **Clue.__annotations__}
    create_table(db, "clues", columns, key=list(columns), indexes={"directory": ["directory"]})
    create_table(db, "folders", {"directory": str, "verdict": str}, key=["directory"])


def add_clues(db: Connection, session_id: str, clues: Iterable[Clue]) -> None:
    rows = ((session_id, *clue) for clue in clues)
    db.executemany("INSERT OR IGNORE INTO clues VALUES (?, ?, ?, ?, ?)", rows)


def remove_clues(db: Connection, session_id: str) -> None:
    db.execute("DELETE FROM clues WHERE session_id = ?", (session_id,))


def clues_from_git(db: Connection) -> list[Clue]:
    query = """SELECT DISTINCT directory, kind, value, time FROM clues
               WHERE kind NOT IN ('edit', 'wrote', 'place')"""
    return [Clue(*row) for row in db.execute(query)]


def clues_of(db: Connection, session_id: str) -> list[Clue]:
    query = "SELECT directory, kind, value, time FROM clues WHERE session_id = ?"
    return [Clue(*row) for row in db.execute(query, (session_id,))]


def files_edited_from(db: Connection, directory: str) -> list[str]:
    """By the sessions that worked in a folder, wherever the files lie."""
    query = """SELECT DISTINCT directory || '/' || value FROM clues WHERE kind = 'edit'
               AND session_id IN (SELECT session_id FROM clues WHERE directory = ?)"""
    return [path for (path,) in db.execute(query, (directory,))]


def unjudged_folders(db: Connection) -> list[str]:
    query = "SELECT DISTINCT directory FROM clues EXCEPT SELECT directory FROM folders"
    return [directory for (directory,) in db.execute(query)]


def doubtful_folders(db: Connection) -> list[str]:
    query = f"SELECT directory FROM folders WHERE verdict = '{UNKNOWN}'"
    return [directory for (directory,) in db.execute(query)]


def put_verdicts(db: Connection, verdicts: Mapping[str, str]) -> None:
    with transaction(db):
        db.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?)", verdicts.items())


def folders_with_our_files(db: Connection) -> list[str]:
    """Doubtful ones where sessions edited mostly files that this repository has too."""
    query = f"""
        SELECT directory FROM (
            SELECT DISTINCT sources.directory,
                substr(clues.directory || '/' || value, length(sources.directory) + 2) AS path
            FROM sources JOIN folders USING (directory) JOIN clues USING (session_id)
            WHERE verdict = '{UNKNOWN}' AND kind = 'edit'
            AND instr(clues.directory || '/', sources.directory || '/') = 1) AS edited
        GROUP BY directory
        HAVING 2 * sum(EXISTS (SELECT 1 FROM changes WHERE path = edited.path)) > count(*) + 1
        ORDER BY count(*) DESC"""
    return [folder for (folder,) in db.execute(query)]


def foreign_sessions_that_worked_here(db: Connection) -> list[str]:
    """Those that began, edited or committed in a folder since found to be ours."""
    query = f"""
        SELECT DISTINCT session_id FROM sources WHERE state = '{FOREIGN}' AND (
            directory IN (SELECT directory FROM folders WHERE verdict = '{OURS}') OR EXISTS (
                SELECT 1 FROM clues JOIN folders USING (directory) WHERE verdict = '{OURS}'
                AND clues.session_id = sources.session_id AND kind IN ('edit', 'made')))"""
    return [name for (name,) in db.execute(query)]
