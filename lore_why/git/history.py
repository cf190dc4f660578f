"""Which commits there are, what they say and which files they touch."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lore_why.git.names import one_per_line, path_text
from lore_why.git.repository import GitError, Repository

# Branches on which the Entire CLI keeps transcripts. They hold no code.
_NOT_CODE = re.compile(r"refs/(heads|remotes/[^/]+)/entire/")
_FORMAT = "%x00%H%x00%P%x00%an%x00%at%x00%ct%x00%s%x00%b"
_FIELDS = 7
_NO_FILE = ("000000", "160000")  # the modes of nothing, and of a submodule


class CommitInfo(NamedTuple):
    sha: str
    parents: str  # separated by spaces
    author: str
    author_time: int
    commit_time: int
    subject: str
    body: str


class Change(NamedTuple):
    sha: str
    path: str
    old_blob: str
    new_blob: str


class Refs(NamedTuple):
    tips: list[str]
    branches: set[str]
    worktrees: list[str]  # their folders, including ones that were deleted without git


def read_refs(repo: Repository) -> Refs:
    refs = Refs([], set(), [])
    fields = "%(refname) %(objecttype) %(objectname) %(*objecttype) %(*objectname)"
    places = ("refs/heads", "refs/remotes", "refs/tags")
    for row in repo.text("for-each-ref", f"--format={fields}", *places).split("\n"):
        name, *objects = row.rstrip(" ").split(" ")
        if objects[-2:-1] == ["commit"] and not _NOT_CODE.match(name):
            refs.tips.append(objects[-1])
            if branch := re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", name):
                refs.branches.add(branch[1])
    for row in repo.text("worktree", "list", "--porcelain").split("\n"):
        label, _, value = row.partition(" ")
        if label == "worktree":
            refs.worktrees.append(value)
        elif label == "HEAD" and value.strip("0"):
            refs.tips.append(value)
    return refs._replace(tips=sorted(set(refs.tips)))


def reachable(repo: Repository, tips: Iterable[str]) -> list[str]:
    """Newest first."""
    return repo.text("rev-list", "--ignore-missing", "--stdin", stdin=one_per_line(tips)).split()


def read_commits(repo: Repository, shas: Iterable[str]) -> list[CommitInfo]:
    command = ("rev-list", "--no-walk=unsorted", f"--format={_FORMAT}", "--stdin")
    output = repo.text(*command, stdin=wanted) if (wanted := one_per_line(shas)) else ""
    fields = output.split("\0")[1:]
    commits = []
    for start in range(0, len(fields), _FIELDS):
        sha, parents, author, authored, committed, subject, body = fields[start : start + _FIELDS]
        if start + _FIELDS < len(fields):
            body = body.rpartition("\ncommit ")[0]  # the heading of the next one
        times = _seconds(authored), _seconds(committed)
        commits.append(CommitInfo(sha, parents, author, *times, subject, body.strip()))
    return commits


def read_changes(repo: Repository, shas: list[str]) -> Iterator[Change]:
    """Needs no file's content. A commit whose trees a partial clone lacks has no changes."""
    command = ("diff-tree", "--stdin", "-r", "-z", "-c", "--raw", "--root", "--no-renames")
    try:
        fields = iter(repo.run(*command, "--no-abbrev", stdin=one_per_line(shas)).split(b"\0"))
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
        words = field.decode().split()
        middle = len(words) // 2
        sides = (words[0].lstrip(":"), words[middle]), (words[middle - 1], words[-2])
        old, new = ("" if mode in _NO_FILE else blob for mode, blob in sides)
        yield Change(sha, path_text(next(fields)), old, new)


def remote_urls(repo: Repository) -> list[str]:
    settings = repo.text("config", "--get-regexp", r"^remote\..*\.(push)?url$", check=False)
    return [row.partition(" ")[2] for row in settings.split("\n") if row]


def _seconds(text: str) -> int:
    return min(int(text), 2**40) if text.isdigit() else 0
