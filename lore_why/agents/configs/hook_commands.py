"""The command lines by which agents call the hooks, and the settings that hold them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

HOOK_COMMANDS = {
    "SessionStart": "lore-why brief --format hook-json",
    "UserPromptSubmit": "lore-why remind --hook",
    "PreToolUse": "lore-why guard --hook",
    "PostToolUse": "lore-why guard --hook",
    "Stop": "lore-why hook stop",
    "PreCompact": "lore-why hook compact",
    "SessionEnd": "lore-why hook stop",  # an interrupted turn has no Stop
}
HOOK_SECONDS = 15  # each hook gives up by itself well before
# Without this variable cmd.exe tries the working folder first, where anyone may commit a program.
NOT_HERE = "NoDefaultCurrentDirectoryInExePath"
_SH_ENDING = " 2>/dev/null || true"
# PowerShell takes `${…}` for an unset variable, while sh runs what is in it. The `set` only
# lets the line follow a pipe, which is where Cursor puts it on Windows.
_EITHER_OPENING = "set lore; ${0+eval 'if ! hash lore-why 2>&-; then exit 0; fi'}; "
# sh never gets to the trap. In PowerShell it holds from the start, and hides a missing command.
_EITHER_ENDING = "; exit 0; trap {continue}"


def for_sh(command: str) -> str:
    """Without lore, the shell's complaint is dropped and the hook succeeds."""
    return command + _SH_ENDING


def for_sh_or_powershell(command: str) -> str:
    """The same, where an agent has one field for both. Windows PowerShell has no `||`."""
    return _EITHER_OPENING + command + _EITHER_ENDING


def for_any_shell(command: str) -> str:
    """cmd.exe too. It runs only the first line, which to the others is a comment."""
    return f"# 2>nul & {command} 2>nul & exit /b 0\n{for_sh_or_powershell(command)}"


def hook_settings(
    events: Mapping[str, str],
    matchers: Sequence[str],
    agent: str = "",
    line: Callable[[str], str] = for_sh_or_powershell,
    *,
    grouped: bool = True,
    **fields: object,
) -> dict[str, list[dict[str, Any]]]:
    """Each event's entries. `events` is a Dialect's, and `matchers` pick guard's tools."""
    settings = {}
    for event, moment in events.items():
        command = line(HOOK_COMMANDS[moment] + (f" --agent {agent}" if agent else ""))
        hook = {"type": "command", "command": command, "timeout": HOOK_SECONDS, **fields}
        entry = {"hooks": [hook]} if grouped else hook
        for_tools = [{"matcher": matcher, **entry} for matcher in matchers]
        settings[event] = for_tools if moment.endswith("ToolUse") else [entry]
    return settings


def is_lore_hook(hook: object) -> bool:
    """Whether some version of lore wrote this entry. One written by hand is its author's."""
    command = str(hook.get("command")) if isinstance(hook, dict) else ""
    if command.startswith("lore-why "):
        is_bare = command.rpartition(" --agent ")[0] in HOOK_COMMANDS.values()
        return is_bare or command.endswith(_SH_ENDING)
    return f"{_EITHER_OPENING}lore-why " in command and command.endswith(_EITHER_ENDING)
