"""Lays the transcripts of Pi, Gemini CLI and Copilot CLI, for `lay --all-agents`."""

import hashlib
import re
from pathlib import Path

OPENINGS = {
    "pi": rb'\{"type": ?"session",',
    "gemini-cli": rb'\{\s*"sessionId":[^{]*"projectHash"',
    "copilot-cli": rb'\{"type": ?"session\.start"',
}


def other_agent_of(data: bytes) -> str | None:
    return next((agent for agent, start in OPENINGS.items() if re.match(start, data)), None)


def other_root(agent: str, data: bytes) -> bytes | None:
    """Gemini CLI records only its folder's hash, so that is sought among the paths it names."""
    if agent != "gemini-cli":
        found = re.search(rb'"gitRoot": ?"((?:[^"\\]|\\.)+)"', data)
        return found and found[1]
    paths = re.findall(rb'(?<![\w./])/[^\s"\\]+', data)
    roots = (path[: cut.start()] for path in paths for cut in re.finditer(rb"(?<=.)(/|$)", path))
    return next((x for x in roots if hashlib.sha256(x).hexdigest().encode() in data[:300]), None)


def write_other(home: Path, agent: str, key: str, cwd: str, data: bytes) -> None:
    def first(name: str) -> str:
        return re.search(rf'"{name}": ?"([^"]*)"'.encode(), data)[1].decode()

    beside = {}
    if agent == "pi":
        dashed = re.sub(r"[/\\:]", "-", cwd.removeprefix("/"))
        start = re.sub(r"[:.]", "-", first("timestamp"))
        path = home / f".pi/agent/sessions/--{dashed}--/{start}_{key}.jsonl"
    elif agent == "gemini-cli":
        digest = hashlib.sha256(cwd.encode()).hexdigest()
        data = data.replace(first("projectHash").encode(), digest.encode(), 1)
        folder = home / ".gemini/tmp" / re.sub(r"[^a-z0-9]+", "-", Path(cwd).name.lower())
        start = first("startTime")[:16].replace(":", "-")
        suffix = "json" if data.startswith(b"{\n") else "jsonl"
        path = folder / f"chats/session-{start}-{key[:8]}.{suffix}"
        beside[folder / ".project_root"] = cwd.encode()
    else:
        path = home / f".copilot/session-state/{key}/events.jsonl"
        beside[path.with_name("workspace.yaml")] = f"id: {key}\ncwd: {cwd}\n".encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    for file, content in {path: data, **beside}.items():
        file.write_bytes(content)
