"""Hands a message to `git commit`."""

import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.files import write_atomically
from lore_why.git.repository import Repository
from lore_why.language.trailer_keys import ID_PATTERN
from lore_why.language.trailers import read_trailers


def commit(repo: Repository, message: str, options: Sequence[str], *, keep_stdout: bool) -> str:
    """Commit, and return the new id. With `keep_stdout`, git's report goes to stderr instead.

    Unlike lore's other calls of git, this one has the user's terminal, environment and working
    directory, so that hooks, signing, the editor and paths behave as they always do.
    """
    saved = repo.git_dir / "LORE_EDITMSG"
    write_atomically(saved, message.encode())
    directory = Path.cwd() if _is_current(repo) else repo.root
    sys.stdout.flush()
    done = subprocess.run(
        ["git", "-c", "i18n.commitEncoding=UTF-8", "commit", "--file", str(saved), *options],
        cwd=directory,
        stdout=2 if keep_stdout else None,
        check=False,
    )
    if done.returncode:
        raise LoreError(
            f"git made no commit; the message is saved, so mend the cause above and run "
            f'`git commit -F "{saved}"`.',
            "git",
        )
    saved.unlink()
    return repo.require_commit("HEAD")


def message_of(repo: Repository, revision: str) -> str:
    return repo.text("log", "-1", "--format=%B", repo.require_commit(revision), "--") + "\n"


def lore_id_in(message: str) -> str | None:
    ids = (value for key, value in read_trailers(message) if key == "Lore-id")
    return next((value for value in ids if re.fullmatch(ID_PATTERN, value)), None)


def _is_current(repo: Repository) -> bool:
    try:
        return Repository.find(".").root == repo.root
    except LoreError:
        return False
