"""Keeps the open files' hints up to date, as diagnostics of the lowest severity."""

import asyncio
import logging
import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lore_why import files
from lore_why.errors import LoreError
from lore_why.lsp.documents import MOST_LINES, Document
from lore_why.queries.buffers import EditedFile, saved_numbers
from lore_why.queries.freshness import findings_stamp, refresh
from lore_why.queries.hints import Hint, hints_in, hints_stamp
from lore_why.queries.recovery import answered
from lore_why.scan.workers import process_pool
from lore_why.store.lock import BusyError
from lore_why.store.workspace import Workspace
from lore_why.text import printable

_LOOK_SECONDS, _SCAN_SECONDS, _TYPING_SECONDS = 1.0, 15.0, 0.15
T = TypeVar("T")


@dataclass
class _Survey:
    stamp: object = None
    saved: list[str] = field(default_factory=list)
    hints: list[Hint] = field(default_factory=list)
    shown_for: list[str] | None = None  # the editor's lines


class Hints:
    """Scans and first looks take seconds, so they run in a process apart from the hovers."""

    def __init__(self, server: LanguageServer, report: Callable[[Exception], None]) -> None:
        self._server, self._report = server, report
        self._pool = process_pool(1, may_fork=False)
        self._surveys: dict[Document, _Survey] = {}
        self._findings: dict[Path, int] = {}
        self._scanned: dict[Path, float] = {}
        self._used: set[Path] = set()  # since their last scan
        self._wake = asyncio.Event()

    def watch(self, document: Document) -> None:
        self._surveys.setdefault(document, _Survey())
        self.note_use(document)
        self._wake.set()

    def note_use(self, document: Document) -> None:
        """An editor that nobody uses starts no scans."""
        self._used.add(document.root)

    def drop(self, document: Document) -> None:
        if self._surveys.pop(document, None):
            self._publish(document, [])

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for child in multiprocessing.active_children():  # a scan loses nothing by it
            child.terminate()

    async def run(self) -> None:
        while True:
            self._wake.clear()
            for root in {document.root for document in self._surveys}:
                try:
                    await self._update(root)
                except Exception as error:  # one repository's trouble stops no other
                    self._report(error)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), _LOOK_SECONDS)
                await asyncio.sleep(_TYPING_SECONDS)

    async def _update(self, root: Path) -> None:
        if time.monotonic() > self._scanned.get(root, -_SCAN_SECONDS) + _SCAN_SECONDS:
            self._scanned[root], is_used = time.monotonic(), root in self._used
            self._used.discard(root)
            self._findings[root] = await self._elsewhere(root, partial(_findings, is_used))
        shared = hints_stamp(Workspace(root)), self._findings.get(root)
        for document, survey in reversed([*self._surveys.items()]):  # the last opened is in view
            if document.root != root or len(document.lines) > MOST_LINES:
                continue
            if survey.stamp != (stamp := (shared, files.stamp(root / document.file.path))):
                survey.stamp, survey.shown_for = stamp, None
                await self._survey(document, survey)
            if survey.shown_for is not document.lines and document in self._surveys:
                survey.shown_for = document.lines
                self._publish(document, list(self._diagnostics(document.lines, survey)))

    async def _survey(self, document: Document, survey: _Survey) -> None:
        try:
            await document.ask(document.file.read_ahead)
            survey.saved, survey.hints = await self._elsewhere(
                document.root, partial(_hints, document.file.path)
            )
        except LoreError as error:
            survey.hints = []
            if error.code == "busy":
                survey.stamp = None  # so that it is tried again
            self._report(error)

    async def _elsewhere(self, root: Path, question: Callable[[Workspace], T]) -> T:
        try:
            job = self._pool.submit(answered, root, question, warn=logging.warning)
            return await asyncio.wrap_future(job)
        except BrokenExecutor:
            self._pool = process_pool(1, may_fork=False)
            raise

    def _diagnostics(self, lines: list[str], survey: _Survey) -> Iterator[types.Diagnostic]:
        numbers = saved_numbers(lines, survey.saved) if survey.hints else {}
        now = {saved: unsaved for unsaved, saved in numbers.items()}
        for hint in survey.hints:
            is_on_the_file = (hint.line, hint.kind) == (1, "constraint")
            if hint.line in now or is_on_the_file:
                index = now.get(hint.line, 1) - 1
                text = lines[index]
                end = self._server.workspace.position_codec.client_num_units(text)
                start = min(len(text) - len(text.lstrip(" \t")), end)
                yield types.Diagnostic(
                    types.Range(types.Position(index, start), types.Position(index, end)),
                    printable(hint.text),
                    types.DiagnosticSeverity.Hint,
                    code=hint.kind,
                    source="lore",
                )

    def _publish(self, document: Document, diagnostics: list[types.Diagnostic]) -> None:
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(document.uri, diagnostics)
        )


def _findings(scan_first: bool, workspace: Workspace) -> int:
    if scan_first:
        with suppress(BusyError):
            refresh(workspace, wait=0)
    return findings_stamp(workspace.db)


def _hints(path: str, workspace: Workspace) -> tuple[list[str], list[Hint]]:
    file = EditedFile(path).saved(workspace)
    return file.lines, hints_in(workspace, file)
