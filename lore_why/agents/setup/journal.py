"""What removing lore's entries cannot tell by itself, such as that a file held `{}` before."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import msgspec

from lore_why.config import user_state_folder
from lore_why.files import read_versioned, write_versioned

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
            return msgspec.convert(read_versioned(_file().read_bytes(), _file(), _VERSION), cls)
        except (OSError, ValueError):
            return cls()  # without it, removal is only less exact

    def save(self) -> None:
        if self == Journal.load():
            return
        if self == Journal():
            _file().unlink()
        else:
            write_versioned(_file(), _VERSION, asdict(self))


def _file() -> Path:
    return user_state_folder() / "setup.json"
