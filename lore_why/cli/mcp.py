"""`lore mcp`."""

import gc
import os
from contextlib import suppress
from typing import Annotated

from typer import Option

from lore_why.cli.options import Repo, UsageError
from lore_why.cli.output import warn
from lore_why.store.workspace import Workspace

_HOST, _PORT = "127.0.0.1", 8765
_HOST_HELP = f"Default: {_HOST}. Any but loopback needs a token in LORE_MCP_TOKEN."


def mcp(
    http: Annotated[bool, Option(help="Serve streamable HTTP at /mcp instead of stdio.")] = False,
    host: Annotated[str | None, Option(metavar="ADDRESS", help=_HOST_HELP)] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help=f"Default: {_PORT}. 0 takes a free one.")
    ] = None,
    allow_host: Annotated[
        list[str], Option(metavar="NAME", help="Another name that clients call it by.")
    ] = [],
    repo: Repo = "",
) -> None:
    """Serve lore's tools to an agent over MCP.

    Agents start it themselves, once `lore setup` has registered it.

    Examples:
      lore mcp
      lore mcp --http
      LORE_MCP_TOKEN=$(openssl rand -hex 24) lore mcp --http --host 0.0.0.0
    """
    if not http and (host, port, allow_host) != (None, None, []):
        raise UsageError("--host, --port and --allow-host need --http.")
    # An agent also starts its servers outside repositories; there each call says what is wrong.
    path = str(Workspace(repo).root) if http or repo != "." else repo
    with suppress(KeyboardInterrupt):
        if http:
            from lore_why.agents.mcp.http import serve_http

            serve_http(
                path,
                _HOST if host is None else host,
                _PORT if port is None else port,
                token=os.environ.get("LORE_MCP_TOKEN", "").strip(),
                names=allow_host,
                announce=lambda url: warn(f"Serving {path} at {url}"),
            )
        else:
            # The SDK builds hundreds of models as it loads, and collecting among them doubles the
            # time. Codex starts its turn without a server that is late.
            gc.disable()
            from lore_why.agents.mcp.server import serve_stdio

            gc.freeze()
            gc.enable()
            if os.isatty(0):
                warn("Waiting for an MCP client on stdin; Ctrl-D ends it.")
            serve_stdio(path)
