"""Reading what people and lore have saved, and writes that a crash cannot leave half done."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lore_why.errors import NewerFormatError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

PARTIAL_SUFFIX = ".partial"


def encoding_of(data: bytes) -> str:
    """Of a user's text file: UTF-8, or what a byte-order mark says, as PowerShell writes one."""
    return json.detect_encoding(data)


def decode_text(data: bytes, errors: str = "strict") -> str:
    return data.decode(encoding_of(data), errors)


def read_versioned(data: bytes, what: object, version: int) -> "dict[str, Any]":
    """A JSON object that has a `version`. Raises ValueError if `data` is anything else."""
    try:
        fields = json.loads(data)
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    found = fields.get("version") if isinstance(fields, dict) else None
    if found is None:
        raise ValueError("no version")
    if not isinstance(found, int) or found > version:
        raise NewerFormatError(what, found)
    return dict(fields)


def write_versioned(path: Path, version: int, fields: "dict[str, Any]") -> None:
    write_atomically(path, json.dumps({"version": version, **fields}, indent=1).encode() + b"\n")


def private_folder(folder: Path) -> Path:
    """Create `folder` and its missing parents, each for the user alone."""
    if not folder.is_dir():
        private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path, *, private: bool = True, durable: bool = True) -> Iterator["BinaryIO"]:
    """A file that takes the place of `path` once the block has ended well."""
    if private:
        private_folder(path.parent)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}{PARTIAL_SUFFIX}")
    mode = 0o600 if private else 0o666
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if not private and path.exists():
            partial.chmod(path.stat().st_mode & 0o777)
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, *, private: bool = True) -> None:
    with replacing(path, private=private) as file:
        file.write(data)


def names_under(folder: Path) -> list[str]:
    """Of the files at any depth, spelled from `folder` with forward slashes."""
    found = []
    for place, _, names in os.walk(folder):
        lead = Path(place).relative_to(folder).as_posix()
        found += [name if lead == "." else f"{lead}/{name}" for name in names]
    return sorted(found)


def stamp(path: Path | os.DirEntry[str]) -> str:
    """Differs after any write, even one that restores the time. Empty if there is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ""
    return str(hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)))
