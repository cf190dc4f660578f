"""Takes the names of people's own folders out of text that is about to leave the machine."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_SLASH = r"(?:/|\\{1,2})"
_NAME = r"[^\s/\\\"'`<>|:;,()\[\]{}*]*[\w$]"
_START = r"(?:(?<![\w.~-])|(?<=\\[nt])|(?<=\s-[A-Za-z]))"  # after an escape, or as in -I/home/ana
_END = r"(?![\w-]|\.\w)"
_ANY_HOME = re.compile(
    rf"""{_START}(?:
        (?:[A-Za-z]:|/mnt/[a-z]|/[a-z]){_SLASH}(?i:users){_SLASH}
            (?:{_NAME}(?:\ {_NAME}){{1,2}}(?={_SLASH})|{_NAME})
      | (?:/var|/usr|/export)?/(?:home|Users)/{_NAME}
      | /root(?=/)
    )""",
    re.VERBOSE,
)
# Claude Code names a project's folder after its path, with a dash for each separator.
_SPELLED_WITH_DASHES = re.compile(r"(?<=[/\\])(?:[A-Z]-)?-(?:home|Users)-[\w.-]+")
_MACOS_TEMPORARY = re.compile(r"(?:/private)?/var/folders/\w\w/\w+/T\b")  # one for each user


class HomeFilter:
    def __init__(self, checkouts: Iterable[str] = ()) -> None:
        """A path in one of `checkouts` becomes relative to it. Any home folder becomes `~`."""
        self._checkouts = _any_of(checkouts, f"(?:({_SLASH})(?=[\\w.])|{_END})")
        homes = []
        with suppress(RuntimeError):
            homes.append(Path.home().as_posix())
        self._own_home = _any_of(homes, _END)
        # The user's own is also known on another disk or system, and inside a URL.
        name = re.escape(homes[0].rpartition("/")[2]) if homes else ""
        slash = f"(?:{_SLASH}|%2F|%5C)"
        self._own_name = re.compile(f"(?i){slash}(?:home|users){slash}{name or '(?!)'}(?={slash})")

    def __call__(self, text: str) -> str:
        if "/" not in text and "\\" not in text and "%" not in text:
            return text
        text = self._checkouts.sub(lambda found: "" if found[1] else ".", text)
        text = _ANY_HOME.sub("~", self._own_home.sub("~", text))
        text = self._own_name.sub("/~", text)
        return _SPELLED_WITH_DASHES.sub("…", _MACOS_TEMPORARY.sub("$TMPDIR", text))


def _any_of(folders: Iterable[str], ending: str) -> re.Pattern[str]:
    """With either kind of slash, and either case of a drive's letter."""
    spellings = [
        f"(?i:{_SLASH.join(map(re.escape, folder.split('/')))})"
        for folder in sorted(folders, key=len, reverse=True)
        if folder.strip("/")
    ]
    return re.compile(f"{_START}(?:{'|'.join(spellings) or '(?!)'}){ending}")
