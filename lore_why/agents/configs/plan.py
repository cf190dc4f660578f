"""Works out every change before it makes any, so that one bad file leaves all of them alone."""

import codecs
import difflib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec

from lore_why.agents.configs.parts import Part
from lore_why.agents.configs.scope import Scope
from lore_why.config import user_state_folder
from lore_why.errors import LoreError
from lore_why.files import encoding_of, read_versioned, write_atomically, write_versioned

_JOURNAL_VERSION = 1
T = TypeVar("T")


@dataclass(frozen=True)
class ConfigChange:
    path: str
    action: str  # create, update or delete
    roles: list[str]
    diff: str


class ConfigFile:
    """Its text has plain line ends, and goes back to disk spelled as it was found."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self.parts: list[Part] = []
        data = path.read_bytes() if path.exists() else None
        self._encoding = encoding_of(data or b"")
        self._big_endian = (data or b"").startswith(codecs.BOM_UTF16_BE)
        text = (data or b"").decode(self._encoding, "surrogateescape")
        self._crlf = 0 < text.count("\r\n") == text.count("\n")
        self.before = None if data is None else text.replace("\r\n", "\n") if self._crlf else text
        self.after = self.before

    def write(self) -> None:
        if self.after is None:
            self.path.unlink()
            return
        text = self.after.replace("\n", "\r\n") if self._crlf else self.after
        data = text.encode(self._encoding, "surrogateescape")
        if self._big_endian:  # "utf-16" writes the machine's own order
            data = codecs.BOM_UTF16_BE + text.encode("utf-16-be", "surrogateescape")
        write_atomically(self.path, data, private=False)


def read_config(path: Path, parse: Callable[[str], T]) -> T:
    """A file that is missing is empty."""
    try:
        return parse(ConfigFile(path, "").before or "")
    except ValueError as error:
        raise LoreError(f"Cannot read {path} ({error}); correct it.", "unreadable") from error


@dataclass
class Journal:
    """What removing lore's entries cannot tell by itself, such as that a file held `{}` before."""

    # By file: its text with lore's entries cut out, and its text before they were put in.
    originals: dict[str, list[str]] = field(default_factory=dict)
    empty_folders: list[str] = field(default_factory=list)
    rules_files: list[str] = field(default_factory=list)

    @classmethod
    def load(cls) -> "Journal":
        try:
            path = _journal_file()
            return msgspec.convert(read_versioned(path.read_bytes(), path, _JOURNAL_VERSION), cls)
        except (OSError, ValueError):
            return cls()  # without it, removal is only less exact

    def save(self) -> None:
        if self == Journal.load():
            return
        if self == Journal():
            _journal_file().unlink()
        else:
            write_versioned(_journal_file(), _JOURNAL_VERSION, asdict(self))


def _journal_file() -> Path:
    return user_state_folder() / "setup.json"


class SetupPlan:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.journal = Journal.load()
        self.kept: list[str] = []  # files in which someone's own version stays
        self.warnings: dict[str, str] = {}  # by file
        self._files: dict[Path, ConfigFile] = {}

    def add(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self._edit(part, adding=True)
        for file in self._changed():
            self._remember(file)

    def remove(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self._edit(part, adding=False)
        for file in self._changed():
            rest, original = self.journal.originals.get(str(file.path), (None, None))
            if rest == (file.after or ""):
                file.after = original
                del self.journal.originals[str(file.path)]

    def changes(self) -> list[ConfigChange]:
        return [_change(file) for file in self._changed()]

    def apply(self) -> None:
        for file in self._changed():
            folder = next(parent for parent in file.path.parents if parent.exists())
            if not os.access(folder, os.W_OK) or (
                file.before and not os.access(file.path, os.W_OK)
            ):
                raise LoreError(
                    f"{file.name} is read-only, so nothing was changed; mend that.", "refused"
                )
            empty = folder != self.scope.base and not any(folder.iterdir())
            if empty and str(folder) not in self.journal.empty_folders:
                self.journal.empty_folders.append(str(folder))
        with suppress(OSError):  # a read-only home
            self.journal.save()
        for file in self._changed():
            file.write()
            if file.after is None:
                self._prune(file.parts[0].path.parent)

    def _edit(self, part: Part, *, adding: bool) -> None:
        name = self.scope.name(part.path)
        try:
            file = self._file(part.path, name)
            text = file.after or ""
            if part.is_theirs(text):
                self.kept.append(name)
            if part.is_ignored(text):
                self.warnings[name] = f"Remove the comments from {name}, or the agent ignores it."
            if (new := part.add(text) if adding else part.remove(text)) != text:
                file.after = new or None
                file.parts.append(part)
        except (ValueError, RecursionError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise LoreError(
                f"Cannot read {name} ({cause}), so nothing was changed; correct it and try again.",
                "unreadable",
            ) from error

    def _file(self, path: Path, name: str) -> ConfigFile:
        real = Path(os.path.realpath(path))
        if real not in self._files:
            self.scope.check_links(path)
            self._files[real] = ConfigFile(real, name)
        return self._files[real]

    def _changed(self) -> list[ConfigFile]:
        return [file for file in self._files.values() if file.after != file.before]

    def _remember(self, file: ConfigFile) -> None:
        """Only where cutting lore's entries out would not give the original back."""
        original, key = file.before, str(file.path)
        if "lore-why" not in (original or "") and "/.lore/" not in (original or ""):
            self.journal.originals.pop(key, None)  # lore's entries were taken out by hand
        if original is None or _without(file.parts, original) != original:
            return
        if (rest := _without(file.parts, file.after or "")) != original or not original:
            self.journal.originals.setdefault(key, [rest, original])

    def _prune(self, folder: Path) -> None:
        with suppress(OSError):
            while folder != self.scope.base and str(folder) not in self.journal.empty_folders:
                folder.rmdir()
                folder = folder.parent


def _without(parts: list[Part], text: str) -> str:
    for part in parts:
        text = part.remove(text)
    return text


def _change(file: ConfigFile) -> ConfigChange:
    action = "create" if file.before is None else "delete" if file.after is None else "update"
    old, new = ((text or "").splitlines() for text in (file.before, file.after))
    # No context: the lines around lore's may hold another server's key.
    diff = difflib.unified_diff(old, new, file.name, file.name, lineterm="", n=0)
    roles = list(dict.fromkeys(part.role for part in file.parts))
    return ConfigChange(file.name, action, roles, "\n".join(diff))
