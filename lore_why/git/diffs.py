"""Diffs, from git's plumbing so that the user's diff settings cannot change them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from lore_matcher.model import ADDED, FileDiff
from lore_why.git.history import read_changes
from lore_why.git.names import path_text, unquoted
from lore_why.git.objects import Blobs
from lore_why.git.repository import GitError, Repository
from lore_why.git.streams import sections

# Past this many bytes of one commit's patch, only the files that the caller wants are kept.
_MAX_PATCH_BYTES = 16 * 1024 * 1024
_MAX_SALVAGED_FILES = 200
_OPTIONS = (
    *("-p", "-U3", "-M", "-l1000", "--full-index", "--indent-heuristic"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules"),
)
_COMMITS = ("diff-tree", "--stdin", "--always", "-r", "--root", *_OPTIONS)
_SECTION = re.compile(rb"\n(?=diff --git |[0-9a-f]{40}(?:[0-9a-f]{24})?\n)")
_HEADER = re.compile(rb"\nindex (\w+)\.\..*\n--- (.*)\n\+\+\+ (.*)\n")
_HUNK = re.compile(rb"@@ -(\d+)\S* \+(\d+)")


@dataclass(slots=True)
class CommitDiff:
    sha: str
    files: list[FileDiff] = field(default_factory=list)
    added: int = 0
    complete: bool = True  # false if the clone lacks some of its files


def commit_diffs(
    repo: Repository, shas: list[str], wanted: Callable[[str], bool] = lambda _: True
) -> Iterator[CommitDiff]:
    """One for each commit, in order. A merge has no files."""
    done = 0
    while done < len(shas):
        try:
            for diff in _read(sections(repo, _COMMITS, shas[done:], _SECTION), wanted):
                done += 1
                yield diff
            return
        except GitError:
            # Git may not have printed all that it had finished, so the culprit is not known yet.
            yield _alone(repo, shas[done], wanted)
            done += 1


def uncommitted_diff(repo: Repository, *, staged: bool) -> list[FileDiff]:
    """Tracked files against HEAD."""
    base = repo.commit_id() or repo.text("hash-object", "-t", "tree", "--stdin")
    patch = repo.run("diff-index", *_OPTIONS, *(["--cached"] if staged else []), base, "--")
    return [diff for section in _SECTION.split(patch) if (diff := _parse(section))]


def range_diff(repo: Repository, base: str, head: str) -> list[FileDiff]:
    patch = repo.run("diff-tree", "-r", *_OPTIONS, base, head, "--")
    return [diff for section in _SECTION.split(patch) if (diff := _parse(section))]


def whole_file(path: str, content: bytes) -> FileDiff:
    """The diff that would add a file."""
    text = content.removesuffix(b"\n")
    marks = b"@" + b"+" * (text.count(b"\n") + 1)
    return FileDiff(path, path, marks, b"\n" + text, [(0, 1)])


def _alone(repo: Repository, sha: str, wanted: Callable[[str], bool]) -> CommitDiff:
    try:
        return next(_read(sections(repo, _COMMITS, [sha], _SECTION), wanted))
    except GitError:
        pass
    changes = [change for change in read_changes(repo, [sha]) if wanted(change.path)]
    with Blobs(repo) as blobs:
        present = [
            change.path
            for change in changes[:_MAX_SALVAGED_FILES]
            if all(blobs.read(blob) is not None for blob in change[2:] if blob)
        ]
    command = (*_COMMITS, "--", *present)
    patch = repo.run(*command, stdin=f"{sha}\n".encode(), check=False) if present else b""
    diff = next(_read(_SECTION.split(patch), wanted), None) if patch else None
    return CommitDiff(sha, diff.files if diff else [], diff.added if diff else 0, complete=False)


def _read(parts: Iterable[bytes], wanted: Callable[[str], bool]) -> Iterator[CommitDiff]:
    commit, size = None, 0
    for part in parts:
        if not part.startswith(b"diff "):
            if commit:
                yield commit
            commit, size = CommitDiff(part.strip().decode()), 0
        elif commit and (diff := _parse(part)):
            commit.added += diff.marks.count(ADDED)
            size += len(part)
            if size <= _MAX_PATCH_BYTES or wanted(diff.path):
                commit.files.append(diff)
    if commit:
        yield commit


def _parse(section: bytes) -> FileDiff | None:
    """None for a binary file, or a change of name or mode alone."""
    header = _HEADER.search(section, 0, 20_000)
    if not header:
        return None
    old, new = (
        None if x == b"/dev/null" else path_text(unquoted(x)[2:]) for x in header.groups()[1:]
    )
    lines = section[header.end() :].split(b"\n")
    lines = [line for line in lines if line and line[0] != ord("\\")]
    hunks = (_HUNK.match(line) for line in lines if line[0] == ord("@"))
    return FileDiff(
        path=new or old or "",
        old_path=old or new or "",
        marks=bytes([line[0] for line in lines]),
        text=b"\n".join([line[1:] for line in lines]),
        starts=[(int(hunk[1]), int(hunk[2])) for hunk in hunks if hunk],
        old_blob=header[1].decode() if old else "",
    )
