"""One spelling for paths recorded on any system, without asking this one."""

import posixpath
import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

_DRIVE = re.compile(r"/?([A-Za-z]):(?=/|$)")
_WSL_SHARE = re.compile(r"//wsl(?:\$|\.localhost)/[^/]+", re.IGNORECASE)
_WSL_MOUNT = re.compile(r"/mnt/([a-z])(?=/|$)")
_GIT_BASH_MOUNT = re.compile(r"/([a-zA-Z])(?=/)")


def is_windows(path: str) -> bool:
    return path[1:3] in (":", ":/", ":\\") and path[0].isalpha()


@lru_cache(maxsize=8192)
def resolve(path: str, directory: str = "") -> str:
    """`path` as seen from `directory`: forward slashes, composed Unicode, `c:/` for a drive.

    WSL's view of a drive and Windows' view of WSL both become the owner's own spelling.
    """
    on_windows = is_windows(path) or is_windows(directory) or "\\\\" in (path[:2], directory[:2])
    directory = resolve(directory) if directory else ""
    if path.startswith("file://"):
        path = unquote(path.removeprefix("file://"))
    if on_windows:
        # A leading backslash is the root of the current drive.
        if path[:1] == "\\" and path[1:2] != "\\" and is_windows(directory):
            path = directory[:2] + path
        path = path.removeprefix("\\\\?\\").replace("\\", "/")
    if share := _WSL_SHARE.match(path):
        path = path[share.end() :] or "/"
    drive = _DRIVE.match(path) or _WSL_MOUNT.match(path)
    if not drive and is_windows(directory):
        drive = _GIT_BASH_MOUNT.match(path)
    if drive:
        path = f"{drive[1].lower()}:{path[drive.end() :]}"
    elif directory:
        path = posixpath.join(directory, path)
    return unicodedata.normalize("NFC", _normal(path)) if path else ""


def _normal(path: str) -> str:
    if is_windows(path):  # `..` must not climb over the drive
        return path[:2] + posixpath.normpath(path[2:] or "/").rstrip("/")
    return posixpath.normpath(path)


def relative(path: str, folder: str) -> str | None:
    """The part of a resolved `path` below `folder`: empty for the folder, None outside it."""
    if not folder:
        return None
    folder = folder.rstrip("/")
    head, rest = path[: len(folder)], path[len(folder) :]
    same = head == folder or (is_windows(folder) and head.lower() == folder.lower())
    return rest[1:] if same and rest[:1] in ("", "/") else None
