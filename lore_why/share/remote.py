"""The refs on a remote. Each clone pushes to one of its own, so pushes cannot conflict.

refs/lore/shared/CLONE holds share.json, and sessions/ID.jsonl for each session.
"""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from lore_why.errors import LoreError, NewerFormatError
from lore_why.files import read_versioned
from lore_why.git.history import reachable
from lore_why.git.objects import Blobs
from lore_why.git.repository import GitError, Repository
from lore_why.store.archive import slug
from lore_why.store.documents import digest
from lore_why.text import printable, shorten

VERSION = 1
SHARED = "refs/lore/shared"
FETCHED = "refs/lore/remotes"
RESULT = "refs/lore/attributions"  # what `lore ci --push` writes
_MAX_MANIFEST_BYTES = 4 * 1024 * 1024
_BLOB = re.compile(r"100644 blob (\w+) +(\d+)\t(.*)")
_DOCUMENT = re.compile(r"([A-Za-z0-9_-]{1,80})\.jsonl")


class Person(NamedTuple):
    name: str
    email: str


class Manifest(msgspec.Struct):
    version: int
    name: str
    email: str
    withdrawn: set[str] = set()  # tombstones, so that one's other clones do not share them again


def tombstone(key: str) -> str:
    """Stands for a session's `slug` without giving it away."""
    return digest(key.encode(), 16)


class Blob(NamedTuple):
    id: str
    size: int


@dataclass(slots=True)
class Share:
    """One clone's ref."""

    clone: str
    commit: str  # empty before its first push
    manifest: Manifest
    documents: dict[str, Blob]  # by the `slug` of the session's id

    @property
    def ref(self) -> str:
        return f"{SHARED}/{self.clone}"

    @property
    def author(self) -> str:
        return shorten(printable(self.manifest.name), 60) or "an unnamed teammate"

    def belongs_to(self, person: Person) -> bool:
        return self.manifest.email.casefold() == person.email.casefold() != ""


def identity(repo: Repository) -> Person:
    found = re.match(r"(.+) <(.*)> ", repo.text("var", "GIT_AUTHOR_IDENT", check=False))
    if not found:
        raise LoreError(
            "Shared records bear your name; set git's user.name and user.email first.", "settings"
        )
    return Person(*found.groups())


class Remote:
    def __init__(self, repo: Repository, name: str | None = None) -> None:
        """`name` is a remote's, or a URL."""
        self.repo, known = repo, repo.text("remote").split()
        if name is None and "origin" not in known and len(known) != 1:
            cause = "several remotes and no origin" if known else "no remote"
            raise LoreError(
                f"This repository has {cause}; pass --remote NAME or --remote URL.", "settings"
            )
        target = name if name is not None else ("origin" if "origin" in known else known[0])
        if target not in known and os.path.exists(target):
            target = os.path.abspath(target)
        elif target[:1] in ("", "-") or (target not in known and ":" not in target):
            raise LoreError(
                f"{target!r} is neither a remote nor a URL; see `git remote -v`.", "invalid"
            )
        self._target = target
        self.name = re.sub(r"(?<=://)[^/]*@", "", target)  # a URL may hold a password
        self.key = slug(self.name)
        self._local = f"{FETCHED}/{self.key}"

    def fetch(self) -> None:
        options = ("--prune", "--no-tags", "--no-filter", "--no-recurse-submodules", "--refmap=")
        refspec = f"+{SHARED}/*:{self._local}/*"
        self._call("fetch", "-q", "--no-write-fetch-head", *options, self._target, refspec)

    def commits(self) -> set[str]:
        """The commits here that the remote's branches and tags hold, or held when last fetched."""
        listed = self._call("ls-remote", "--heads", "--tags", self._target).splitlines()
        tracked = ("for-each-ref", "--format=%(objectname)", f"refs/remotes/{self._target}/")
        fetched = self.repo.text(*tracked).split()
        held = set(reachable(self.repo, [row.partition("\t")[0] for row in listed] + fetched))
        branches = {row.partition("\t")[0] for row in listed if "\trefs/heads/" in row}
        if not fetched and not branches <= held:
            held.update(reachable(self.repo, self._in_common()))
        return held

    def _in_common(self) -> list[str]:
        """A remote that was never fetched, and has moved on, is asked which of ours it has."""
        ours = ("--negotiation-tip=HEAD", "--negotiation-tip=refs/heads/*")
        try:
            return self._call("fetch", "--negotiate-only", *ours, self._target).split()
        except LoreError:
            return []  # git before 2.32, or a server that cannot

    def shares(self) -> tuple[list[Share], dict[str, str]]:
        """As last fetched. With them, what is wrong with each clone's ref that cannot be read."""
        found, problems = [], {}
        layout = "--format=%(objecttype) %(objectname) %(refname:lstrip=4)"
        with Blobs(self.repo) as blobs:
            for row in filter(
                None, self.repo.text("for-each-ref", layout, self._local).split("\n")
            ):
                kind, commit, clone = row.split(" ")
                try:
                    if kind != "commit":
                        raise ValueError(kind)
                    found.append(self._read(blobs, clone, commit))
                except NewerFormatError as error:
                    problems[clone] = str(error)
                except (ValueError, KeyError, GitError):
                    problems[clone] = (
                        f"{SHARED}/{clone} is not in lore's format, so it was skipped."
                    )
        return found, problems

    def _read(self, blobs: Blobs, clone: str, commit: str) -> Share:
        top = self._files(commit)
        if top["share.json"].size > _MAX_MANIFEST_BYTES:
            raise ValueError("too large")
        data = blobs.read(top["share.json"].id) or b""
        manifest = msgspec.convert(read_versioned(data, f"{SHARED}/{clone}", VERSION), Manifest)
        files = self._files(f"{commit}:sessions").items()
        documents = {x[1]: blob for name, blob in files if (x := _DOCUMENT.fullmatch(name))}
        return Share(clone, commit, manifest, documents)

    def _files(self, tree: str) -> dict[str, Blob]:
        rows = map(_BLOB.fullmatch, self.repo.text("ls-tree", "-l", "-z", tree).split("\0"))
        return {row[3]: Blob(row[1], int(row[2])) for row in rows if row}

    def push_shares(self, updates: Sequence[tuple[Share, str]]) -> None:
        """Move each ref to a new commit, unless someone has moved it since it was fetched."""
        leases = [f"--force-with-lease={share.ref}:{share.commit}" for share, _ in updates]
        self.push(leases, [f"{commit}:{share.ref}" for share, commit in updates])
        for share, commit in updates:
            self.repo.run("update-ref", f"{self._local}/{share.clone}", commit)

    def drop_result(self) -> None:
        if self._call("ls-remote", self._target, RESULT):
            self.push([], [f":{RESULT}"])

    def push(self, options: Sequence[str], refspecs: Sequence[str]) -> None:
        # A pre-push hook is written for code, and may itself run `lore share push`.
        alone = ("--no-verify", "--no-follow-tags", "--recurse-submodules=no")
        self._call("push", "-q", *alone, *options, self._target, *refspecs)

    def _call(self, *arguments: str) -> str:
        try:
            return self.repo.run(*arguments, network=True).decode("utf-8", "replace")
        except GitError as error:
            cause = str(error).rstrip(".").replace(self._target, self.name)
            way_out = "write to refs/lore/ on" if arguments[0] == "push" else "reach"
            raise LoreError(
                f"{cause}; check that you can {way_out} {self.name}, and try again.", "remote"
            ) from error


def store_blobs(repo: Repository, contents: Sequence[bytes]) -> list[str]:
    """Write them to git's objects with one process, and return their ids."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(number)) for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        names = b"".join(os.fsencode(path) + b"\n" for path in paths)
        return repo.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names).split()


def store_tree(
    repo: Repository, files: Mapping[str, str], folders: Mapping[str, str] | None = None
) -> str:
    rows = [f"100644 blob {blob}\t{name}\n" for name, blob in files.items()]
    rows += [f"040000 tree {tree}\t{name}\n" for name, tree in (folders or {}).items()]
    return repo.text("mktree", stdin="".join(rows).encode())


def store_commit(
    repo: Repository, tree: str, person: Person, message: str, parent: str = ""
) -> str:
    env = {
        f"GIT_{role}_{what}": value
        for role in ("AUTHOR", "COMMITTER")
        for what, value in (("NAME", person.name), ("EMAIL", person.email))
    }
    parents = ["-p", parent] if parent else []
    return repo.run("commit-tree", *parents, "-m", message, tree, env=env).decode().strip()
