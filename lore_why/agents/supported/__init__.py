"""The agents that `setup` supports. Each is one module, with all that is particular to it.

`guard` loads those with hooks of their own before every tool call, so they import late what only
`setup` needs.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Mapping
    from pathlib import Path

    from lore_why.agents.configs.parts import Part
    from lore_why.agents.configs.scope import Scope

_WITH_OWN_HOOKS = ("claude-code", "codex")
_WITH_PLUGIN = ("opencode", "pi", "openclaw")  # lore's plugin calls the hooks, in the plain Dialect
NAMES = (*_WITH_OWN_HOOKS, *_WITH_PLUGIN)
DEFAULT = "claude-code"  # `init` and `hook install` serve it unasked
TAIL_BYTES = 2_000_000  # how much of a transcript a hook reads


class Dialect:
    """How an agent calls the hooks. As it stands, how lore's plugins or a person may call them."""

    parser = ""  # the registered agent that reads its transcripts
    project_variable = ""  # in a hook's environment, the project's root
    notices: tuple[str, ...] = ()  # how the prompts open that no user typed
    hears_compact_hook = True

    editors: Collection[str] = "edit", "multiedit", "write", "notebookedit", "apply_patch", "patch"
    readers: Collection[str] = ("read",)
    path_arguments: Iterable[str] = ("file_path", "filePath", "notebook_path", "path")
    script_arguments: Iterable[str] = ("command", "cmd", "patchText", "patch", "input")

    def is_sender(self, fields: Mapping[str, object]) -> bool:
        """Whether a hook's input shows that it comes from this agent."""
        return False

    def own_transcript(self, path: str, subagent: str) -> str:
        """The transcript that holds a call, given the one that its hook was sent."""
        return path

    def in_same_reply(self, transcript: str, call_id: str, earlier_id: str, size: int) -> bool:
        """Whether two calls came in one reply. `size` is the transcript's at the earlier one.

        Only plain evidence counts. In doubt they did not, and an edit goes through.
        """
        return False


class SupportedAgent(Dialect):
    name: str
    title: str
    command: str
    project_folder: str
    home_folder: str
    home_variable: str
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
        return Path.home() / self.home_folder

    def folder(self, scope: Scope) -> Path:
        return scope.base / self.project_folder if scope.workspace else self.home()


def supported(name: str) -> SupportedAgent:
    module = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["AGENT"])
    agent: SupportedAgent = module.AGENT
    return agent


def all_supported() -> Iterator[SupportedAgent]:
    return map(supported, NAMES)


def own_dialects() -> Iterator[Dialect]:
    return map(supported, _WITH_OWN_HOOKS)


def dialect_of(fields: Mapping[str, object]) -> Dialect:
    """The commands that `setup` writes do not name their agent, so a hook's input has to."""
    if "transcript_path" not in fields:
        return Dialect()
    return next((dialect for dialect in own_dialects() if dialect.is_sender(fields)), Dialect())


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
