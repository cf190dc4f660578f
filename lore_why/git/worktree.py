"""Which files of the worktree git tracks, ignores, converts or has staged."""

import os
import re
from contextlib import suppress
from pathlib import Path

from lore_why.git.paths import path_list
from lore_why.git.repository import Repository

_SUBMODULE = "160000"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"
_LARGEST_POINTER = 1024


def tracked_files(repo: Repository) -> list[str]:
    """All that the index has. A submodule is not a file."""
    rows = path_list(repo.run("ls-files", "-z", "--stage"))
    names = (row.partition("\t")[2] for row in rows if not row.startswith(_SUBMODULE))
    return list(dict.fromkeys(names))  # a file in conflict is listed for each side


def unignored_files(repo: Repository, *paths: str) -> list[str]:
    """Those that git tracks or could add: all, or those at `paths`."""
    options = ("-z", "--cached", "--others", "--exclude-standard")
    return sorted(set(path_list(repo.run("ls-files", *options, "--", *paths))))


def sparse_files(repo: Repository) -> list[str]:
    """Those that a sparse checkout leaves out."""
    rows = path_list(repo.run("ls-files", "-z", "-t"))
    return [row.removeprefix("S ") for row in rows if row.startswith("S ")]


def files_containing(repo: Repository, text: str) -> list[str]:
    """Among the text files that git tracks or could add."""
    return path_list(repo.run("grep", "-lzIF", "--untracked", "-e", text, check=False))


def staged_files(repo: Repository) -> list[str]:
    return path_list(repo.run("diff", "--cached", "--name-only", "-z"))


def unstaged_files(repo: Repository) -> list[str]:
    return path_list(repo.run("diff", "--name-only", "-z"))


def in_tracked_case(repo: Repository, path: str) -> str:
    """Where the disk ignores case, git and notes still know a file or folder by one spelling.

    Git is asked only if the disk has another, which its own need not match either.
    """
    on_disk = _in_disks_case(repo.root, path)
    if on_disk == path:
        return path
    env, depth = {"GIT_LITERAL_PATHSPECS": "0"}, path.count("/") + 1
    listed = repo.run("ls-files", "-z", "--", f":(icase,literal){path}", env=env)
    tracked = {"/".join(name.split("/")[:depth]) for name in path_list(listed)}
    return path if path in tracked else min(tracked, default=on_disk)


def _in_disks_case(root: Path, path: str) -> str:
    parts = path.split("/")
    with suppress(OSError):  # the rest is not there yet
        for depth, part in enumerate(parts):
            if part not in (names := os.listdir(root.joinpath(*parts[:depth]))):
                parts[depth] = next((x for x in names if x.lower() == part.lower()), part)
    return "/".join(parts)


def ignoring_rule(repo: Repository, path: str) -> str:
    """The rule by which git ignores a file, as FILE:LINE:PATTERN. Empty if there is none."""
    env = {"GIT_LITERAL_PATHSPECS": "0"}  # check-ignore refuses the setting
    output = repo.run("check-ignore", "-v", "--", path, check=False, env=env)
    rule = output.decode("utf-8", "replace").partition("\t")[0]
    return "" if ":!" in rule else rule


def attribute(repo: Repository, path: str, name: str) -> str:
    """Its value for a file. Empty if it has none."""
    value = repo.text("check-attr", "-z", name, "--", path).split("\0")[2]
    return "" if value in ("unspecified", "set", "unset") else value


def may_be_filtered(repo: Repository, path: str) -> bool:
    """Without running git: whether the usual attribute files name a filter other than LFS's."""
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    files = [repo.common_dir / "info/attributes", Path(settings, "git/attributes")]
    for file in (*files, *(repo.root / x / ".gitattributes" for x in Path(path).parents)):
        with suppress(OSError):
            if file.is_file() and re.search(rb"\sfilter=(?!lfs\s)", file.read_bytes()):
                return True
    return False


def is_lfs_pointer(content: bytes) -> bool:
    return content.startswith(_LFS_POINTER) and len(content) < _LARGEST_POINTER


def nested_repository(repo: Repository, path: str) -> Path | None:
    """The submodule or inner clone that holds `path`, which is spelled from the root."""
    folders = (repo.root / folder for folder in Path(path).parents[:-1])
    return next((folder for folder in folders if (folder / ".git").exists()), None)
