"""The agents that `setup` supports. Each is one module, with all that is particular to it.

`guard` loads the caller's before every tool call, so they import late what only `setup` needs.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Mapping
    from pathlib import Path

    from lore_why.agents.configs.parts import Part
    from lore_why.agents.configs.scope import Scope

_UNNAMED = ("claude-code", "codex")  # their hooks' input tells which of them is calling
_NAMED = ("gemini-cli", "qwen-code", "copilot-cli", "droid", "cursor")  # by `--agent`
_WITH_PLUGIN = ("opencode", "pi", "openclaw")  # lore's plugin calls the hooks, in the plain Dialect
NAMES = (*_UNNAMED, *_WITH_PLUGIN, *_NAMED)
DEFAULT = "claude-code"  # `init` and `hook install` serve it unasked
TAIL_BYTES = 2_000_000  # how much of a transcript a hook reads
# The moments of a session that lore has a hook for, as Claude Code names them.
MOMENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "PreCompact", "SessionEnd")


class Dialect:
    """How an agent calls the hooks. As it stands, how lore's plugins or a person may call them."""

    parser = ""  # the registered agent that reads its transcripts
    project_variable = ""  # in a hook's environment, the project's root
    notices: tuple[str, ...] = ()  # how the prompts open that no user typed
    events: Mapping[str, str] = {x: x for x in MOMENTS}  # its own names, and the moment of each
    hears_compact_hook = True
    hears_before_tool = True  # if not, what guard has to say is held back until PostToolUse
    repeats_hooks = False  # it runs Claude Code's as well as its own
    reply_mark = b""  # in the transcript's record of each reply, if its calls have no ids

    def is_sender(self, fields: Mapping[str, object]) -> bool:
        """Whether a hook's input shows that it comes from this agent."""
        return False

    def translate(self, fields: dict[str, object]) -> dict[str, object]:
        """The fields that Claude Code would have sent, where this agent's differ."""
        return {}

    def context(self, event: str, text: str) -> dict[str, object]:
        """An answer that puts `text` before the model, and decides nothing."""
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def denial(self, event: str, reason: str) -> dict[str, object]:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event, **decision}}

    def another_turn(self, reason: str) -> dict[str, object]:
        return {"decision": "block", "reason": reason}

    def own_transcript(self, path: str, subagent: str) -> str:
        """The transcript that holds a call, given the one that its hook was sent."""
        return path

    def in_same_reply(self, transcript: str, call_id: str, earlier_id: str, size: int) -> bool:
        """Whether two calls came in one reply. `size` is the transcript's at the earlier one.

        Only plain evidence counts. In doubt they did not, and an edit goes through.
        """
        if not (self.reply_mark and size):
            return False
        start, tail = transcript_end(transcript)
        return 0 <= start + tail.rfind(self.reply_mark) < size


class SupportedAgent(Dialect):
    name: str
    title: str
    command: str
    project_folder: str
    home_folder: str
    home_variable = ""  # it replaces `home_folder`
    parent_variable = ""  # it replaces the folder that holds `home_folder`
    personal_files: tuple[str, ...] = ()  # each user's own, so a clone rightly lacks them

    def parts(self, scope: Scope) -> Iterator[Part]:
        """All that `setup` installs. The first holds the hooks."""
        raise NotImplementedError

    def note_read_denials(self, scope: Scope) -> Iterable[Part]:
        """Its own rules against reading the notes' files, beside guard's."""
        return ()

    def left_to_user(self, scope: Scope, roles: Collection[str]) -> str:
        """What the user must do before the hooks work."""
        return ""

    def has_plugin(self, scopes: Iterable[Scope]) -> bool:
        """Whether it has lore from a marketplace, and so needs no setup."""
        return False

    def warnings(self, scope: Scope) -> Iterable[str]:
        """For `doctor`: why the hooks installed there may not run."""
        return ()

    def problems(self, scopes: Iterable[Scope]) -> Iterable[str]:
        """For `doctor`: why no hook can run."""
        return ()

    def home(self) -> Path:
        from pathlib import Path

        if given := os.environ.get(self.home_variable):
            return Path(given).expanduser().absolute()
        if self.home_folder.startswith(".config/") and (base := os.environ.get("XDG_CONFIG_HOME")):
            return Path(base, self.home_folder.removeprefix(".config/"))
        parent = os.environ.get(self.parent_variable)
        return (Path(parent).expanduser().absolute() if parent else Path.home()) / self.home_folder

    def is_used_in(self, scope: Scope) -> bool:
        return self.folder(scope).is_dir()

    def folder(self, scope: Scope) -> Path:
        return scope.base / self.project_folder if scope.workspace else self.home()


def supported(name: str) -> SupportedAgent:
    module = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["AGENT"])
    agent: SupportedAgent = module.AGENT
    return agent


def all_supported() -> Iterator[SupportedAgent]:
    return map(supported, NAMES)


def own_dialects() -> Iterator[Dialect]:
    return map(supported, _UNNAMED)


def dialect_of(fields: Mapping[str, object], named: str = "") -> Dialect:
    if named in _NAMED:
        return supported(named)
    # These two also run Claude Code's hooks, and Cursor may keep the input from those.
    if "cursor_version" in fields or (not fields and "CURSOR_VERSION" in os.environ):
        return supported("cursor")
    if "timestamp" in fields and (copilot := supported("copilot-cli")).is_sender(fields):
        return copilot
    if "transcript_path" not in fields:
        return Dialect()
    return next((dialect for dialect in own_dialects() if dialect.is_sender(fields)), Dialect())


def twice_escaped(text: str) -> str:
    """For an agent that escapes every `<`. A tag that lore made inert would then look real."""
    return text.replace("&lt;", "&amp;lt;")


def transcript_start(fields: Mapping[str, object]) -> bytes:
    """Enough of the transcript that a hook was sent to tell whose it is."""
    path = fields.get("transcript_path")
    if not (isinstance(path, str) and os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as file:
        return file.read(65536)


def transcript_end(path: str) -> tuple[int, bytes]:
    """The last records of a transcript, and the offset at which they start."""
    with open(path, "rb") as file:
        return file.seek(max(os.path.getsize(path) - TAIL_BYTES, 0)), file.read(TAIL_BYTES)
