"""One call of a hook: its flags, what the agent sent, and the shapes of an answer."""

from __future__ import annotations

import json
import os
import sys

from lore_why.agents.supported import TAIL_BYTES, Dialect, dialect_of, own_dialects
from lore_why.errors import LoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lore_why.store.workspace import Workspace

_LARGEST_INPUT = 64 << 20


class HookCall:
    def __init__(self, hook: str, options: dict[str, str], fields: dict[str, object]) -> None:
        self.hook = hook
        self.options = options
        self.fields = fields
        self.dialect = Dialect()
        self._position = ""

    def understand(self) -> None:
        """Find out who is calling, and put its input in common terms."""
        self.dialect = dialect_of(self.fields, self.options.get("--agent", ""))
        self.fields |= self.dialect.translate(self.fields)

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    @property
    def directory(self) -> str:
        """Where the agent is, which relative paths start from."""
        return os.path.abspath(self.text("cwd") or self.options.get("--repo") or ".")

    def is_at(self, moment: str) -> bool:
        """A call that names no event is taken to come when its hook is due."""
        event = self.text("hook_event_name")
        return self.dialect.events.get(event, event) in ("", moment)

    @property
    def transcript(self) -> str:
        return self.dialect.own_transcript(self.text("transcript_path"), self.text("agent_id"))

    @property
    def position(self) -> str:
        """Where in the session this call comes. Few callers have a `reply_id`."""
        if not self._position:
            size = os.path.getsize(path) if os.path.isfile(path := self.transcript) else 0
            ids = ("".join(self.text(name)[:100].split()) for name in ("reply_id", "tool_use_id"))
            self._position = " ".join([*ids, str(size)]).encode("ascii", "replace").decode()
        return self._position

    def shares_reply_with(self, position: str) -> bool:
        """Whether an earlier call came in the same reply, so that its result is still unread."""
        reply, _, rest = position.partition(" ")
        earlier_id, _, size = rest.partition(" ")
        if reply or self.text("reply_id"):
            return reply == self.text("reply_id")
        call_id = self.text("tool_use_id")
        if not size.isdigit() or (earlier_id in ("", call_id) and not self.dialect.reply_mark):
            return False
        try:
            near = os.path.getsize(path := self.transcript) - int(size) < TAIL_BYTES // 2
            return near and self.dialect.in_same_reply(path, call_id, earlier_id, int(size))
        except OSError:
            return False

    def workspace(self) -> Workspace | None:
        """None outside a repository, where a hook has nothing to say."""
        if given := self.options.get("--repo"):
            return workspace_around(given)
        projects = filter(None, (os.environ.get(x.project_variable) for x in own_dialects()))
        elsewhere = filter(None, map(workspace_around, projects))
        return workspace_around(self.directory) or next(elsewhere, None)

    def context(self, event: str, text: str) -> str:
        """An answer that puts `text` before the model, and decides nothing."""
        return json.dumps(self.dialect.context(self._event(event), text)) if text else ""

    def denial(self, event: str, reason: str) -> str:
        return json.dumps(self.dialect.denial(self._event(event), reason))

    def _event(self, default: str) -> str:
        return self.text("hook_event_name")[:40] or default


def workspace_around(path: str) -> Workspace | None:
    from lore_why.store.workspace import Workspace

    try:
        return Workspace(path)
    except (LoreError, ValueError):
        return None


def is_on(workspace: Workspace, key: str, default: bool = False) -> bool:
    """The user's own setting, if there is one, outranks the project's."""
    return workspace.user_settings.flag(key, workspace.repo_settings.flag(key, default))


def read_options(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """The flags that hooks know, and the words that they don't."""
    options, unknown = {}, []
    words = iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if name in ("--repo", "--file", "--format", "--agent"):
            options[name] = value if equals else next(words, "")
        elif word in ("--hook", "--block", "--json"):
            options[word] = "on"
        elif word.startswith("-"):
            unknown.append(word)
    return options, unknown


def read_input() -> dict[str, object]:
    """Ends with the object, since some callers never close stdin."""
    if sys.stdin is None or sys.stdin.isatty():
        return {}
    data = bytearray()
    while chunk := os.read(sys.stdin.fileno(), 1 << 20):
        data += chunk
        if len(data) > _LARGEST_INPUT:
            raise LoreError("The hook's input is larger than 64 MB.", "invalid")
        if chunk.rstrip(b" \r\n\0").endswith(b"}") and (fields := _decode(data)) is not None:
            return fields
    if (fields := _decode(data)) is None and data.strip():
        raise LoreError("The hook's input is not a JSON object.", "invalid")
    return fields or {}


def _decode(data: bytearray) -> dict[str, object] | None:
    try:
        # PowerShell may put a second byte-order mark before the first.
        value = json.loads(data.decode(json.detect_encoding(data), "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
