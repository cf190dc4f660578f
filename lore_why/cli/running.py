"""What surrounds every command, with typer or without: its workspace and its failures."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from lore_why.cli.output import prepare_streams, warn
from lore_why.errors import LoreError, from_os_error
from lore_why.queries.recovery import surviving_damage
from lore_why.store.workspace import Workspace

if TYPE_CHECKING:
    from typer._click._termui_impl import ProgressBar

Result = TypeVar("Result")
Work = Callable[[Workspace], None]
_QUIET_SECONDS = 0.3


def exit_code(command: Callable[[], int | None]) -> int:
    prepare_streams()
    try:
        return command() or 0
    except LoreError as error:
        warn(str(error))
    except (KeyboardInterrupt, EOFError):
        print(file=sys.stderr)
        warn("Stopped.")
    except BrokenPipeError:  # as in `lore export | head`; the flush at exit must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    except OSError as error:
        warn(str(from_os_error(error)))
    return 1


def in_workspace(repo: Path | str, work: Callable[[Workspace], Result]) -> Result:
    with Workspace(repo, _ScanProgress()) as workspace:
        return surviving_damage(workspace, lambda: work(workspace), warn)


def in_each_repository(work: Callable[[Workspace], Result]) -> Iterator[tuple[Path, Result | None]]:
    """Of those scanned before. One that fails gets a warning and no result, and stops no other."""
    from lore_why.scan.repositories import known_repositories

    for path in known_repositories():
        if not (path / ".git").exists() and not (path / "HEAD").exists():
            warn(f"{path} is gone, so it was skipped.")
            continue
        try:
            result = in_workspace(path, work)
        except (LoreError, OSError) as error:
            warn(f"{path}: {error}")
            result = None
        yield path, result


class _ScanProgress:
    """Drawn on a terminal only, once a scan has proved slow, and wiped when a stage ends."""

    def __init__(self) -> None:
        self._bar: ProgressBar[int] | None = None
        self._began = time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if not sys.stderr.isatty() or time.monotonic() - self._began < _QUIET_SECONDS:
            return
        if self._bar is None:
            from typer import progressbar

            self._bar = progressbar(
                length=total, label=stage, file=sys.stderr, fill_char="━", empty_char=" ", width=30
            )
        self._bar.update(done - self._bar.pos)
        if done >= total:
            print("\r\x1b[K\x1b[?25h", end="", file=sys.stderr, flush=True)
            self._bar = None
