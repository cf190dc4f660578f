"""Times hovers on a laid corpus, through a client of the protocol that the tests use too.

    python -m eval.editor CORPUS [--lines 100]

Each random line is in a file that is opened for it. A first hover follows the opening at once. A
warm one is on another line, once the file's hints have come. A start is `python -c pass`.
"""

import argparse
import asyncio
import random
import sys
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

from eval.speed import Bench

_PATIENCE = 120
CAPABLE = types.ClientCapabilities(
    window=types.WindowClientCapabilities(show_document=types.ShowDocumentClientCapabilities(True))
)


class Editor(LanguageClient):
    """Lines count from 1 here, as people count them."""

    def __init__(self, capabilities):
        super().__init__("editor", "1")
        self.hints, self.messages, self.shown = {}, [], []

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def diagnostics(params):
            self.hints[params.uri] = list(params.diagnostics)

        @self.feature(types.WINDOW_SHOW_MESSAGE)
        def message(params):
            self.messages.append(params.message)

        def document(params):
            self.shown.append(Path(to_fs_path(params.uri)))
            return types.ShowDocumentResult(True)

        if capabilities.window:
            self.feature(types.WINDOW_SHOW_DOCUMENT)(document)

    def open(self, file, text=None):
        text = file.read_bytes().decode() if text is None else text
        item = types.TextDocumentItem(file.as_uri(), "plaintext", 1, text)
        self.hints.pop(file.as_uri(), None)
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, file, text):
        name = types.VersionedTextDocumentIdentifier(2, file.as_uri())
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    def close(self, file):
        self.text_document_did_close(types.DidCloseTextDocumentParams(_named(file)))

    async def hover(self, file, line):
        params = types.HoverParams(_named(file), types.Position(line - 1, 0))
        found = await self.text_document_hover_async(params)
        return found and found.contents.value

    async def actions(self, file, first, last=None, trigger=types.CodeActionTriggerKind.Invoked):
        lines = types.Range(types.Position(first - 1, 0), types.Position(last or first - 1, 0))
        context = types.CodeActionContext([], trigger_kind=trigger)
        found = await self.text_document_code_action_async(
            types.CodeActionParams(_named(file), lines, context)
        )
        return {action.command: action.arguments for action in found}

    async def run(self, command, arguments):
        params = types.ExecuteCommandParams(command, arguments)
        return await self.workspace_execute_command_async(params)

    async def hints_of(self, file, ready=lambda _: True):
        """As (line, text), once some have come that are `ready`."""
        async with asyncio.timeout(_PATIENCE):
            while True:
                found = self.hints.get(file.as_uri())
                hints = [(x.range.start.line + 1, x.message) for x in found or ()]
                if found is not None and ready(hints):
                    return hints
                await asyncio.sleep(0.02)


def _named(file):
    return types.TextDocumentIdentifier(file.as_uri())


@asynccontextmanager
async def editing(*folders, capabilities=CAPABLE, **options):
    editor = Editor(capabilities)
    await editor.start_io(sys.executable, "-P", "-m", "lore_why", "lsp", "--stdio", **options)
    listed = [types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders]
    await editor.initialize_async(types.InitializeParams(capabilities, workspace_folders=listed))
    editor.initialized(types.InitializedParams())
    try:
        yield editor
    finally:
        await editor.shutdown_async(None)
        editor.exit(None)
        await editor.stop()


async def _measure(bench, count):
    times, chance = defaultdict(list), random.Random(1)

    async def timed(name, file, line):
        unit, started = bench.start(), time.perf_counter()
        text = await editor.hover(file, line)
        taken = time.perf_counter() - started
        for each in (name, *([f"{name}, with a request"] if text and "**Asked**" in text else ())):
            times[each].append((taken, taken / unit))

    bench.lore("scan")
    async with editing(bench.repo, env=bench.env) as editor:
        for place in islice(bench.places(), count):
            path, _, line = place.rpartition(":")
            editor.open(file := bench.repo / path)
            await timed("first hover", file, int(line))
            await editor.hints_of(file)
            await timed("warm hover", file, chance.randint(1, file.read_bytes().count(b"\n")))
            editor.close(file)
            await editor.hints_of(file, lambda hints: not hints)
            await editor.hover(file, 1)  # so that the closing's hints are not taken for the next
    for name, found in sorted(times.items()):
        seconds, starts = zip(*found, strict=True)
        print(
            f"{name:30}{len(found):4} lines {median(seconds):6.3f} s {median(starts):5.1f} starts;"
            f" nine in ten within {quantiles(starts, n=10)[-1]:.1f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--lines", type=int, default=100)
    args = parser.parse_args()
    bench = Bench(args.corpus.resolve(), str(Path(sys.executable).with_name("lore")))
    asyncio.run(_measure(bench, args.lines))


if __name__ == "__main__":
    main()
