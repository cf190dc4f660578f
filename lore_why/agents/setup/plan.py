"""Works out every change before it makes any, so that one bad file leaves all of them alone."""

import difflib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lore_why.agents.setup.journal import Journal
from lore_why.agents.setup.parts import Part
from lore_why.agents.setup.scope import Scope
from lore_why.errors import LoreError
from lore_why.files import decode_text, encoding_of, write_atomically


@dataclass(frozen=True)
class Change:
    path: str
    action: str  # create, update or delete
    roles: list[str]
    diff: str


class File:
    """Its text has plain line ends, and goes back to disk spelled as it was found."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self.parts: list[Part] = []
        data = path.read_bytes() if path.exists() else None
        self._encoding = encoding_of(data or b"")
        text = decode_text(data or b"", "surrogateescape")
        self._crlf = 0 < text.count("\r\n") == text.count("\n")
        self.before = None if data is None else text.replace("\r\n", "\n") if self._crlf else text
        self.after = self.before

    def write(self) -> None:
        if self.after is None:
            self.path.unlink()
            return
        text = self.after.replace("\n", "\r\n") if self._crlf else self.after
        data = text.encode(self._encoding, "surrogateescape")
        write_atomically(self.path, data, private=False)


class Plan:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.journal = Journal.load()
        self.kept: list[str] = []  # files in which someone's own version stays
        self.warnings: dict[str, str] = {}  # by file
        self._files: dict[Path, File] = {}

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

    def changes(self) -> list[Change]:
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

    def _file(self, path: Path, name: str) -> File:
        real = Path(os.path.realpath(path))
        if real not in self._files:
            self.scope.check_links(path)
            self._files[real] = File(real, name)
        return self._files[real]

    def _changed(self) -> list[File]:
        return [file for file in self._files.values() if file.after != file.before]

    def _remember(self, file: File) -> None:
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


def _change(file: File) -> Change:
    action = "create" if file.before is None else "delete" if file.after is None else "update"
    old, new = ((text or "").splitlines() for text in (file.before, file.after))
    # No context: the lines around lore's may hold another server's key.
    diff = difflib.unified_diff(old, new, file.name, file.name, lineterm="", n=0)
    roles = list(dict.fromkeys(part.role for part in file.parts))
    return Change(file.name, action, roles, "\n".join(diff))
