"""`lore mcp`."""

import gc
import os
from contextlib import suppress

import click
from click.core import ParameterSource

from lore_why.cli.options import chosen_repo, repo_option
from lore_why.cli.output import warn
from lore_why.store.workspace import Workspace


@click.command()
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp instead of stdio.")
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Default: 127.0.0.1. Any but loopback needs a token in LORE_MCP_TOKEN.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    metavar="N",
    help="Default: 8765. 0 takes a free one.",
)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Another name that clients call it by."
)
@repo_option
@click.pass_context
def mcp(
    context: click.Context,
    http: bool,
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    repo: str | None,
) -> None:
    """Serve lore's tools to an agent over MCP.

    Agents start it themselves, once `lore setup` has registered it.

    \b
    Examples:
      lore mcp
      lore mcp --http
      LORE_MCP_TOKEN=$(openssl rand -hex 24) lore mcp --http --host 0.0.0.0
    """
    sources = map(context.get_parameter_source, ("host", "port", "allow_host"))
    if not http and ParameterSource.COMMANDLINE in sources:
        raise click.UsageError("--host, --port and --allow-host need --http.")
    path = chosen_repo(repo)
    # An agent also starts its servers outside repositories; there each call says what is wrong.
    if http or path != ".":
        path = str(Workspace(path).root)
    with suppress(KeyboardInterrupt):
        if http:
            from lore_why.agents.mcp.http import serve_http

            serve_http(
                path,
                host,
                port,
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
