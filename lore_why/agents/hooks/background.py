"""The scan that hooks start and do not wait for. As a program, it takes a repository's root."""

import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from lore_why.programs import start_unattended

_SETTLE_SECONDS = 0.5  # an agent writes the end of a turn just after it calls the hook


def start_scan(root: Path) -> None:
    start_unattended("lore_why.agents.hooks.background", str(root))


def scan_in_turn(root: Path) -> None:
    """One scan runs and one waits. A third has nothing to add to the one that waits."""
    from lore_why.files import private_folder
    from lore_why.queries.recovery import surviving_damage
    from lore_why.store.lock import BusyError, exclusive
    from lore_why.store.workspace import Workspace

    with Workspace(root) as workspace, ExitStack() as running:
        folder = private_folder(workspace.private_folder)
        try:
            with exclusive(folder / "hook-waiting.lock", 0):
                time.sleep(_SETTLE_SECONDS)
                running.enter_context(exclusive(folder / "hook-running.lock"))
        except BusyError:
            return
        surviving_damage(workspace, lambda: _update(root))


def _update(root: Path) -> None:
    from lore_why.notes.refresh import refreshed
    from lore_why.scan.run import scan
    from lore_why.store.workspace import Workspace

    with Workspace(root) as workspace:
        scan(workspace)
        refreshed(workspace)


def _main(root: str) -> None:
    from lore_why.agents.hooks.already_said import forget_old_sessions
    from lore_why.agents.hooks.failures import record
    from lore_why.queries.deliberate.at_head import mark_unless_under_way

    try:
        scan_in_turn(Path(root))
        forget_old_sessions()
        mark_unless_under_way(root)
    except Exception as error:
        if os.path.isdir(root):  # a worktree is often removed as its session ends
            record("scan", root, error)


if __name__ == "__main__":
    _main(sys.argv[1])
