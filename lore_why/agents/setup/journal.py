"""What removing lore's entries cannot tell by itself, such as that a file held `{}` before."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from lore_why.config import user_state_folder
from lore_why.errors import NewerFormatError
from lore_why.files import write_atomically

_VERSION = 1


@dataclass
class Journal:
    # By file: its text with lore's entries cut out, and its text before they were put in.
    originals: dict[str, list[str]] = field(default_factory=dict)
    empty_folders: list[str] = field(default_factory=list)
    rules_files: list[str] = field(default_factory=list)

    @classmethod
    def load(cls) -> "Journal":
        try:
            fields = json.loads(_file().read_bytes())
            if (version := fields.pop("version")) != _VERSION:
                raise NewerFormatError(_file(), version)
            return cls(**fields)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return cls()  # without it, removal is only less exact

    def save(self) -> None:
        if self == Journal.load():
            return
        if self == Journal():
            _file().unlink()
        else:
            write_atomically(_file(), json.dumps({"version": _VERSION, **asdict(self)}).encode())


def _file() -> Path:
    return user_state_folder() / "setup.json"
