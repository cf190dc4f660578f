"""Diffs, from git's plumbing so that the user's diff settings cannot change them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO

from lore_matcher.model import FileDiff
from lore_why.git.changes import incomplete_commits
from lore_why.git.patches import Patch, read_patch
from lore_why.git.repository import GitError, Repository, one_per_line, rule_out_age

# Past this many bytes of one commit's patch, only the files that the caller wants are kept.
_MAX_PATCH_BYTES = 16 * 1024 * 1024
_MAX_SALVAGED_FILES = 200
_MAX_PATH_CHARACTERS = 4000
_OPTIONS = (
    *("-p", "-U3", "-M", "-l1000", "--full-index", "--indent-heuristic"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules"),
)
_SECTION = re.compile(rb"\n(?=diff --git |[0-9a-f]{40}(?:[0-9a-f]{24})?\n)")
_BLOCK_BYTES = 1 << 16  # what a pipe holds, so that git goes on while a block is dealt with
_LOOKAHEAD_BYTES = 128
_SMALLEST_PIPE = 512


@dataclass
class CommitDiff:
    sha: str
    patches: list[Patch] = field(default_factory=list)
    added: int = 0
    complete: bool = True  # false if the clone lacks some of its files

    @cached_property
    def files(self) -> list[FileDiff]:
        return [patch.for_matching() for patch in self.patches]


def commit_diffs(
    repo: Repository, shas: list[str], wanted: Callable[[str], bool] = lambda _: True
) -> Iterator[CommitDiff]:
    """One for each commit, in order. A merge has no files."""
    done, gaps = 0, None
    while done < len(shas):
        rest = shas[done:]
        whole = [sha for sha in rest if sha not in gaps] if gaps else rest
        diffs = _read(_sections(repo, whole), wanted)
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


def bare_patches(
    repo: Repository, shas: list[str], paths: list[str]
) -> Iterator[tuple[str, list[Patch]]]:
    """Each commit's patches for at least `paths`, as blame sees them: without context or renames.

    A commit that git cannot read in full has none.
    """
    limit = paths if sum(map(len, paths)) <= _MAX_PATH_CHARACTERS else []
    done = 0
    while done < len(shas):
        sections = _sections(repo, shas[done:], limit, "-U0", "--no-renames")
        try:
            for diff in _read(sections, set(paths).__contains__):
                done += 1
                yield diff.sha, diff.patches
            return
        except GitError:
            done += 1
            yield shas[done - 1], []


def uncommitted_diff(repo: Repository, *, staged: bool) -> list[FileDiff]:
    """Tracked files against HEAD."""
    base = repo.commit_id() or repo.text("hash-object", "-t", "tree", "--stdin")
    output = repo.run("diff-index", *_OPTIONS, *(["--cached"] if staged else []), base, "--")
    return [patch.for_matching() for patch in _patches_in(output)]


def range_patches(repo: Repository, base: str, head: str, *paths: str) -> list[Patch]:
    return _patches_in(repo.run("diff-tree", "-r", *_OPTIONS, base, head, "--", *paths))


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
            for diff in _read(_sections(repo, [sha], chosen), wanted):
                diff.complete = paths is None
    return diff


def _read(parts: Iterable[bytes], wanted: Callable[[str], bool]) -> Iterator[CommitDiff]:
    commit, size = None, 0
    for part in parts:
        if not part.startswith(b"diff "):
            if commit:
                yield commit
            commit, size = CommitDiff(part.strip().decode()), 0
        elif commit and (patch := read_patch(part)):
            commit.added += patch.added
            size += len(part)
            if size <= _MAX_PATCH_BYTES or wanted(patch.path):
                commit.patches.append(patch)
    if commit:
        yield commit


def _patches_in(output: bytes) -> list[Patch]:
    return [patch for section in _SECTION.split(output) if (patch := read_patch(section))]


def _sections(
    repo: Repository, shas: list[str], paths: Iterable[str] = (), *options: str
) -> Iterator[bytes]:
    """Each commit's id, then each of its files. If git fails, GitError follows what it gave."""
    command = (
        "diff-tree",
        "--stdin",
        "--always",
        "-r",
        "--root",
        *_OPTIONS,
        *options,
        "--",
        *paths,
    )
    with _readable(one_per_line(shas)) as stdin, repo.start(*command, stdin=stdin) as process:
        assert process.stdout
        buffer, searched = bytearray(), 0
        while block := os.read(process.stdout.fileno(), _BLOCK_BYTES):
            buffer += block
            start = 0
            for first, end in [found.span() for found in _SECTION.finditer(buffer, searched)]:
                yield bytes(buffer[start:first])
                start = end
            del buffer[:start]
            searched = max(len(buffer) - _LOOKAHEAD_BYTES, 0)
        if buffer:
            yield bytes(buffer)
    if process.returncode:
        rule_out_age(process.returncode)
        raise GitError("git could not read an object; check the repository with `git fsck`.")


def _readable(data: bytes) -> IO[bytes]:
    """Much data needs a file, since git would block on its output while we were still writing."""
    if len(data) <= _SMALLEST_PIPE:
        reader, writer = os.pipe()
        os.write(writer, data)
        os.close(writer)
        return open(reader, "rb")
    import tempfile

    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(data)
    file.seek(0)
    return file
