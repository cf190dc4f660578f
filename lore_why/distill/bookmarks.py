"""How far each session has been distilled. It lies beside the archive, since calls cost money."""

from dataclasses import asdict, dataclass
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.files import read_versioned, write_versioned

VERSION = 1
_FILE = "distilled.json"


@dataclass(slots=True)
class Mark:
    distilled: int = 0  # messages that a model has read
    drafted: int = 0  # messages that `--no-model` has read
    failures: int = 0  # runs that have failed since the last success


class Bookmarks:
    def __init__(self, private_folder: Path) -> None:
        self._path = private_folder / _FILE
        try:
            values = read_versioned(self._path.read_bytes(), self._path, VERSION)
            self._marks = {
                session: Mark(**{name: int(value) for name, value in mark.items()})
                for session, mark in values["sessions"].items()
            }
        except FileNotFoundError:
            self._marks = {}
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise LoreError(
                f"{self._path} is damaged; mend it, or delete it to distill every session again.",
                "damaged",
            ) from error

    def get(self, session_id: str) -> Mark:
        return self._marks.get(session_id, Mark())

    def put(self, session_id: str, mark: Mark) -> None:
        self._marks[session_id] = mark
        sessions = {session: asdict(mark) for session, mark in self._marks.items()}
        write_versioned(self._path, VERSION, {"sessions": sessions})
