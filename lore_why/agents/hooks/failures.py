"""The log of what went wrong in hooks, which may not say so themselves."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lore_why.config import user_state_folder
from lore_why.errors import LoreError, NewerFormatError
from lore_why.files import private_folder, read_versioned, write_atomically
from lore_why.text import iso_time, printable, shorten

_VERSION = 1
_LARGEST = 100_000


@dataclass(frozen=True)
class Failure:
    time: str
    hook: str
    directory: str
    message: str


def log_file() -> Path:
    return user_state_folder() / "hooks.log"


def record(hook: str, directory: str, problem: Exception | str) -> None:
    """Never raises. The hook's input, which may hold secrets, is not logged."""
    plain = isinstance(problem, str | LoreError)
    message = str(problem) if plain else f"{type(problem).__name__}: {problem}"
    failure = Failure(
        iso_time(time.time()), hook, directory[:500], shorten(printable(message), 400)
    )
    with suppress(OSError, RuntimeError):
        path = log_file()
        private_folder(path.parent)
        path.touch(0o600)
        if path.stat().st_size > _LARGEST:
            write_atomically(path, path.read_bytes()[-_LARGEST // 2 :].partition(b"\n")[2])
        with path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"version": _VERSION, **vars(failure)}) + "\n")


def recent(days: float) -> list[Failure]:
    """Oldest first."""
    found = []
    with suppress(OSError):
        for line in log_file().read_bytes().splitlines():
            with suppress(ValueError, TypeError, NewerFormatError):
                fields = read_versioned(line, log_file(), _VERSION)
                del fields["version"]
                found.append(Failure(**{key: str(value) for key, value in fields.items()}))
    since = iso_time(time.time() - days * 86400)
    return [failure for failure in found if failure.time >= since]
