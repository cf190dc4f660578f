"""Counts how many of the lines that each turn and commit wrote are anywhere in HEAD.

Comparing content follows moves and reformatting, and costs one reading of each file's version
where `git blame` would walk its history.
"""

from itertools import compress

from lore_matcher.model import ADDED
from lore_why.git.diffs import commit_diffs
from lore_why.git.objects import Blobs, probe
from lore_why.git.repository import GitError
from lore_why.git.trees import files_at
from lore_why.search import checksums
from lore_why.search.tables import code_lines
from lore_why.store.commits import all_paths
from lore_why.store.tables import transaction
from lore_why.store.workspace import Workspace

_NEWEST_COMMITS = 2000
_MOST_FILES = 20_000
_LARGEST_FILE = 8 << 20  # past this, diffs call a file binary too
_BATCH = 200


def count_survivors(workspace: Workspace, tree: str, *, head_moved: bool) -> None:
    db = workspace.db
    _sample_commits(workspace)
    blobs, complete = _files_at_head(workspace)
    _read_files(workspace, blobs)
    with transaction(db):
        code_lines.remove_stale_shares(db, tree, head_moved=head_moved)
        uncounted = code_lines.uncounted_samples(db, tree, all_commits=complete)
        samples = {document: checksums.unpacked(lines) for document, lines in uncounted.items()}
        absent = {line for sample in samples.values() for line in sample}
        for held in code_lines.lines_of_blobs(db, blobs):
            absent.difference_update(checksums.unpacked(held))
        shares = {
            document: 1 - len(absent.intersection(sample)) / len(sample)
            for document, sample in samples.items()
        }
        code_lines.add_shares(db, tree, shares)
        code_lines.trim_blobs(db, blobs)


def _sample_commits(workspace: Workspace) -> None:
    documents = code_lines.unsampled_commits(workspace.db, _NEWEST_COMMITS)
    # One may have been pruned since the scan, and a shallow clone's first seems to add everything.
    readable = sorted(probe(workspace.repo, documents).keys() - workspace.repo.shallow_boundary())
    samples = {}
    for diff in commit_diffs(workspace.repo, readable, lambda _: False):
        added: list[bytes] = []
        for file in diff.files:
            added += compress(file.text.split(b"\n"), map(ADDED.__eq__, file.marks))
        samples[diff.sha] = checksums.sample(b"\n".join(added))
        workspace.progress("Reading commits", len(samples), len(readable))
    by_document = {document: samples.get(sha, b"") for sha, document in documents.items()}
    with transaction(workspace.db):
        code_lines.add_samples(workspace.db, by_document)


def _files_at_head(workspace: Workspace) -> tuple[set[str], bool]:
    """Their blobs, and whether that is all. Of a huge tree, those that scanned commits changed."""
    try:
        files = files_at(workspace.repo, "HEAD")
    except GitError:  # there is no commit yet, or this clone lacks its trees
        files = {}
    complete = len(files) <= _MOST_FILES
    if not complete:
        changed = all_paths(workspace.db)
        files = {path: blob for path, blob in files.items() if path in changed}
    return set(files.values()), complete


def _read_files(workspace: Workspace, blobs: set[str]) -> None:
    db = workspace.db
    new = blobs - code_lines.known_blobs(db)
    present = probe(workspace.repo, new)
    huge = {blob for blob, facts in present.items() if facts.size > _LARGEST_FILE}
    names = sorted(new)
    with Blobs(workspace.repo) as reader:
        for start in range(0, len(names), _BATCH):
            batch = names[start : start + _BATCH]
            contents = ((x, b"" if x in huge else reader.read(x)) for x in batch)
            lines = {blob: checksums.of_file(text) for blob, text in contents if text is not None}
            with transaction(db):
                code_lines.add_blobs(db, lines)
            workspace.progress("Reading files", start + len(batch), len(names))
