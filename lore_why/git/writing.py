"""Makes objects, refs and repositories. Nothing here touches the user's branches or files."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lore_why.errors import LoreError
from lore_why.git.gitpython import gitpython
from lore_why.git.repository import Repository


class Person(NamedTuple):
    name: str
    email: str


def identity(repo: Repository) -> Person:
    with gitpython(repo.root) as git:
        author = git.var("GIT_AUTHOR_IDENT", with_exceptions=False, stdout_as_string=False)
    if not (found := re.match(r"(.+) <(.*)> ", author.decode("utf-8", "replace"))):
        raise LoreError(
            "Shared records bear your name; set git's user.name and user.email first.", "settings"
        )
    return Person(*found.groups())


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
    with gitpython(repo.root) as git:
        return str(git.commit_tree(tree, m=message, p=parent or None, env=env))


def set_ref(repo: Repository, ref: str, commit: str) -> None:
    with gitpython(repo.root) as git:
        git.update_ref(ref, commit)


def unbundle(bundle: Path, folder: Path) -> None:
    """Make an empty folder a repository without a remote, its main branch at the bundle's HEAD."""
    with gitpython(folder) as git:
        git.init(object_format="sha1", initial_branch="main")
        git.config("core.autocrlf", "false")
        head, _ = git.bundle("unbundle", bundle, "HEAD").split()
        git.reset(head, hard=True)
