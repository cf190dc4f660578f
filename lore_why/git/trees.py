"""Which files a commit has."""

import re
from typing import NamedTuple

from lore_why.git.paths import path_text
from lore_why.git.repository import Repository

_ENTRY = re.compile(r"(\d+) (\w+) (\w+)\t([^\0]*)\0")
_COUNT = re.compile(r"[0-9a-f]+:([^\0]*)\0(\d+)\n")


class TreeEntry(NamedTuple):
    mode: str
    kind: str  # "blob", "tree", or "commit" for a submodule
    id: str
    path: str


def list_tree(repo: Repository, tree: str, *paths: str, recursive: bool = True) -> list[TreeEntry]:
    """The files and folders of a commit or tree, or those at `paths`."""
    options = ("-r", "-t") if recursive else ()
    listing = path_text(repo.run("ls-tree", "-z", *options, tree, "--", *paths))
    return list(map(TreeEntry._make, _ENTRY.findall(listing)))


def files_at(repo: Repository, revision: str, *paths: str) -> dict[str, str]:
    """The blob of each file, by its path."""
    entries = list_tree(repo, revision, *paths)
    return {entry.path: entry.id for entry in entries if entry.kind == "blob"}


def line_counts(repo: Repository, sha: str) -> dict[str, int]:
    """Of each text file that has any."""
    options = ("-I", "-c", "-z", "-F", "--no-textconv", "--no-recurse-submodules")
    listing = path_text(repo.run("grep", *options, "-e", "", sha, "--", check=False))
    return {path: int(lines) for path, lines in _COUNT.findall(listing)}
