"""Reads git's objects: whether they are here, and what files hold."""

import os
from collections.abc import Collection
from contextlib import suppress
from subprocess import Popen
from typing import NamedTuple, Self

from lore_why.git.repository import GitError, Repository, one_per_line


class ObjectFacts(NamedTuple):
    kind: str  # "blob", "tree", "commit" or "tag"
    size: int


def probe(repo: Repository, names: Collection[str]) -> dict[str, ObjectFacts]:
    """Those that the repository has. Each name is an id or `commit:path`, on one line."""
    if not names:
        return {}
    command = ("cat-file", "--batch-check=%(objecttype) %(objectsize)")
    answers = repo.text(*command, stdin=one_per_line(names), check=False).split("\n")
    found = {}
    for name, answer in zip(names, answers, strict=False):
        kind, _, size = answer.rpartition(" ")
        if size.isdigit():
            found[name] = ObjectFacts(kind, int(size))
    return found


def object_ids(repo: Repository, names: Collection[str]) -> dict[str, str]:
    """As `probe`. Unlike that, it needs no file's content."""
    if not names:
        return {}
    command = ("cat-file", "--batch-check=%(objectname)")
    answers = repo.text(*command, stdin=one_per_line(names), check=False).split("\n")
    return {name: x for name, x in zip(names, answers, strict=False) if x.isalnum()}


def has_content(blob: str, content: bytes) -> bool:
    import hashlib

    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest() == blob


def read_file(repo: Repository, revision: str, path: str) -> bytes | None:
    """None if the commit has no such file, or this clone lacks it."""
    with suppress(GitError):
        return repo.run("cat-file", "blob", f"{revision}:{path}")
    return None


class Blobs:
    """Reads many files through one git process."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._process: Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError):
                process.communicate()

    def read(self, name: str) -> bytes | None:
        """The content of a blob id or `commit:path`. None if there is none, or it is not here."""
        if "\n" in name:
            return self._repo.run("cat-file", "blob", name, check=False) or None
        process = self._process = self._process or self._repo.start("cat-file", "--batch")
        assert process.stdin
        assert process.stdout
        process.stdin.write(os.fsencode(name) + b"\n")
        process.stdin.flush()
        header = process.stdout.readline().split()
        if not header:  # in a partial clone, git ends at an object that it may not fetch
            self.close()
        if len(header) != 3 or not header[2].isdigit():
            return None
        content = process.stdout.read(int(header[2]) + 1)[:-1]
        return content if header[1] == b"blob" else None
