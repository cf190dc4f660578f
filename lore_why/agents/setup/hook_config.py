"""The hooks as Claude Code and Codex want them in their settings."""

from typing import Any

_SECONDS = 15  # each hook gives up by itself well before
_PROGRAM = "lore-why "
# Without lore, the shell's complaint is dropped and the hook succeeds.
_QUIETLY = " 2>/dev/null || true"
_ARGUMENTS = {
    "SessionStart": "brief --format hook-json",
    "UserPromptSubmit": "remind --hook",
    "PreToolUse": "guard --hook",
    "Stop": "hook stop",
    "PreCompact": "hook compact",
    "SessionEnd": "hook stop",  # an interrupted turn has no Stop
}


def claude_code_hooks() -> dict[str, Any]:
    """A whole settings file, which is also a plugin's `hooks/hooks.json`."""
    return _settings("Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Bash|PowerShell")


def codex_hooks() -> dict[str, Any]:
    settings = _settings("Bash|apply_patch")
    del settings["hooks"]["SessionEnd"]
    for event, (group,) in settings["hooks"].items():
        windows = f'cmd /d /c "{_PROGRAM}{_ARGUMENTS[event]} 2>nul & exit /b 0"'
        group["hooks"][0]["commandWindows"] = windows
    return settings


def is_lore_hook(hook: object) -> bool:
    """Whether some version of lore wrote this entry. One written by hand is its author's."""
    command = hook.get("command") if isinstance(hook, dict) else None
    return isinstance(command, str) and command.startswith(_PROGRAM) and command.endswith(_QUIETLY)


def _settings(tools: str) -> dict[str, Any]:
    hooks = {}
    for event, arguments in _ARGUMENTS.items():
        hook = {"type": "command", "command": _PROGRAM + arguments + _QUIETLY, "timeout": _SECONDS}
        matcher = {"matcher": tools} if event == "PreToolUse" else {}
        hooks[event] = [{**matcher, "hooks": [hook]}]
    return {"hooks": hooks}
