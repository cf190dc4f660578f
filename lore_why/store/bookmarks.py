"""How far each session has been distilled. It lies beside the archive, since calls cost money."""

from dataclasses import asdict, dataclass
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.files import read_versioned, write_versioned

VERSION = 1
FILE = "distilled.json"


@dataclass(slots=True)
class Mark:
    distilled: int = 0  # messages that a model has read
    drafted: int = 0  # messages that `--no-model` has read
    failures: int = 0  # runs that have failed since the last success


class Bookmarks:
    def __init__(self, private_folder: Path) -> None:
        self._path = private_folder / FILE
        try:
            values = read_versioned(self._path.read_bytes(), self._path, VERSION)
            self.marks = {
                session: Mark(**{name: int(value) for name, value in mark.items()})
                for session, mark in values["sessions"].items()
            }
        except FileNotFoundError:
            self.marks = {}
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise LoreError(
                f"{self._path} is damaged; mend it, or delete it to distill every session again.",
                "damaged",
            ) from error

    def get(self, session_id: str) -> Mark:
        return self.marks.get(session_id, Mark())

    def put(self, session_id: str, mark: Mark) -> None:
        self.marks[session_id] = mark
        self._save()

    def catch_up_with(self, others: dict[str, Mark]) -> None:
        before = dict(self.marks)
        for session_id, other in others.items():
            own = self.get(session_id)
            furthest = max(own.distilled, other.distilled), max(own.drafted, other.drafted)
            self.marks[session_id] = Mark(*furthest, own.failures)
        if self.marks != before:
            self._save()

    def _save(self) -> None:
        sessions = {session: asdict(mark) for session, mark in self.marks.items()}
        write_versioned(self._path, VERSION, {"sessions": sessions})
