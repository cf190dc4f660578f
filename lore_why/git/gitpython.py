"""GitPython, under the settings and environment that all of lore's calls of git have.

Only its command wrapper is used. Its own readers know neither SHA-256 nor reftable.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lore_why.git.repository import (
    SETTINGS,
    failure,
    git_program,
    is_misleading,
    own_variables,
    rule_out_age,
)

if TYPE_CHECKING:
    from git import Git

_PROGRAM = "GIT_PYTHON_GIT_EXECUTABLE"


@contextmanager
def gitpython(folder: Path, *, network: bool = False) -> Iterator[Git]:
    """Git's commands as methods. A failure raises GitError.

    GitPython can add to the environment but not take from it, so the block runs without GIT_DIR
    and the like. That makes it unfit for a server's threads.
    """
    program = git_program()
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if is_misleading(name)}
    try:
        os.environ[_PROGRAM] = program
        try:
            from git import Git, GitCommandError  # slow, and it runs git
        finally:
            del os.environ[_PROGRAM]
        Git.GIT_PYTHON_GIT_EXECUTABLE = program  # it may have been imported before

        git = Git()  # given the folder, it would expand a $NAME in it
        git.set_persistent_git_options(C=str(folder), c=SETTINGS)
        # It would impose the C locale on whatever asks for a passphrase.
        git.update_environment(LC_ALL=os.environ.get("LC_ALL", ""), **own_variables(network))
        try:
            yield git
        except GitCommandError as error:
            name = error.command[error.command.index(SETTINGS[-1]) + 1]
            complaint = error.stderr.strip().removeprefix("stderr: '").removesuffix("'")
            rule_out_age(error.status, complaint)
            raise failure(name, complaint) from None  # GitPython's error quotes the whole command
    finally:
        os.environ.update(hidden)
