"""Which files commits added, changed, renamed and removed."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore_why.git.history import seconds
from lore_why.git.paths import path_list, path_text
from lore_why.git.repository import GitError, Repository, one_per_line

_NO_FILE = ("000000", "160000")  # the modes of nothing, and of a submodule
_RAW = ("--raw", "-z", "--no-abbrev", "-l1000", "-O/dev/null")  # the user's order file may be gone


class BlobChange(NamedTuple):
    """What a commit did at one path. A rename is two of them."""

    sha: str
    path: str
    old_blob: str
    new_blob: str


class PathChange(NamedTuple):
    """What became of one file. Its two paths differ if it was renamed."""

    commit: str  # empty if the change is staged, or is that of a range
    time: int  # the author's, which a rebase leaves alone; without a commit, now
    old: str
    new: str
    rewritten: bool  # false if only its name or mode changed


def read_changes(repo: Repository, shas: list[str]) -> Iterator[BlobChange]:
    """Needs no file's content. A commit whose trees a partial clone lacks has no changes."""
    command = ("diff-tree", "--stdin", "-r", "-c", "--root", "--no-renames", *_RAW)
    try:
        fields = iter(repo.run(*command, stdin=one_per_line(shas)).split(b"\0"))
    except GitError:
        if len(shas) > 1:
            yield from read_changes(repo, shas[: len(shas) // 2])
            yield from read_changes(repo, shas[len(shas) // 2 :])
        return
    sha = ""
    for field in fields:
        if not field.startswith(b":"):
            sha = field.decode()
            continue
        # A mode for each parent and for the result, then a blob for each, then the status.
        words = field.decode().lstrip(":").split()
        middle = len(words) // 2
        old = "" if words[0] in _NO_FILE else words[middle]
        new = "" if words[middle - 1] in _NO_FILE else words[-2]
        yield BlobChange(sha, path_text(next(fields)), old, new)


def incomplete_commits(repo: Repository, shas: list[str]) -> dict[str, list[str]]:
    """The commits that a partial clone cannot diff in full, each with the files that it can."""
    changes = list(read_changes(repo, shas))
    blobs = {blob for change in changes for blob in (change.old_blob, change.new_blob) if blob}
    command = ("rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
    missing = blobs.difference(repo.text(*command, stdin=one_per_line(blobs), check=False).split())
    readable: dict[str, list[str]] = defaultdict(list)
    lacking = set()
    for change in changes:
        if change.old_blob in missing or change.new_blob in missing:
            lacking.add(change.sha)
        else:
            readable[change.sha].append(change.path)
    # A commit whose trees are missing has no changes at all.
    return {sha: readable[sha] for sha in shas if sha in lacking or not readable[sha]}


def changes_by(repo: Repository, shas: Sequence[str]) -> list[PathChange]:
    """What each commit did to files. A merge is compared with its first parent."""
    return _logged(repo, shas, 50, "-m", "--first-parent")


def renames_by(repo: Repository, shas: Sequence[str], likeness: int = 50) -> list[PathChange]:
    """In the order of `shas`. A file that is `likeness` per cent the same counts as renamed."""
    return _logged(repo, shas, likeness, "--diff-filter=R")


def staged_renames(repo: Repository) -> list[PathChange]:
    command = ("diff-index", "--cached", *_RAW, "-M", "--diff-filter=R", "HEAD", "--")
    return list(_path_changes(repo.run(*command, check=False)))


def changes_between(repo: Repository, base: str, head: str) -> list[PathChange]:
    return list(_path_changes(repo.run("diff-tree", "-r", *_RAW, "-M", base, head, "--")))


def _logged(
    repo: Repository, shas: Sequence[str], likeness: int, *options: str
) -> list[PathChange]:
    if not shas:
        return []
    command = ("log", "--no-walk=unsorted", "--ignore-missing", "--stdin", "--format=%H %at", *_RAW)
    stdin = one_per_line(shas)
    try:
        output = repo.run(*command, *options, f"-M{likeness}%", stdin=stdin)
    except GitError:  # a partial clone can only tell the renames that changed nothing
        output = repo.run(*command, *options, "-M100%", stdin=stdin, check=False)
    return list(_path_changes(output))


def _path_changes(output: bytes) -> Iterator[PathChange]:
    commit, moment = "", int(time.time())
    fields = iter(path_list(output))
    for field in fields:
        if field.lstrip("\n").startswith(":"):
            *_, old_blob, new_blob, status = field.split()
            old = next(fields, "")
            new = next(fields, "") if status.startswith("R") else old
            yield PathChange(commit, moment, old, new, old_blob != new_blob)
        elif field:
            commit, _, authored = field.partition(" ")
            moment = seconds(authored)
