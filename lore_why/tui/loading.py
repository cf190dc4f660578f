"""Runs queries beside the screen, so that keys never wait for git."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from textual.dom import DOMNode

from lore_why.errors import LoreError
from lore_why.queries.recovery import surviving_damage
from lore_why.store.workspace import Workspace
from lore_why.tui.note_pages import note_page
from lore_why.tui.page import Page, Target
from lore_why.tui.story_pages import commit_page, history_page, turn_page

Result = TypeVar("Result")


def page_of(workspace: Workspace, target: Target) -> Page:
    if target.kind == "turn":
        return turn_page(workspace, target.name, target.number)
    pages = {"note": note_page, "commit": commit_page, "file": history_page}
    return pages[target.kind](workspace, target.name)


class Loader:
    def __init__(self, owner: DOMNode, repo: str) -> None:
        self._owner, self._repo = owner, repo

    def load(
        self,
        purpose: str,
        work: Callable[[Workspace], Result],
        show: Callable[[Result], object],
        complain: Callable[[str], object],
        delay: float = 0,
    ) -> None:
        """A newer load for the same purpose takes the place of this one."""

        async def run() -> None:
            await asyncio.sleep(delay)
            try:
                result = await asyncio.wrap_future(self._start(work))
            except (LoreError, OSError) as error:
                complain(str(error))
            else:
                show(result)

        job: Callable[[], Any] = run
        self._owner.run_worker(job, group=purpose, exclusive=True)

    def cancel(self, purpose: str) -> None:
        self._owner.workers.cancel_group(self._owner, purpose)

    def busy(self, purpose: str) -> bool:
        own = (x for x in self._owner.workers if x.node is self._owner and x.group == purpose)
        return not all(worker.is_finished for worker in own)

    def _start(self, work: Callable[[Workspace], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                with Workspace(self._repo) as workspace:
                    result = surviving_damage(workspace, lambda: work(workspace))
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(result)

        # Not a pool's thread, which would make quitting wait for a long blame.
        threading.Thread(target=run, daemon=True).start()
        return future
