"""Counts how many of the lines that each turn and commit wrote are anywhere in HEAD.

Comparing content follows moves and reformatting, and costs one reading of each file's version
where `git blame` would walk its history.
"""

import json
from itertools import compress

from lore_matcher.model import ADDED, STRONG
from lore_why.git.diffs import commit_diffs
from lore_why.git.objects import Blobs, probe
from lore_why.git.repository import GitError
from lore_why.git.trees import files_at
from lore_why.search import lines
from lore_why.store.tables import transaction
from lore_why.store.workspace import Workspace

_NEWEST_COMMITS = 2000
_MOST_FILES = 20_000
_LARGEST_FILE = 8 << 20  # past this, diffs call a file binary too
_BATCH = 200
_UNSAMPLED = f"""
    SELECT source, id FROM search_documents WHERE type = 'commit'
    AND source IN (SELECT sha FROM commits ORDER BY commit_time DESC LIMIT {_NEWEST_COMMITS})
    AND id NOT IN (SELECT document FROM search_written)"""
# Work that was never committed is not gone: it may be under way.
_UNCOUNTED = f"""
    SELECT document, lines FROM search_written JOIN search_documents ON id = document
    WHERE length(lines) AND document NOT IN (SELECT document FROM search_survival WHERE tree = ?1)
    AND iif(type = 'commit', ?2 OR EXISTS (SELECT 1 FROM changes WHERE sha = source), EXISTS (
        SELECT 1 FROM attributions JOIN edits ON edits.id = edit_id
        JOIN steps ON steps.session_id = edits.session_id AND steps.seq = edits.seq
        WHERE attributions.session_id = source AND confidence >= {STRONG}
        AND steps.turn = search_documents.turn))"""


def count_survivors(workspace: Workspace, tree: str, *, head_moved: bool) -> None:
    db = workspace.db
    _sample_commits(workspace)
    blobs, complete = _files_at_head(workspace)
    _read_files(workspace, blobs)
    with transaction(db):
        stale = "?2 OR document NOT IN (SELECT document FROM search_written)"
        db.execute(f"DELETE FROM search_survival WHERE tree = ?1 AND ({stale})", (tree, head_moved))
        samples = {x: lines.unpacked(y) for x, y in db.execute(_UNCOUNTED, (tree, complete))}
        absent = {line for sample in samples.values() for line in sample}
        among, names = "IN (SELECT value FROM json_each(?))", (json.dumps(list(blobs)),)
        for (held,) in db.execute(f"SELECT lines FROM search_blobs WHERE blob {among}", names):
            absent.difference_update(lines.unpacked(held))
        db.executemany(
            "INSERT INTO search_survival VALUES (?, ?, ?)",
            ((tree, x, 1 - len(absent.intersection(y)) / len(y)) for x, y in samples.items()),
        )
        # Other worktrees and branches share most files, so some room is left for theirs.
        if db.execute("SELECT count(*) FROM search_blobs").fetchone()[0] > 2 * len(blobs) + 1000:
            db.execute(f"DELETE FROM search_blobs WHERE blob NOT {among}", names)


def _sample_commits(workspace: Workspace) -> None:
    documents = dict(workspace.db.execute(_UNSAMPLED).fetchall())
    # One may have been pruned since the scan, and a shallow clone's first seems to add everything.
    readable = sorted(probe(workspace.repo, documents).keys() - workspace.repo.shallow_boundary())
    samples = {}
    for diff in commit_diffs(workspace.repo, readable, lambda _: False):
        added: list[bytes] = []
        for file in diff.files:
            added += compress(file.text.split(b"\n"), map(ADDED.__eq__, file.marks))
        samples[diff.sha] = lines.sample(b"\n".join(added))
        workspace.progress("Reading commits", len(samples), len(readable))
    rows = [(document, samples.get(sha, b"")) for sha, document in documents.items()]
    with transaction(workspace.db):
        workspace.db.executemany("INSERT OR REPLACE INTO search_written VALUES (?, ?)", rows)


def _files_at_head(workspace: Workspace) -> tuple[set[str], bool]:
    """Their blobs, and whether that is all. Of a huge tree, those that scanned commits changed."""
    try:
        files = files_at(workspace.repo, "HEAD")
    except GitError:  # there is no commit yet, or this clone lacks its trees
        files = {}
    complete = len(files) <= _MOST_FILES
    if not complete:
        changed = {row[0] for row in workspace.db.execute("SELECT DISTINCT path FROM changes")}
        files = {path: blob for path, blob in files.items() if path in changed}
    return set(files.values()), complete


def _read_files(workspace: Workspace, blobs: set[str]) -> None:
    db = workspace.db
    new = blobs.difference(row[0] for row in db.execute("SELECT blob FROM search_blobs"))
    present = probe(workspace.repo, new)
    huge = {blob for blob, facts in present.items() if facts.size > _LARGEST_FILE}
    names = sorted(new)
    with Blobs(workspace.repo) as reader:
        for start in range(0, len(names), _BATCH):
            batch = names[start : start + _BATCH]
            contents = ((x, b"" if x in huge else reader.read(x)) for x in batch)
            rows = [(x, lines.of_file(content)) for x, content in contents if content is not None]
            with transaction(db):
                db.executemany("INSERT OR REPLACE INTO search_blobs VALUES (?, ?)", rows)
            workspace.progress("Reading files", start + len(batch), len(names))
