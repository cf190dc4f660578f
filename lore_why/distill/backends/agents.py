"""The coding agents' own command lines, which already have the user's login."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from lore_why.config import user_state_folder
from lore_why.distill.backends.protocol import CallFailedError
from lore_why.errors import LoreError
from lore_why.programs import find_program, major_version
from lore_why.text import printable, shorten


class AgentCommand(ABC):
    def __init__(self, command: str, model: str, timeout: float) -> None:
        if not (found := find_program(os.path.expanduser(command))):
            raise LoreError(
                f"{command} was not found; install it, or give its path as --command.",
                "environment",
            )
        self._executable, self._name = os.path.abspath(found), command
        self._model, self._timeout = model, timeout
        self._model_option = ["--model", model] if model else []

    @property
    def description(self) -> str:
        return f"{self._model or 'the default model'} through {self._name}"

    def complete(self, instructions: str, text: str) -> str:
        # In an empty folder, the agent meets none of the project's settings or instructions.
        with tempfile.TemporaryDirectory(prefix="lore-distill-", ignore_cleanup_errors=True) as at:
            return self._ask(Path(at), instructions, text)

    @abstractmethod
    def _ask(self, folder: Path, instructions: str, text: str) -> str: ...

    def _run(
        self, folder: Path, words: list[str], stdin: str = "", env: Mapping[str, str] | None = None
    ) -> str:
        with subprocess.Popen(
            [self._executable, *words],
            cwd=folder,
            env={**os.environ, "PWD": str(folder), "LORE_NO_HOOKS": "1", **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                out, err = process.communicate(stdin, self._timeout)
            except subprocess.TimeoutExpired as error:
                cause = f"{self._name} gave no answer in {self._timeout:g} s (see --timeout)"
                raise CallFailedError(cause) from error
            finally:
                _end(process)
        if process.returncode:
            said = shorten(printable(self._complaint(out, err)), 200)
            raise CallFailedError(f"{self._name} exited with {process.returncode}: {said}")
        return out

    def _complaint(self, out: str, err: str) -> str:
        lines = (err.strip() or out.strip()).split("\n")
        errors = (x for x in reversed(lines) if printable(x).lower().startswith("error"))
        return next(errors, lines[-1])


def _end(process: "subprocess.Popen[str]") -> None:
    """With its children: a launcher script would leave the real program running."""
    if process.poll() is None:
        if sys.platform == "win32":
            taskkill = os.path.expandvars(r"%SystemRoot%\System32\taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


class Claude(AgentCommand):
    def _ask(self, folder: Path, instructions: str, text: str) -> str:
        (folder / "instructions.txt").write_text(instructions, "utf-8")
        words = ["-p", "--output-format", "json", "--tools", "", "--no-session-persistence"]
        words += ["--safe-mode", "--strict-mcp-config", "--system-prompt-file", "instructions.txt"]
        return _result(self._run(folder, [*words, *self._model_option], text))

    def _complaint(self, out: str, err: str) -> str:
        return _result(out) or super()._complaint(out, err)


def _result(out: str) -> str:
    with suppress(ValueError, LookupError, TypeError):
        events = json.loads(out)  # a list, if the user's settings ask for verbose output
        return str((events[-1] if isinstance(events, list) else events)["result"])
    return out


class Codex(AgentCommand):
    _FEATURES = (
        *("hooks", "shell_tool", "multi_agent", "view_image", "goals", "sleep_tool", "apps"),
        *("plugins", "image_generation", "browser_use", "computer_use", "tool_suggest"),
        *("code_mode", "code_mode_only", "memories", "unbounded_connection_retries"),
    )
    _SETTINGS = (
        *("web_search='disabled'", "agents.enabled=false", "notify=[]", "project_doc_max_bytes=0"),
        *("skills.include_instructions=false", "tools.update_plan.enabled=false"),
        *("tools.experimental_request_user_input.enabled=false", "approval_policy='never'"),
    )
    _NO_TOOLS: Mapping[str, object] = {
        "tool_mode": None,
        "apply_patch_tool_type": None,
        "multi_agent_version": None,
        "supports_search_tool": False,
        "experimental_supported_tools": [],
    }

    def _ask(self, folder: Path, instructions: str, text: str) -> str:
        # No flag removes the tools that a model's entry in the catalogue gives it.
        models = [{**x, **self._NO_TOOLS} for x in self._listing(folder, "debug", "models")]
        (folder / "models.json").write_text(json.dumps({"models": models}), "utf-8")
        (folder / "instructions.txt").write_text(instructions, "utf-8")
        # Codex refuses the name of a feature that its version lacks.
        known = [
            row.partition(" ")[0] for row in self._run(folder, ["features", "list"]).split("\n")
        ]
        off = [x for name in self._FEATURES if name in known for x in ("--disable", name)]
        servers = self._listing(folder, *off, "mcp", "list", "--json")
        settings = [*self._SETTINGS, *(f"mcp_servers.{x['name']}.enabled=false" for x in servers)]
        settings.append(f"model_catalog_json={folder / 'models.json'}")
        settings.append(f"model_instructions_file={folder / 'instructions.txt'}")
        words = ["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", *off]
        words += [word for setting in settings for word in ("-c", setting)]
        return self._run(folder, [*words, *self._model_option, "-"], text)

    def _listing(self, folder: Path, *words: str) -> list[dict[str, Any]]:
        with suppress(ValueError, LookupError):
            found = json.loads(self._run(folder, list(words)))
            items = found["models"] if isinstance(found, dict) else found
            if isinstance(items, list) and all(isinstance(item, dict) for item in items):
                return items
        raise LoreError(
            f"Cannot turn off the tools of this {self._name}; upgrade it or lore-why.",
            "environment",
        )


class OpenCode(AgentCommand):
    @cached_property
    def _is_second(self) -> bool:
        return major_version(self._executable) >= 2

    def _ask(self, folder: Path, instructions: str, text: str) -> str:
        agent = {"mode": "primary", "prompt": instructions, "permission": {"*": "deny"}}
        own: dict[str, object] = {"snapshot": False, "share": "disabled"}
        own["agent"] = {"lore-distill": agent}
        if self._is_second:  # only its own plugins, less those for tools and MCP servers
            own["plugins"] = ["-*", "opencode.*", "-opencode.tool.*", "-opencode.config.mcp"]
        env = {
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_CONFIG_CONTENT": json.dumps({**_inline_config(), **own}),
        }
        # With a title, OpenCode makes no second call to think of one.
        words = ["run", "--agent", "lore-distill", "--title", "distill", *self._model_option]
        words.append("--standalone" if self._is_second else "--pure")
        if not (self._is_second and _has_database()):
            return self._run(folder, words, text, env | {"OPENCODE_DB": ":memory:"})
        # OpenCode 2 keeps its logins with its sessions. Without them it would pick another model.
        session = f"ses_{uuid.uuid4().hex[:26]}"
        folder = user_state_folder() / "distill"  # it lists each folder as a project, for good
        folder.mkdir(parents=True, exist_ok=True)
        try:
            return self._run(folder, [*words, "--session", session], text, env)
        finally:
            with suppress(CallFailedError):  # a call that failed may have made none
                self._run(folder, ["session", "delete", "--standalone", session], env=env)


def _has_database() -> bool:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return bool(os.environ.get("OPENCODE_DB")) or any(data.glob("opencode/opencode*.db"))


def _inline_config() -> dict[str, Any]:
    """The user's provider may be set up there."""
    with suppress(ValueError, TypeError):
        return dict(json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT", "")))
    return {}


COMMANDS: dict[str, Callable[[str, str, float], AgentCommand]] = {
    "claude": Claude,
    "codex": Codex,
    "opencode": OpenCode,
}
