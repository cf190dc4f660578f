"""The progress bar of a scan."""

import sys
import time
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click._termui_impl import ProgressBar as Bar

_QUIET_SECONDS = 0.3


class ProgressBar:
    """Drawn on a terminal only, once a scan has proved slow, and wiped when a stage ends."""

    def __init__(self) -> None:
        self._bar: Bar[int] | None = None
        self._began = time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if not sys.stderr.isatty() or time.monotonic() - self._began < _QUIET_SECONDS:
            return
        if self._bar is None:
            self._bar = click.progressbar(
                length=total, label=stage, file=sys.stderr, fill_char="━", empty_char=" ", width=30
            )
        self._bar.update(done - self._bar.pos)
        if done >= total:
            click.echo("\r\x1b[K\x1b[?25h", err=True, nl=False)
            self._bar = None
