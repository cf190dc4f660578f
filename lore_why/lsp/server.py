"""The protocol's side: which request gets which answer."""

import asyncio
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from lore_why.errors import LoreError
from lore_why.lsp.documents import Document, lines_of, open_document
from lore_why.lsp.hints import Hints
from lore_why.lsp.hover import hover_text, line_end_text
from lore_why.lsp.notes import NoteRequest, record
from lore_why.lsp.turns import TurnFiles
from lore_why.privacy.markdown import prose
from lore_why.queries.why import Why
from lore_why.store.workspace import Workspace
from lore_why.version import __version__

OPEN_TURN, RECORD_NOTE, LINE_END = "lore.openTurn", "lore.recordNote", "lore/lineEnd"
# These only say that lore has nothing on a file just now.
_QUIET = ("binary", "busy", "excluded", "incomplete-clone", "not-found", "untracked")
_SHOW_SECONDS = 10
T = TypeVar("T")


class Server(LanguageServer):
    def __init__(self, default_folder: str) -> None:
        # pygls would apply a partial change to the wrong line in a file that has a form feed.
        super().__init__("lore", __version__, types.TextDocumentSyncKind.Full)
        self.default_folder = default_folder
        self.documents: dict[str, Document] = {}
        self.hints, self.turns = Hints(self, self.report), TurnFiles()
        self.watching: asyncio.Task[None] | None = None
        self._reported: set[str] = set()

    def take_up(self, uri: str) -> None:
        folders = [to_fs_path(x.uri) for x in self.workspace.folders.values()]
        folders = folders or [self.workspace.root_path or self.default_folder]
        text = self.workspace.get_text_document(uri).source
        if document := self.documents.get(uri):
            document.lines = lines_of(text)
        elif document := open_document(uri, text, filter(None, folders)):
            self.documents[uri] = document
        if document:
            self.hints.watch(document)

    async def about_line(
        self, uri: str, index: int, tell: Callable[[Workspace, Why], T]
    ) -> T | None:
        if not (document := self.documents.get(uri)):
            return None
        self.hints.note_use(document)
        try:
            return await document.about_line(index, tell)
        except LoreError as error:
            self.report(error)
            return None

    def report(self, error: Exception) -> None:
        """Once, since every move of the cursor would meet it again."""
        is_expected = isinstance(error, LoreError)
        if getattr(error, "code", None) not in _QUIET and str(error) not in self._reported:
            self._reported.add(str(error))
            if not is_expected:
                logging.getLogger(__name__).error("lore failed", exc_info=error)
            self.say(str(error) if is_expected else repr(error), types.MessageType.Warning)

    def say(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        """VS Code makes a link of `[a](b)` in a message, even inside a code span."""
        message = prose(text, 1000).replace("](", "] (")
        self.window_show_message(types.ShowMessageParams(kind, f"lore: {message}"))

    async def show(self, file: Path) -> None:
        """Helix does this without saying that it can, so every editor is asked."""
        request = types.ShowDocumentParams(from_fs_path(str(file)) or "", take_focus=True)
        with suppress(JsonRpcException, TimeoutError):
            async with asyncio.timeout(_SHOW_SECONDS):
                if (await self.window_show_document_async(request)).success:
                    return
        self.say(f"This editor opens no file for lore; open {file}")

    def require(self, uri: str) -> Document:
        if uri not in self.documents:
            raise LoreError("The file is in no git repository of this window.", "no-repository")
        return self.documents[uri]


async def _initialized(ls: Server, _: types.InitializedParams) -> None:
    ls.watching = asyncio.create_task(ls.hints.run())


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.take_up(params.text_document.uri)


def _folders_changed(ls: Server, _: types.DidChangeWorkspaceFoldersParams) -> None:
    for document in [*ls.workspace.text_documents.values()]:
        ls.take_up(document.uri)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    if document := ls.documents.pop(params.text_document.uri, None):
        ls.hints.drop(document)


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    features = ls.client_capabilities.text_document
    formats = features and features.hover and features.hover.content_format
    markdown = not formats or types.MarkupKind.Markdown in formats
    tell = partial(hover_text, markdown=markdown)
    if not (text := await ls.about_line(params.text_document.uri, params.position.line, tell)):
        return None
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, text))


async def _line_end(ls: Server, params: Any) -> str | None:
    return await ls.about_line(params.uri, params.line, line_end_text)


async def _actions(ls: Server, params: types.CodeActionParams) -> list[types.Command]:
    uri, (start, end) = params.text_document.uri, (params.range.start, params.range.end)
    # Actions on every line would keep a light bulb beside the cursor.
    is_unasked = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    if uri not in ls.documents or params.context.only or (is_unasked and start == end):
        return []
    last = end.line - (end.character == 0 and end.line > start.line)
    selection = {"uri": uri, "first": start.line, "last": last}
    commands = [
        types.Command("lore: record a note on the selection", RECORD_NOTE, arguments=[selection])
    ]
    if turn := await ls.about_line(uri, start.line, _turn_behind):
        commands.insert(
            0, types.Command("lore: open the whole turn", OPEN_TURN, arguments=[uri, *turn])
        )
    return commands


def _turn_behind(_: Workspace, answer: Why) -> tuple[str, int] | None:
    source = answer.attributions[0] if answer.attributions else answer.probable
    return (source.session_id, source.turn) if source else None


async def _open_turn(ls: Server, uri: str, session_id: str, turn: int) -> None:
    try:
        await ls.show(await ls.require(uri).ask(lambda x: ls.turns.write(x, session_id, turn)))
    except LoreError as error:
        ls.say(str(error), types.MessageType.Error)


async def _record_note(ls: Server, request: NoteRequest) -> str | None:
    try:
        document = ls.require(request.uri)
        saved = await document.ask(lambda workspace: record(workspace, document, request))
    except LoreError as error:
        ls.say(str(error), types.MessageType.Error)
        return None
    note = saved.note
    if note.status == "draft":
        await ls.show(document.root / (note.file or ""))
        ls.say("Give the note its title and reason, and change its status to active.")
    else:
        done = f"Recorded {note.kind} {note.id} on {', '.join(note.anchors)}."
        ls.say(" ".join([*([] if saved.duplicate else [done]), *saved.warnings]))
    return note.id


_FEATURES: dict[str, Callable[..., object]] = {
    types.INITIALIZED: _initialized,
    types.TEXT_DOCUMENT_DID_OPEN: _changed,
    types.TEXT_DOCUMENT_DID_CHANGE: _changed,
    types.TEXT_DOCUMENT_DID_SAVE: _changed,
    types.TEXT_DOCUMENT_DID_CLOSE: _closed,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: _folders_changed,
    types.TEXT_DOCUMENT_HOVER: _hover,
    types.TEXT_DOCUMENT_CODE_ACTION: _actions,
    LINE_END: _line_end,
}


def serve(default_folder: str) -> None:
    """On stdin and stdout, until the editor leaves."""
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of every late cancellation
    server = Server(os.path.abspath(default_folder))
    for method, handler in _FEATURES.items():
        server.feature(method)(handler)
    server.command(OPEN_TURN)(_open_turn)
    server.command(RECORD_NOTE)(_record_note)
    try:
        server.start_io()
    finally:
        server.turns.remove()
        server.hints.close()
