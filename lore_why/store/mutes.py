"""The deliberate lines that the user wants no warning of. Kept with the archive."""

from pathlib import Path

from lore_why.files import write_versioned
from lore_why.store.corrections import VERSION, load_fields
from lore_why.store.purposes import MUTES_FILE

Mute = tuple[str, str]  # the file that a line was written to, and the line's `rejection_key`


def load_mutes(folder: Path) -> set[Mute]:
    return set(map(tuple, load_fields(folder / MUTES_FILE, muted=list)["muted"]))


def save_mutes(folder: Path, mutes: set[Mute]) -> None:
    """Only under the scan lock."""
    write_versioned(folder / MUTES_FILE, VERSION, {"muted": sorted(mutes)})
