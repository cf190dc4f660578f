"""Diffs, from git's plumbing so that the user's diff settings cannot change them."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from operator import itemgetter

from lore_matcher.model import ADDED, FileDiff
from lore_why.git.changes import incomplete_commits
from lore_why.git.paths import path_text, unquoted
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
_HUNK = re.compile(rb"\n@@ -(\d+)\S* \+(\d+)")
_NO_NEWLINE = re.compile(rb"\n\\.*")
_MARK = re.compile(rb"\n.")
_FIRST = itemgetter(0)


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
    done, gaps = 0, None
    while done < len(shas):
        rest = shas[done:]
        whole = [sha for sha in rest if sha not in gaps] if gaps else rest
        diffs = _read(sections(repo, _COMMITS, whole, _SECTION), wanted)
        ahead = None
        try:
            for sha in rest:
                if gaps and sha in gaps:
                    yield _in_part(repo, sha, gaps[sha], wanted)
                elif (ahead := ahead or next(diffs, None)) and ahead.sha == sha:
                    yield ahead
                    ahead = None
                else:
                    yield CommitDiff(sha, complete=False)  # git passes over a commit that it lacks
                done += 1
        except GitError:
            if gaps is None:
                gaps = incomplete_commits(repo, shas[done:])
                continue
            # An object is damaged. Git may not have printed all that it had finished before that.
            yield _in_part(repo, shas[done], None, wanted)
            done += 1


def uncommitted_diff(repo: Repository, *, staged: bool) -> list[FileDiff]:
    """Tracked files against HEAD."""
    base = repo.commit_id() or repo.text("hash-object", "-t", "tree", "--stdin")
    patch = repo.run("diff-index", *_OPTIONS, *(["--cached"] if staged else []), base, "--")
    return _files_in(patch)


def range_diff(repo: Repository, base: str, head: str, *paths: str) -> list[FileDiff]:
    patch = repo.run("diff-tree", "-r", *_OPTIONS, base, head, "--", *paths)
    return _files_in(patch)


def whole_file(path: str, content: bytes) -> FileDiff:
    """The diff that would add a file."""
    text = content.removesuffix(b"\n")
    marks = b"@" + b"+" * (text.count(b"\n") + 1)
    return FileDiff(path, path, marks, b"\n" + text, [(0, 1)])


def _in_part(
    repo: Repository, sha: str, paths: list[str] | None, wanted: Callable[[str], bool]
) -> CommitDiff:
    """What can be had of a commit's diff: that of `paths`, or with None whatever git can give."""
    chosen = list(filter(wanted, paths or ()))[:_MAX_SALVAGED_FILES]
    diff = CommitDiff(sha, complete=False)
    if chosen or paths is None:
        with suppress(GitError):
            for diff in _read(sections(repo, (*_COMMITS, "--", *chosen), [sha], _SECTION), wanted):
                diff.complete = paths is None
    return diff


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


def _files_in(patch: bytes) -> list[FileDiff]:
    return [diff for section in _SECTION.split(patch) if (diff := _parse(section))]


def _parse(section: bytes) -> FileDiff | None:
    """None for a binary file, or a change of name or mode alone."""
    header = _HEADER.search(section, 0, 20_000)
    if not header:
        return None
    old, new = (
        None if x == b"/dev/null" else path_text(unquoted(x)[2:]) for x in header.groups()[1:]
    )
    body = section[header.end() - 1 :].removesuffix(b"\n")
    if b"\n\\" in body:
        body = _NO_NEWLINE.sub(b"", body)
    marks = bytes(map(_FIRST, body[1:].split(b"\n")))
    return FileDiff(
        path=new or old or "",
        old_path=old or new or "",
        marks=marks,
        text=_MARK.sub(b"\n", body)[1:],
        starts=[(int(old_start), int(new_start)) for old_start, new_start in _HUNK.findall(body)],
        old_blob=header[1].decode() if old else "",
    )
