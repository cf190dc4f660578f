"""Runs the installed `lore-why` as an agent would. Each probe says what it saw, or raises."""

import json
import os
import subprocess
from threading import Timer

from lore_why.agents.hooks.runner import OFF_SWITCH
from lore_why.errors import LoreError
from lore_why.notes.anchors import parse
from lore_why.notes.query import list_notes
from lore_why.store.workspace import Workspace
from lore_why.text import count, shorten

_SECONDS = 60


def try_guard(program: str, workspace: Workspace) -> str:
    notes = list_notes(workspace, kind="constraint")
    targets = (parse(anchor).target for note in notes for anchor in note.anchors)
    name = next((x for x in targets if (workspace.root / x).is_file()), None)
    call = {"cwd": str(workspace.root), "tool_name": "Read", "tool_input": {"file_path": name}}
    done = subprocess.run(
        [program, "guard", "--hook"],
        input=json.dumps(call).encode(),
        capture_output=True,
        env={key: value for key, value in os.environ.items() if key != OFF_SWITCH},
    )
    if done.returncode:
        raise LoreError(
            f"{program} fails ({_last_line(done.stderr)}); reinstall lore-why.", "environment"
        )
    if name and b"additionalContext" not in done.stdout:
        raise LoreError(
            f"It said nothing about {name}, which has a constraint; see the hook log.", "not-found"
        )
    return f"It delivers the constraints on {name}." if name else "It runs; no file to try it on."


def try_mcp(program: str, workspace: Workspace) -> str:
    client = {"name": "lore doctor", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [program, "mcp"], cwd=workspace.root, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0
    ) as server:
        timer = Timer(_SECONDS, server.kill)
        timer.start()
        try:
            _send(server, id=1, method="initialize", params=hello)
            _send(server, method="notifications/initialized")
            tools = json.loads(_send(server, id=2, method="tools/list"))["result"]["tools"]
        except (OSError, ValueError, LookupError):
            tools = []
        finally:
            timer.cancel()
            server.kill()
        complaint = server.stderr.read() if server.stderr else b""
    if not tools:
        raise LoreError(
            f"The server does not answer ({_last_line(complaint)}); try `lore mcp`.", "environment"
        )
    return f"The server starts and offers {count(len(tools), 'tool')}."


def _send(server: "subprocess.Popen[bytes]", **message: object) -> bytes:
    assert server.stdin
    assert server.stdout
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    return server.stdout.readline() if "id" in message else b""


def _last_line(output: bytes) -> str:
    return shorten(output.decode("utf-8", "replace").strip().rpartition("\n")[2], 200) or "silence"
