"""Prints the hooks that Codex finds in a folder, as JSON. Further arguments go to Codex."""

import json
import shutil
import subprocess
import sys

from eval.harness.codex_hooks import _call

if __name__ == "__main__":
    command, pipe = [shutil.which("codex") or "codex", "app-server", *sys.argv[2:]], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
        _call(server, "initialize", {"clientInfo": {"name": "experiment", "version": "1"}})
        listed = _call(server, "hooks/list", {"cwds": [sys.argv[1]]})
        server.terminate()
    print(json.dumps([hook for folder in listed["data"] for hook in folder["hooks"]]))
