"""Commit messages: finding them, seeing them as git does, and committing with one."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lore_why.errors import LoreError
from lore_why.files import write_atomically
from lore_why.git.history import seconds
from lore_why.git.repository import GitError, Repository, git_program

_SCISSORS = " ------------------------ >8 ------------------------"


class DatedMessage(NamedTuple):
    sha: str
    author_time: int
    commit_time: int
    text: str


class ParsedMessage(NamedTuple):
    sha: str | None  # none until it is committed
    text: str
    merge: bool
    trailers: list[tuple[str, str]]  # those that git sees


def message_of(repo: Repository, revision: str) -> str:
    return repo.text("log", "-1", "--format=%B", repo.require_commit(revision), "--") + "\n"


def subjects(repo: Repository, tip: str) -> dict[str, str]:
    """Of each commit up to `tip`, children first."""
    return dict(_log(repo, ("%H", "%s"), "--date-order", tip))


def messages_matching(repo: Repository, revisions: list[str], pattern: str) -> list[DatedMessage]:
    """`pattern` is a POSIX extended one, in any case. In `revisions`, ^ leaves one out."""
    search = ("--extended-regexp", "-i", f"--grep={pattern}")
    found = _log(repo, ("%H", "%at", "%ct", "%B"), *search, *revisions)
    return [DatedMessage(sha, seconds(at), seconds(ct), text) for sha, at, ct, text in found]


def parse_committed(repo: Repository, revisions: str) -> list[ParsedMessage]:
    """Of one commit, or of a range such as main..HEAD, oldest first."""
    selection = revisions if ".." in revisions else f"{repo.require_commit(revisions)}^!"
    fields = ("%H", "%P", "%B", "%(trailers:only,unfold)")
    try:
        found = _log(repo, fields, "--reverse", "--end-of-options", selection)
    except GitError as error:
        raise LoreError(
            f"{revisions} is no range of commits here; try main..HEAD.", "not-found"
        ) from error
    return [
        ParsedMessage(sha, text, " " in parents, _pairs(trailers))
        for sha, parents, text, trailers in found
    ]


def parse_edited(repo: Repository, text: str) -> ParsedMessage:
    """A message as it leaves the editor, with git's comments still in it."""
    text = _without_comments(repo, text)
    command = ("interpret-trailers", "--parse", "--no-divider")
    trailers = repo.text(*command, stdin=f"{text}\n".encode())
    return ParsedMessage(None, text, (repo.git_dir / "MERGE_HEAD").exists(), _pairs(trailers))


def commit(repo: Repository, message: str, options: Sequence[str], *, keep_stdout: bool) -> str:
    """Commit, and return the new id. With `keep_stdout`, git's report goes to stderr instead.

    Unlike lore's other calls of git, this one has the user's terminal, environment and working
    directory, so that hooks, signing, the editor and paths behave as they always do.
    """
    saved = repo.git_dir / "LORE_EDITMSG"
    write_atomically(saved, message.encode())
    directory = Path.cwd() if _is_current(repo) else repo.root
    command = ("-c", "i18n.commitEncoding=UTF-8", "commit", "--file", str(saved))
    sys.stdout.flush()
    done = subprocess.run(
        [git_program(), *command, *options],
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


def hooks_folder(repo: Repository) -> Path:
    answer = os.fsdecode(repo.run("rev-parse", "--git-path", "hooks")).rstrip("\n")
    return Path(os.path.realpath(repo.root / answer))


def _log(repo: Repository, fields: Sequence[str], *arguments: str) -> list[list[str]]:
    values = repo.text("log", "-z", f"--format={'%x00'.join(fields)}", *arguments, "--").split("\0")
    return [values[at : at + len(fields)] for at in range(0, len(values) - 1, len(fields))]


def _pairs(trailers: str) -> list[tuple[str, str]]:
    rows = (line.partition(":") for line in trailers.split("\n") if line)
    return [(key.strip(), value.strip()) for key, _, value in rows]


def _without_comments(repo: Repository, text: str) -> str:
    setting = repo.text("config", "--get-regexp", r"^core\.comment(char|string)$", check=False)
    mark = setting.rpartition("\n")[2].partition(" ")[2] or "#"
    if mark == "auto":  # git took one that the message did not use; its own lines come last
        used = re.findall(r"(?m)^([#;@!$%^&|:])(?: |$)", text)
        mark = used[-1] if used else "#"
    first, *others = text.partition(mark + _SCISSORS)[0].split("\n")
    # `git commit -m "#12 Fix it"` keeps its subject, and git's own comments have a space.
    subject = "" if f"{first} ".startswith(f"{mark} ") else first
    return "\n".join([subject, *(line for line in others if not line.startswith(mark))]).strip()


def _is_current(repo: Repository) -> bool:
    try:
        return Repository.find(".").root == repo.root
    except LoreError:
        return False
