"""Git's own account of which commit last touched a line, and of a file's past."""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple

from lore_why.errors import LoreError
from lore_why.git.paths import path_text, unquoted
from lore_why.git.repository import GitError, Repository
from lore_why.git.worktree import nested_repository

_HEADER = re.compile(rb"([0-9a-f]{40,64}) (\d+) (\d+)")
_RUN = rb"(?m)^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n(?:.*\n)*?filename (.*)"
# The user's list of revisions to ignore may be missing, and makes git guess at origins.
_BLAME = ("blame", "--no-ignore-revs-file", "--no-textconv", "--indent-heuristic")


class Spot(NamedTuple):
    """A line as of a commit. An empty `sha` means that it is not committed yet."""

    sha: str
    path: str
    line: int

    def shifted(self, lines: int) -> "Spot":
        return Spot(self.sha, self.path, self.line + lines)


class BlamedRow(NamedTuple):
    spot: Spot
    text: str


def expecting_blame(
    repo: Repository, path: str, first: int, last: int
) -> AbstractContextManager[None]:
    """Starts git on lines of the worktree, for a `blame` of them that may come inside the block."""
    return repo.anticipating(*_command(path, "", first, last))


def blame(repo: Repository, path: str, revision: str, lines: Iterable[int]) -> dict[int, Spot]:
    """Where each of `lines` was last changed. An empty revision is the worktree.

    The error's code is "untracked" for a file of the worktree that git has no history of.
    """
    return {line: row.spot for line, row in blamed_rows(repo, path, revision, lines).items()}


def blamed_rows(
    repo: Repository, path: str, revision: str, lines: Iterable[int] | None
) -> dict[int, BlamedRow]:
    """As `blame`, or for all lines. Git numbers the worktree's file as it would store it."""
    wanted = [] if lines is None else sorted(set(lines))
    try:
        rows = _rows(repo.run(*_command(path, revision, *wanted[:1], *wanted[-1:])))
    except GitError as error:
        if "has only" in str(error):
            return {}
        _name_cause(repo, path, revision, str(error))
        raise
    return {line: rows[line] for line in wanted or rows if line in rows}


def blame_step(repo: Repository, sha: str, path: str) -> list[tuple[int, Spot]]:
    """A file from the top, in runs of so many lines that are the commit's own or a parent's."""
    output = repo.run(*_BLAME, "--incremental", f"{sha}^!", "--", path)
    runs = {
        int(line): (int(size), Spot(origin.decode(), path_text(unquoted(name)), int(first)))
        for origin, first, line, size, name in re.findall(_RUN, output)
    }
    return [runs[line] for line in sorted(runs)]


def _rows(output: bytes) -> dict[int, BlamedRow]:
    rows, paths, header = {}, dict[bytes, str](), None
    for row in output.split(b"\n"):
        if header is None:
            header = _HEADER.match(row)
        elif row.startswith(b"filename "):
            paths[header[1]] = path_text(unquoted(row[len("filename ") :]))
        elif row.startswith(b"\t"):
            sha = header[1].decode() if header[1].strip(b"0") else ""
            spot = Spot(sha, paths[header[1]], int(header[2]))
            text = row[1:].decode("utf-8", "replace").removeprefix("\ufeff")
            rows[int(header[3])] = BlamedRow(spot, text)
            header = None
    return rows


def _command(path: str, revision: str, first: int = 0, last: int = 0) -> tuple[str, ...]:
    limits = filter(None, [f"-L{first},{last}" if first else "", revision])
    return (*_BLAME, "--porcelain", *limits, "--", path)


def _name_cause(repo: Repository, path: str, revision: str, complaint: str) -> None:
    """Git's exit status is the same for every cause, so only its words tell them apart."""
    if not revision and ("no such" in complaint or not repo.commit_id()):
        if nested := nested_repository(repo, path):
            raise LoreError(
                f"{path} belongs to another repository; pass --repo {nested}.", "no-repository"
            )
        raise LoreError(f"git tracks no file {path}; check the path.", "untracked")
    # A git that does not know GIT_NO_LAZY_FETCH tries, and is refused the transport.
    if re.search(r"fetch|blob|transport '.*' not allowed", complaint):
        raise LoreError(
            f"This clone lacks earlier versions of {path}; "
            "run `git blame` on it once to fetch them.",
            "incomplete-clone",
        )


def range_log(repo: Repository, path: str, revision: str, first: int, last: int) -> set[str]:
    """The commits that changed these lines, or those that they came from."""
    options = ("--no-patch", "--no-textconv", "--format=%H", f"-L{first},{last}:{path}")
    return set(repo.text("log", *options, revision).split())


def file_log(repo: Repository, path: str, revision: str) -> list[tuple[str, str]]:
    """Each commit that changed a file, newest first, with the name that it had there."""
    options = ("--follow", "-M", "-z", "--name-status", "--no-relative", "-O/dev/null")
    fields = iter(repo.run("log", *options, "--format=%H", revision, "--", path).split(b"\0"))
    entries, sha = [], ""
    for field in map(bytes.strip, fields):
        if len(field) >= 40:
            sha = field.decode()
        elif field:
            names = [next(fields) for _ in range(1 + (field[:1] in b"RC"))]
            entries.append((sha, path_text(names[-1])))
            if field.startswith(b"C"):
                break  # `--follow` goes on into the file that this one was copied from
    return entries
