"""Finds the programs that lore runs, never in the working folder: anyone may commit one there."""

import os
import sys
from contextlib import suppress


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


def major_version(program: str) -> int:
    """What `--version` says, or zero if it says nothing of the kind."""
    import re
    import subprocess

    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run([program, "--version"], input=b"", capture_output=True, timeout=60)
        if found := re.search(rb"(\d+)\.\d+\.\d+", done.stdout):
            return int(found[1])
    return 0


def safe_lookup() -> dict[str, str]:
    """Variables under which a child process looks for its own programs in the same way."""
    return {"PATH": os.pathsep.join(search_path()), "NoDefaultCurrentDirectoryInExePath": "1"}


def start_unattended(module: str, *arguments: str) -> None:
    """Runs one of lore's modules at a low priority, and does not wait for it."""
    import subprocess

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    nowhere = subprocess.DEVNULL  # an agent waits for whoever holds its hook's pipes
    process = subprocess.Popen(
        # -P keeps the project's own modules off the import path.
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        start_new_session=True,
        creationflags=flags,
    )
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, 5)
