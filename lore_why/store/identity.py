"""The format version and random id of lore's private folder."""

import os
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.files import private_folder, read_versioned, write_versioned

VERSION = 1


def archive_id(folder: Path) -> str:
    """Ties an index to the archive that it was built from. Empty if none can be started here."""
    marker = folder / "format.json"
    return _read(marker) or _start(marker)


def _read(marker: Path) -> str:
    try:
        return str(
            read_versioned(marker.read_bytes(), f"The archive in {marker.parent}", VERSION)["id"]
        )
    except (FileNotFoundError, ValueError, LookupError):
        return ""  # each file in the folder has a version too, so this only costs a new index
    except OSError as error:
        cause = f"Cannot read {marker} ({error.strerror}); check its owner."
        raise LoreError(cause, "unreadable") from error


def _start(marker: Path) -> str:
    from lore_why.store.lock import exclusive

    try:
        with exclusive(private_folder(marker.parent) / "format.lock"):
            if not _read(marker):  # another process may have been quicker
                write_versioned(marker, VERSION, {"id": os.urandom(16).hex()})
            return _read(marker)
    except OSError:
        return ""
