"""`lore serve`, `lore tui`, `lore lsp`, and `lore go`, which is also what bare `lore` does."""

import os
import sys
from contextlib import suppress
from threading import Thread
from typing import Annotated

from typer import Argument, Option

from lore_why.cli.options import AsJson, Repo, with_workspace
from lore_why.cli.output import say, styled, warn
from lore_why.cli.status import say_status
from lore_why.errors import LoreError
from lore_why.programs import safe_lookup
from lore_why.queries.freshness import ensure_current
from lore_why.queries.places import LineRange, read_place
from lore_why.scan.run import scan
from lore_why.store.workspace import Workspace

_DEFAULT_PORT = 4017
_PORTS_TRIED = 50

_Port = Annotated[
    int | None,
    Option(min=0, max=65535, help=f"Default: {_DEFAULT_PORT}, or the next free one. 0 takes any."),
]
_NoOpen = Annotated[bool, Option("--no-open", help="Do not open a browser.")]


@with_workspace
def serve(workspace: Workspace, port: _Port = None, no_open: _NoOpen = False) -> None:
    """Browse the repository's memory in a local web page.

    It is read-only, and only this machine can reach it.

    Examples:
      lore serve
      lore serve --port 8080 --no-open
    """
    ensure_current(workspace)
    _serve(workspace, port, open_browser=not no_open and sys.stdout.isatty())


@with_workspace
def go(
    workspace: Workspace, port: _Port = None, no_open: _NoOpen = False, as_json: AsJson = False
) -> None:
    """Scan, then open the viewer. Bare `lore` does the same.

    Without a terminal, or with --json, it scans and prints the status.

    Examples:
      lore
      lore go --repo ~/src/shop
    """
    warn(*scan(workspace).warnings)
    if as_json or not sys.stdout.isatty():
        say_status(workspace, as_json)
    else:
        _serve(workspace, port, open_browser=not no_open)


def _serve(workspace: Workspace, port: int | None, *, open_browser: bool) -> None:
    from lore_why.viewer.server import address, create_server, listen

    workspace.close()
    with listen(_DEFAULT_PORT, tries=_PORTS_TRIED) if port is None else listen(port) as listener:
        if port is None and listener.getsockname()[1] != _DEFAULT_PORT:
            warn(f"Port {_DEFAULT_PORT} is taken, so the viewer uses the next free one.")
        url, server = address(listener), create_server(workspace.root)
        with suppress(KeyboardInterrupt):
            say(
                f"The viewer for {workspace.root.name} is at ",
                styled(url, "cyan"),
                " (Ctrl+C stops it)",
            )
            if open_browser:
                _open_browser(url)
            server.run([listener])


def _open_browser(url: str) -> None:
    import webbrowser

    # Without a desktop, Python would start a text browser in this terminal.
    desktop = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if desktop or sys.platform in ("darwin", "win32"):
        os.environ.update(safe_lookup())
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()


@with_workspace
def tui(
    workspace: Workspace,
    words: Annotated[list[str], Argument(metavar="QUESTION | FILE[:LINE]")] = [],
) -> int:
    """Browse notes, conversations and code in the terminal.

    Examples:
      lore tui
      lore tui rounding
      lore tui src/cart.py:42
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise LoreError(
            "lore tui needs a terminal; in a script, use `lore ask` or `lore why`.", "environment"
        )
    from lore_why.tui.app import Browser
    from lore_why.tui.page import Target

    question = " ".join(words)
    place = _place(workspace, question)
    ensure_current(workspace)  # here a first scan has its progress bar, and every core
    workspace.close()
    start = place and Target("file", place.file, place.first)
    browser = Browser(workspace.root, "" if place else question, start)
    browser.run()
    return browser.return_code or 0


def lsp(
    stdio: Annotated[bool, Option("--stdio", help="The only transport; editors pass it.")] = True,
    repo: Repo = "",
) -> None:
    """Serve hovers, hints and code actions to an editor, over the Language Server Protocol.

    Editors start it themselves; docs/editors.md has the lines for each.

    Examples:
      lore lsp
    """
    from lore_why.lsp.server import serve

    if os.isatty(0):
        warn("Waiting for an editor on stdin; Ctrl-D ends it.")
    serve(repo)


def _place(workspace: Workspace, given: str) -> LineRange | None:
    for place in filter(None, (LineRange(given, 1, 1), read_place(given))):
        if os.path.isfile(place.file) or os.path.isfile(workspace.root / place.file):
            path = workspace.relative_path(place.file)
            return place._replace(file=path) if (workspace.root / path).is_file() else None
    return None
