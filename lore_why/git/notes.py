"""Reads and adds the git notes in which git-ai keeps authorship."""

import time
from collections.abc import Mapping
from contextlib import suppress

from lore_why.git.history import ref_tips
from lore_why.git.objects import Blobs
from lore_why.git.repository import Repository
from lore_why.git.trees import files_at

REF = "refs/notes/ai"
_FETCHED = "refs/notes/ai-remote/"  # where git-ai puts a remote's notes before it merges them
_DEEPEST_FANOUT = 3


def has_notes(repo: Repository) -> bool:
    """Most repositories have none, and that is found out without running git."""
    folder = repo.common_dir
    if (folder / REF).is_file():
        return True
    with suppress(OSError):
        if f" {REF}\n".encode() in (folder / "packed-refs").read_bytes():
            return True
    return (folder / "reftable").is_dir() and repo.commit_id(REF) is not None


def read_note(blobs: Blobs, sha: str) -> bytes | None:
    """A tree of notes may spell a commit as `abcd…`, `ab/cd…` or `ab/cd/…`, and mix them."""
    for depth in range(_DEEPEST_FANOUT + 1):
        folders = "".join(f"{sha[2 * level : 2 * level + 2]}/" for level in range(depth))
        if (note := blobs.read(f"{REF}:{folders}{sha[2 * depth :]}")) is not None:
            return note
    return None


def annotated(repo: Repository) -> set[str]:
    """Fetched notes count too: in git-ai's merge, a local note would win over a teammate's."""
    tips = ref_tips(repo, REF, _FETCHED).values()
    return {path.replace("/", "") for tip in tips for path in files_at(repo, tip)}


def add_notes(repo: Repository, notes: Mapping[str, str], parent: str | None) -> None:
    """One commit on `parent`. Git refuses it if the ref has moved on meanwhile."""
    identity = repo.text("var", "GIT_COMMITTER_IDENT", check=False)
    identity = identity or f"lore <lore@localhost> {int(time.time())} +0000"
    stream = [f"commit {REF}\ncommitter {identity}\n".encode(), _data("Notes added by lore export")]
    if parent:
        stream.append(f"from {parent}\n".encode())
    for sha, note in notes.items():
        stream += [f"N inline {sha}\n".encode(), _data(note)]
    repo.run("fast-import", "--quiet", "--done", stdin=b"".join([*stream, b"done\n"]))


def _data(text: str) -> bytes:
    content = text.encode()
    return b"data %d\n%s\n" % (len(content), content)
