"""A fresh repository of the shop project for each trial."""

import os
import shutil
import subprocess
import uuid
from pathlib import Path

from eval.experiment import memory
from eval.experiment.tasks import Solutions

PROJECT = Path(__file__).with_name("project")
_GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,  # the user's signing and hooks have no part in this
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Shop" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "shop@example.com" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_DATE": "2025-06-15T12:00:00Z" for role in ("AUTHOR", "COMMITTER")},
}


def copy_project(root: Path) -> Path:
    shutil.copytree(PROJECT, root, ignore=shutil.ignore_patterns("__pycache__"))
    return root


def create(root: Path, *, with_memory: bool) -> Path:
    """Both kinds have the same code. One without memory has no notes and no trailers."""
    copy_project(root)
    git(root, "init", "--initial-branch=main")
    with_trailer = [rule for rule in memory.constraints() if rule.as_trailer]
    # With commits in common, lore would show one trial the conversations of the others.
    start = f"Start the shop\n\n{uuid.uuid4()}"
    commit(root, start, ".", *(f":!{rule.anchor}" for rule in with_trailer))
    for rule in with_trailer:
        trailer = f"\n\nConstraint: {rule.title}. {rule.reason}" if with_memory else ""
        commit(root, f"Add {rule.anchor}{trailer}", rule.anchor)
    if with_memory:
        memory.write_notes(root)
        commit(root, "Add notes", ".")
    return root


def commit(root: Path, message: str, *paths: str) -> None:
    git(root, "add", "--", *paths)
    git(root, "commit", "--allow-empty", "--message", message)


def git(root: Path, *arguments: str) -> str:
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    return subprocess.check_output(
        ["git", "-C", root, *arguments],
        env=inherited | _GIT_ENVIRONMENT,
        encoding="utf-8",
        errors="replace",
    )


def apply(root: Path, solutions: Solutions, new: str) -> None:
    path = root / solutions.path
    text = path.read_text("utf-8").replace(solutions.old, new) if solutions.old else new
    path.write_text(text, "utf-8")
