"""Installs the pinned version of each agent from npm."""

import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple


class Release(NamedTuple):
    package: str
    version: str
    command: str
    binary: str  # a glob under node_modules; npm picks the package for this platform
    is_script: bool = False  # it needs Node 22; the others are native programs


RELEASES = {
    "claude-code": Release(
        "@anthropic-ai/claude-code", "2.1.358", "claude", "@anthropic-ai/claude-code-*/claude"
    ),
    "codex": Release("@openai/codex", "0.177.3", "codex", "@openai/codex-*/vendor/*/bin/codex"),
    "opencode": Release("opencode-ai", "1.19.5", "opencode", "opencode-*-*/bin/opencode"),
    "opencode-2": Release("@opencode/cli", "2.2.5", "opencode", "@opencode/cli-*/bin/opencode"),
    "pi": Release("@earendil-works/pi-coding-agent", "1.10.0", "pi", ".bin/pi", is_script=True),
    "gemini-cli": Release("@google/gemini-cli", "0.72.0", "gemini", ".bin/gemini", is_script=True),
    "qwen-code": Release("@qwen-code/qwen-code", "0.24.4", "qwen", ".bin/qwen", is_script=True),
    "copilot-cli": Release("@github/copilot", "1.0.102", "copilot", "@github/copilot-*/copilot"),
    "droid": Release("droid", "0.215.0", "droid", "@factory/cli-*/bin/droid"),
}
_CHIP = "x64" if platform.machine() == "x86_64" else "arm64"
_NODE = Release(f"node-linux-{_CHIP}", "22.24.0", "node", "node-linux-*/bin/node")
AGENTS = ("claude-code", "codex", "opencode")


def cache_folder() -> Path:
    return Path(os.environ.get("LORE_AGENTS_CACHE") or Path(tempfile.gettempdir(), "lore-agents"))


def install(agent: str) -> Path:
    """The agent's executable. Several processes may ask for it at once."""
    return _install(agent, RELEASES[agent])


def install_node() -> Path:
    return _install("node", _NODE)


def _install(name: str, release: Release) -> Path:
    import fcntl

    folder = cache_folder() / f"{name}-{release.version}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            _download(release, folder)
            (folder / "complete").touch()
    # The shortest name is the plain build, without `-musl` or `-baseline`.
    return min((folder / "node_modules").glob(release.binary), key=lambda path: len(str(path)))


def _download(release: Release, folder: Path) -> None:
    if not (npm := shutil.which("npm")):
        raise RuntimeError("npm was not found; install Node 20 or later.")
    options = ["--prefix", str(folder), "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run([npm, "install", *options, f"{release.package}@{release.version}"], check=True)


if __name__ == "__main__":
    print(install_node())
    for name in RELEASES:
        print(install(name))
