"""Which files a commit has."""

import re
from typing import NamedTuple

from lore_why.git.paths import path_text
from lore_why.git.repository import Repository

_ENTRY = re.compile(r"(\d+) (\w+) (\w+) *(\S*)\t([^\0]*)\0")
_COUNT = re.compile(r"[0-9a-f]+:([^\0]*)\0(\d+)\n")


class TreeEntry(NamedTuple):
    mode: str
    kind: str  # "blob", "tree", or "commit" for a submodule
    id: str
    size: str  # a blob's, if it was asked for
    path: str


class Blob(NamedTuple):
    id: str
    size: int


def list_tree(repo: Repository, tree: str, *paths: str, recursive: bool = True) -> list[TreeEntry]:
    """The files and folders of a commit or tree, or those at `paths`."""
    return _listed(repo, *(("-r", "-t") if recursive else ()), tree, "--", *paths)


def plain_files(repo: Repository, tree: str) -> dict[str, Blob]:
    """Those directly in a tree, by name: no links, and nothing executable."""
    entries = _listed(repo, "--long", tree)
    return {x.path: Blob(x.id, int(x.size)) for x in entries if x.mode == "100644"}


def files_at(repo: Repository, revision: str, *paths: str) -> dict[str, str]:
    """The blob of each file, by its path."""
    entries = list_tree(repo, revision, *paths)
    return {entry.path: entry.id for entry in entries if entry.kind == "blob"}


def line_counts(repo: Repository, sha: str, *paths: str) -> dict[str, int]:
    """Of each text file that has any."""
    options = ("-I", "-c", "-z", "-F", "--no-textconv", "--no-recurse-submodules")
    listing = path_text(repo.run("grep", *options, "-e", "", sha, "--", *paths, check=False))
    return {path: int(lines) for path, lines in _COUNT.findall(listing)}


def _listed(repo: Repository, *arguments: str) -> list[TreeEntry]:
    listing = path_text(repo.run("ls-tree", "-z", *arguments))
    return list(map(TreeEntry._make, _ENTRY.findall(listing)))
