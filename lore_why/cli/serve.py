"""`lore serve`, and `lore go`, which is also what bare `lore` does."""

import os
import sys
from contextlib import suppress

import click

from lore_why.cli.options import json_option, with_workspace
from lore_why.cli.output import say, say_json, say_lines, styled, warn
from lore_why.store.workspace import Workspace

_DEFAULT_PORT = 4017
_PORTS_TRIED = 50

_port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"Default: {_DEFAULT_PORT}, or the next free one. 0 takes any.",
)
_no_open_option = click.option("--no-open", is_flag=True, help="Do not open a browser.")


@click.command()
@_port_option
@_no_open_option
@with_workspace
def serve(workspace: Workspace, port: int | None, no_open: bool) -> None:
    """Browse the repository's memory in a local web page.

    It is read-only, and only this machine can reach it.

    \b
    Examples:
      lore serve
      lore serve --port 8080 --no-open
    """
    from lore_why.queries.freshness import ensure_current

    ensure_current(workspace)
    _serve(workspace, port, open_browser=not no_open and sys.stdout.isatty())


@click.command()
@_port_option
@_no_open_option
@json_option
@with_workspace
def go(workspace: Workspace, port: int | None, no_open: bool, as_json: bool) -> None:
    """Scan, then open the viewer. Bare `lore` does the same.

    Without a terminal, or with --json, it scans and prints the status.

    \b
    Examples:
      lore
      lore go --repo ~/src/shop
    """
    from lore_why.cli.scan import status_lines
    from lore_why.queries.status import status
    from lore_why.scan.run import scan

    for warning in scan(workspace).warnings:
        warn(warning)
    if as_json:
        say_json(status(workspace))
    elif sys.stdout.isatty():
        _serve(workspace, port, open_browser=not no_open)
    else:
        say_lines(status_lines(status(workspace)))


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
    from threading import Thread

    # Without a desktop, Python would start a text browser in this terminal.
    desktop = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if desktop or sys.platform in ("darwin", "win32"):
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()
