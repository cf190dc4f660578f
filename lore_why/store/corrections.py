"""What the user has told lore, and what it has learned about folders. Kept with the archive."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lore_why.errors import LoreError
from lore_why.files import read_versioned, write_versioned

VERSION = 1
CORRECTIONS_FILE = "corrections.json"
CHECKOUTS_FILE = "checkouts.json"


@dataclass(slots=True)
class Corrections:
    """Change and save these only under the scan lock."""

    forgotten: set[str] = field(default_factory=set)
    # (path, session, lore_matcher.keys.rejection_key of the line). No commit is named, so that
    # a rejection outlasts a rebase.
    rejected: set[tuple[str, str, str]] = field(default_factory=set)

    @classmethod
    def load(cls, folder: Path) -> "Corrections":
        values = load_fields(folder / CORRECTIONS_FILE, forgotten=list, rejected=list)
        return cls(set(values["forgotten"]), set(map(tuple, values["rejected"])))

    def save(self, folder: Path) -> None:
        values = {"forgotten": sorted(self.forgotten), "rejected": sorted(self.rejected)}
        write_versioned(folder / CORRECTIONS_FILE, VERSION, values)

    def rejected_by_path(self) -> dict[str, set[tuple[str, str]]]:
        by_path: dict[str, set[tuple[str, str]]] = {}
        for path, session, key in self.rejected:
            by_path.setdefault(path, set()).add((session, key))
        return by_path


def load_checkouts(folder: Path) -> dict[str, str]:
    """Folders that have held this repository, each with the part of it that it held."""
    return dict(load_fields(folder / CHECKOUTS_FILE, checkouts=dict)["checkouts"])


def save_checkouts(folder: Path, checkouts: dict[str, str]) -> None:
    write_versioned(
        folder / CHECKOUTS_FILE, VERSION, {"checkouts": dict(sorted(checkouts.items()))}
    )


def load_fields(path: Path, **kinds: type) -> dict[str, Any]:
    """Of a file of decisions, all empty if there is none."""
    try:
        values = read_versioned(path.read_bytes(), path, VERSION)
        if not all(isinstance(values[name], kind) for name, kind in kinds.items()):
            raise TypeError
    except FileNotFoundError:
        return {name: kind() for name, kind in kinds.items()}
    except (ValueError, LookupError, TypeError) as error:
        raise LoreError(
            f"{path} is damaged; `lore scan` mends it from lore's copy, and `lore restore` from a "
            "backup.",
            "damaged",
        ) from error
    return values
