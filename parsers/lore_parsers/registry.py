"""The agents that lore can read, by id. Asking for a name loads no parser."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

if TYPE_CHECKING:
    from lore_parsers.agent import Agent


class Registration(NamedTuple):
    module: str  # implements `Agent`
    display_name: str
    git_ai_name: str
    # Where it keeps transcripts: below the home (`~`), a worktree (`.`) or a variable's value.
    # Its module is loaded only if one of these exists.
    stores: tuple[str, ...]
    # How texts open that the agent's program puts in the user's mouth, other than with a tag.
    injected: tuple[str, ...] = ()
    plan_opening: str = ""  # how it hands a plan to a new session


_XCODE = "~/Library/Developer/Xcode/CodingAssistant"
_CONFIGS = ("$XDG_CONFIG_HOME", "~/.config", "~/Library/Application Support", "$APPDATA")
_VS_CODES = ("Code", "Code - Insiders", "VSCodium")
_VS_CODE_SERVERS = ("~/.vscode-server/data/User", "~/.local/share/code-server/User")


def _in_editors(folder: str = "", editors: tuple[str, ...] = _VS_CODES) -> tuple[str, ...]:
    """Below each editor's folder for the user, on every system and on a remote host."""
    local = (f"{config}/{editor}/User" for config in _CONFIGS for editor in editors)
    remote = _VS_CODE_SERVERS * ("Code" in editors)
    return tuple(f"{user}/{folder}".rstrip("/") for user in (*local, *remote))


AGENTS = {
    "claude-code": Registration(
        "lore_parsers.claude_code",
        "Claude Code",
        git_ai_name="claude",
        stores=(
            "$CLAUDE_CONFIG_DIR/projects",
            "~/.claude/projects",
            "~/.config/claude/projects",
            "$XDG_CONFIG_HOME/claude/projects",
            f"{_XCODE}/ClaudeAgentConfig/projects",
        ),
        injected=(
            "[Request interrupted",
            "This session is being continued",
            "Caveat:",
            "Base directory for this skill",
        ),
        plan_opening="Implement the following plan:",
    ),
    "codex": Registration(
        "lore_parsers.codex",
        "Codex",
        git_ai_name="codex",
        stores=("$CODEX_HOME", "~/.codex", f"{_XCODE}/codex"),
        injected=("# AGENTS.md",),
    ),
    "opencode": Registration(
        "lore_parsers.opencode",
        "OpenCode",
        git_ai_name="opencode",
        stores=("$XDG_DATA_HOME/opencode", "~/.local/share/opencode", "$OPENCODE_DB"),
    ),
    "kilo": Registration(
        "lore_parsers.kilo",
        "Kilo",
        git_ai_name="kilo",
        stores=("$XDG_DATA_HOME/kilo", "~/.local/share/kilo", "$KILO_DB"),
    ),
    "gemini-cli": Registration(
        "lore_parsers.gemini_cli",
        "Gemini CLI",
        git_ai_name="gemini",
        stores=("$GEMINI_CLI_HOME/.gemini/tmp", "~/.gemini/tmp", "~/.cache/.gemini/tmp"),
    ),
    "qwen-code": Registration(
        "lore_parsers.qwen_code",
        "Qwen Code",
        git_ai_name="qwen-code",
        stores=("$QWEN_RUNTIME_DIR/projects", "$QWEN_HOME/projects", "~/.qwen/projects"),
    ),
    "copilot-cli": Registration(
        "lore_parsers.copilot_cli",
        "Copilot CLI",
        git_ai_name="github-copilot-cli",
        stores=("$COPILOT_HOME/session-state", "~/.copilot/session-state"),
    ),
    "copilot-vscode": Registration(
        "lore_parsers.copilot_vscode",
        "Copilot in VS Code",
        git_ai_name="github-copilot",
        stores=_in_editors(),
    ),
    "cursor": Registration(
        "lore_parsers.cursor",
        "Cursor",
        git_ai_name="cursor",
        stores=("~/.cursor/projects", *_in_editors(editors=("Cursor",))),
    ),
    "pi": Registration(
        "lore_parsers.pi",
        "Pi",
        git_ai_name="pi",
        stores=(
            "$PI_CODING_AGENT_SESSION_DIR",
            "$PI_CODING_AGENT_DIR/sessions",
            "~/.pi/agent/sessions",
        ),
    ),
    "openclaw": Registration(
        "lore_parsers.openclaw",
        "OpenClaw",
        git_ai_name="openclaw",
        stores=("$OPENCLAW_STATE_DIR/agents", "~/.openclaw/agents"),
    ),
    "droid": Registration(
        "lore_parsers.droid",
        "Droid",
        git_ai_name="droid",
        stores=("$FACTORY_HOME_OVERRIDE/.factory/sessions", "~/.factory/sessions"),
    ),
    "cline": Registration(
        "lore_parsers.cline",
        "Cline",
        git_ai_name="cline",
        stores=(
            "$CLINE_SESSION_DATA_DIR",
            "$CLINE_DATA_DIR/sessions",
            "$CLINE_DIR/data/sessions",
            "~/.cline/data/sessions",
            "~/.cline/data/tasks",
            *_in_editors("globalStorage/saoudrizwan.claude-dev/tasks", (*_VS_CODES, "Cursor")),
        ),
    ),
    "aider": Registration(
        "lore_parsers.aider",
        "Aider",
        git_ai_name="aider",
        stores=("./.aider.chat.history.md", "$AIDER_CHAT_HISTORY_FILE"),
    ),
}


def load_agent(agent: str) -> Agent:
    return cast("Agent", import_module(AGENTS[agent].module))


def display_names() -> dict[str, str]:
    return {agent: registered.display_name for agent, registered in AGENTS.items()}


def display_name(agent: str) -> str:
    """A teammate's lore, or git-ai, may know more agents. Those go by their id."""
    return AGENTS[agent].display_name if agent in AGENTS else agent


def git_ai_name(agent: str) -> str:
    return AGENTS[agent].git_ai_name if agent in AGENTS else agent


def agent_from_git_ai(name: str) -> str:
    return next((agent for agent in AGENTS if git_ai_name(agent) == name), name)


def looks_injected(text: str) -> bool:
    """For a user's message that no parser has seen, such as one in git-ai's notes."""
    return text.startswith("<") or any(text.startswith(x.injected) for x in AGENTS.values())


def without_plan_opening(prompt: str) -> str:
    """The plan, if an agent's program handed one over in this prompt. Otherwise the prompt."""
    for registered in AGENTS.values():
        prompt = prompt.removeprefix(registered.plan_opening)
    return prompt
