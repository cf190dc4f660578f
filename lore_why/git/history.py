"""Which commits there are, and how they are related."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lore_why.git.repository import Repository, one_per_line

# Branches on which the Entire CLI keeps transcripts. They hold no code.
_NOT_CODE = re.compile(r"refs/(heads|remotes/[^/]+)/entire/")
_FORMAT = "%x00%H%x00%P%x00%aN%x00%at%x00%ct%x00%s%x00%b"
_FIELDS = 7


class CommitInfo(NamedTuple):
    sha: str
    parents: str  # separated by spaces
    author: str
    author_time: int
    commit_time: int
    subject: str
    body: str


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


def first_commits(repo: Repository, tips: Iterable[str]) -> list[str]:
    """Those without a parent, newest first."""
    return repo.text("rev-list", "--max-parents=0", "--stdin", stdin=one_per_line(tips)).split()


def commits_between(repo: Repository, base: str, head: str) -> list[str]:
    """Those that `head` has and `base` lacks, parents first."""
    return repo.text("rev-list", "--reverse", "--topo-order", head, f"^{base}", "--").split()


def count_commits(repo: Repository, head: str, base: str, limit: int) -> int:
    """Those that `head` has and `base`, which may be empty or gone, lacks."""
    revisions = [head, f"^{base}"] if base else [head]
    return int(repo.text("rev-list", "--count", "--ignore-missing", f"-{limit}", *revisions, "--"))


def newest_commits(repo: Repository, revisions: list[str], limit: int) -> list[str]:
    """Without merges. In `revisions`, ^ leaves one out."""
    return repo.text("rev-list", "--no-merges", f"-{limit}", *revisions, "--").split()


def commits_changing(repo: Repository, path: str, revision: str, limit: int) -> list[str]:
    """Newest first, and only while the file had this name."""
    return repo.text("rev-list", f"-{limit}", revision, "--", path, check=False).split()


def commits_with_text(repo: Repository, text: str, scope: list[str], path: str | None) -> list[str]:
    """Newest first, those that change how often a file holds `text`."""
    options = ("--no-merges", "--no-textconv", "--format=%H", "--no-patch", f"-S{text}")
    return repo.text("log", *options, *scope, "--", *filter(None, [path])).split()


def commit_before(repo: Repository, revision: str, moment: int) -> str | None:
    """What the line of first parents had reached by then."""
    options = ("-1", "--first-parent", f"--min-age={moment}")
    return repo.text("rev-list", *options, revision, "--") or None


def merge_base(repo: Repository, one: str, other: str) -> str | None:
    return repo.text("merge-base", one, other, check=False) or None


def ancestors_among(repo: Repository, shas: Sequence[str], tip: str) -> list[str]:
    """Those that lead to `tip`, or are it."""
    stdin = one_per_line([*shas, f"^{tip}"])
    others = set(repo.text("rev-list", "--stdin", stdin=stdin).split()) if shas else set()
    return [sha for sha in shas if sha not in others]


def ref_tips(repo: Repository, *prefixes: str) -> dict[str, str]:
    """The object that each ref at or below `prefixes` names."""
    rows = repo.text("for-each-ref", "--format=%(refname) %(objectname)", *prefixes).split("\n")
    return dict(row.split(" ") for row in rows if row)


def author_names(repo: Repository) -> set[str]:
    """Of the latest commits."""
    return set(repo.text("log", "-5000", "--format=%aN", "HEAD", "--", check=False).split("\n"))


def authors_of(repo: Repository, shas: Collection[str]) -> dict[str, str]:
    """As the mailmap names them, for the commits that the repository has."""
    command = ("rev-list", "--no-walk", "--ignore-missing", "--format=%H %aN", "--stdin")
    rows = repo.text(*command, stdin=one_per_line(shas)).split("\n")[1::2] if shas else []
    return {sha: name for sha, _, name in (row.partition(" ") for row in rows)}


def mailmap_settings(repo: Repository) -> bytes:
    """All that git reads besides the worktree's `.mailmap`."""
    command = ("config", "-z", "--type=path", "--get-regexp", r"^mailmap\.(file|blob)$")
    rows = os.fsdecode(repo.run(*command, check=False)).split("\0")
    values = dict(row.partition("\n")[::2] for row in rows)
    blob = values.get("mailmap.blob", "HEAD:.mailmap" if repo.bare else "")
    found = (
        repo.run("rev-parse", "--verify", "--end-of-options", blob, check=False) if blob else b""
    )
    with suppress(OSError):
        if (file := repo.root / values.get("mailmap.file", "")).is_file():
            found += file.read_bytes()
    return found


def author_emails(repo: Repository, shas: Iterable[str]) -> list[str]:
    """Of those that the repository has."""
    command = ("rev-list", "--no-walk", "--ignore-missing", "--format=%ae", "--stdin")
    return repo.text(*command, stdin=one_per_line(shas), check=False).split("\n")[1::2]


def read_commits(repo: Repository, shas: Iterable[str]) -> list[CommitInfo]:
    command = ("rev-list", "--no-walk=unsorted", f"--format={_FORMAT}", "--stdin")
    output = repo.text(*command, stdin=wanted) if (wanted := one_per_line(shas)) else ""
    fields = output.split("\0")[1:]
    commits = []
    for start in range(0, len(fields), _FIELDS):
        sha, parents, author, authored, committed, subject, body = fields[start : start + _FIELDS]
        if start + _FIELDS < len(fields):
            body = body.rpartition("\ncommit ")[0]  # the heading of the next one
        times = seconds(authored), seconds(committed)
        commits.append(CommitInfo(sha, parents, author, *times, subject, body.strip()))
    return commits


def main_branch(repo: Repository) -> str:
    """The full name of the branch that the team works from; of the local one, if there is one."""
    remote = repo.text("symbolic-ref", "-q", "refs/remotes/origin/HEAD", check=False)
    names = [remote.removeprefix("refs/remotes/origin/")] if remote else ["main", "master"]
    wanted = [f"refs/{place}/{name}" for name in names for place in ("heads", "remotes/origin")]
    found = repo.text("for-each-ref", "--format=%(refname)", *wanted).split("\n")
    return next((name for name in wanted if name in found), "")


def origin_url(repo: Repository) -> str:
    """Or that of the only remote."""
    url = repo.text("config", "--get", "remote.origin.url", check=False)
    return url or (urls[0] if len(urls := remote_urls(repo)) == 1 else "")


def remote_urls(repo: Repository) -> list[str]:
    settings = repo.text("config", "--get-regexp", r"^remote\..*\.(push)?url$", check=False)
    return [row.partition(" ")[2] for row in settings.split("\n") if row]


def seconds(text: str) -> int:
    """A commit's date, which may be missing or absurd."""
    return min(int(text), 2**40) if text.isdigit() else 0
