"""What a partial clone lacks, found without fetching it."""

from collections import defaultdict

from lore_why.git.history import Change, read_changes
from lore_why.git.names import one_per_line
from lore_why.git.repository import Repository


def incomplete_commits(repo: Repository, shas: list[str]) -> dict[str, list[str]]:
    """The commits that git cannot diff in full, each with the files that it can."""
    changes: dict[str, list[Change]] = defaultdict(list)
    for change in read_changes(repo, shas):
        changes[change.sha].append(change)
    blobs = {blob for own in changes.values() for change in own for blob in change[2:] if blob}
    command = ("rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
    names = one_per_line(blobs)
    missing = blobs.difference(repo.text(*command, stdin=names, check=False).split())
    present = {sha: [c.path for c in changes[sha] if missing.isdisjoint(c[2:])] for sha in shas}
    # A commit whose trees are missing has no changes at all.
    return {sha: own for sha, own in present.items() if not own or len(own) < len(changes[sha])}


def objects_stamp(repo: Repository) -> str:
    """Changes when git has fetched something."""
    packs = repo.common_dir / "objects" / "pack"
    return str(packs.stat().st_mtime_ns) if packs.is_dir() else ""
