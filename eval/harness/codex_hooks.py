"""Prints the hooks that Codex finds from the working directory, with the hash of each, as JSON.

Arguments go to Codex.
"""

import json
import os
import shutil
import subprocess
import sys
from typing import Any


def _call(server: "subprocess.Popen[str]", method: str, params: object) -> Any:
    assert server.stdin
    assert server.stdout
    print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin)
    server.stdin.flush()
    return next(x for x in map(json.loads, server.stdout) if x.get("id") == method)["result"]


def main() -> None:
    command = [shutil.which("codex") or "codex", "app-server", *sys.argv[1:]]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
        _call(server, "initialize", {"clientInfo": {"name": "harness", "version": "1"}})
        listed = _call(server, "hooks/list", {"cwds": [os.getcwd()]})
        server.terminate()
    print(json.dumps([hook for folder in listed["data"] for hook in folder["hooks"]]))


if __name__ == "__main__":
    main()
