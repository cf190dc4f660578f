"""Finds the programs that lore runs, never in the working folder: anyone may commit one there."""

import os


def search_path() -> list[str]:
    """PATH without `.`, and without the empty entry that means the same."""
    return [folder for folder in os.get_exec_path() if os.path.isabs(folder)]


def find_program(name: str) -> str | None:
    """Its absolute path. Windows, and `shutil.which` there, would try the working folder first.

    A name with a slash is the user's own choice, and is taken as it is.
    """
    endings = [""]
    if os.name == "nt" and not os.path.splitext(name)[1]:
        endings = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").split(";")
    places = [name] if os.path.dirname(name) else [os.path.join(x, name) for x in search_path()]
    for path in (place + ending for place in places for ending in endings):
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return os.path.abspath(path)
    return None


def safe_lookup() -> dict[str, str]:
    """Variables under which a child process looks for its own programs in the same way."""
    return {"PATH": os.pathsep.join(search_path()), "NoDefaultCurrentDirectoryInExePath": "1"}
