"""The format version and random id of lore's private folder."""

import json
import os
from pathlib import Path

from lore_why.errors import LoreError, NewerFormatError
from lore_why.files import private_folder, write_atomically

VERSION = 1


def archive_id(folder: Path) -> str:
    """Ties an index to the archive that it was built from. Empty if none can be started here."""
    marker = folder / "format.json"
    try:
        found = json.loads(marker.read_bytes())
        version, identifier = found["version"], str(found["id"])
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        # Each file in the folder has a version too, so a lost marker only costs a new index.
        return _start(marker)
    except OSError as error:
        raise LoreError(f"Cannot read {marker} ({error.strerror}); check its owner.") from error
    if version != VERSION:
        raise NewerFormatError(f"The archive in {folder}", version)
    return identifier


def _start(marker: Path) -> str:
    from lore_why.store.lock import exclusive

    try:
        with exclusive(private_folder(marker.parent) / "format.lock"):
            try:
                return str(json.loads(marker.read_bytes())["id"])  # another process was quicker
            except (FileNotFoundError, ValueError, LookupError, TypeError):
                identifier = os.urandom(16).hex()
            write_atomically(marker, json.dumps({"version": VERSION, "id": identifier}).encode())
            return identifier
    except OSError:
        return ""
