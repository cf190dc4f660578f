"""Tells that a repository has changed without running git, which hooks cannot afford."""

import os
from contextlib import suppress
from pathlib import Path

from lore_why.files import stamp
from lore_why.git.paths import path_text
from lore_why.git.repository import Repository

_DEEPEST_SYMBOLIC_REF = 5


def head_stamp(repo: Repository) -> str:
    """Changes whenever the commits reachable from HEAD do."""
    chain = [_content(repo.git_dir / "HEAD")]
    while chain[-1].startswith(b"ref: ") and len(chain) < _DEEPEST_SYMBOLIC_REF:
        chain.append(_content(repo.common_dir / os.fsdecode(chain[-1].removeprefix(b"ref: "))))
    tables = [folder / "reftable/tables.list" for folder in (repo.git_dir, repo.common_dir)]
    others = (repo.common_dir / "packed-refs", repo.common_dir / "shallow", *tables)
    return " ".join([*map(path_text, chain), *map(stamp, others)])


def index_stamp(repo: Repository) -> str:
    """Changes whenever something is staged."""
    return stamp(repo.git_dir / "index")


def objects_stamp(repo: Repository) -> str:
    """Changes when git has fetched something."""
    return stamp(repo.common_dir / "objects/pack")


def mailmap_stamp(repo: Repository) -> str:
    """By content, since worktrees share an index. Empty if there is no `.mailmap`."""
    if not os.path.isfile(file := repo.root / ".mailmap"):
        return ""
    from hashlib import blake2b

    return blake2b(_content(file), digest_size=8).hexdigest()


def _content(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes().strip()
    return b""
