"""Freezes a release: python -m tests.released.freeze PATH/TO/ITS/lore NAME

Writes tests/released/NAME, which the tests then hold every later lore to. A folder that has been
committed is never written again. NAME is the version. It needs Linux and takes a few minutes.
"""

import argparse
import json
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.released import questions, snapshot, tour, usage
from tests.released.flags import record_commands
from tests.released.servers import mcp_client, viewer
from tests.released.world import HERE, World, clear_environment
from tests.support import RECORDINGS

_UNSHARED = "FREEZE_UNSHARED"
_TEMPORARY = "lore-freeze-"


@contextmanager
def _world(executable, steps=()):
    with tempfile.TemporaryDirectory(prefix=_TEMPORARY, ignore_cleanup_errors=True) as folder:
        world = World(folder, executable)
        for step in steps:
            world.take(step)
        yield world


def _answered(steps, observe):
    return [{**step, "answer": observe(step)} for step in steps]


def flags(executable):
    with _world(executable) as world, world.acting_as():
        return record_commands(world)


def commands(executable):
    with _world(executable) as world:
        prepare = _answered(tour.PREPARE, world.observe)
        return {"prepare": prepare, "steps": _answered(tour.COMMANDS, world.observe)}


def hooks(executable):
    with _world(executable, tour.PREPARE) as world:
        return _answered(tour.HOOKS, world.observe)


def mcp(executable):
    with (
        _world(executable, tour.PREPARE) as world,
        world.acting_as(),
        mcp_client(world, [executable, "mcp"]) as client,
    ):
        steps = _answered(tour.TOOLS, client.observe)
        return {"offers": client.offers(), "tools": client.tools(), "steps": steps}


def routes(executable):
    with _world(executable, tour.PREPARE) as world, world.acting_as(), viewer(world) as request:
        return _answered(tour.ROUTES, request)


def _use(executable):
    """Gives the snapshot of all that the release stored, and each archive's sessions."""
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", snapshot.MADE_IN], check=True)
    world = World(snapshot.MADE_IN, executable)
    world.names["recordings"] = shutil.copytree(RECORDINGS, world.folder / "recordings")
    for step in usage.STEPS:
        result = world.take(step)
        assert result.code == 0, f"{step}: {result.err}"
    packed = snapshot.pack(world.folder, usage.KEPT)
    for path in (HERE.parent.parent, executable.parent):
        assert bytes(path) not in packed, f"the snapshot names {path}"
    listings = {x: world.take({"run": "sessions --json", "as": x}) for x in usage.ARCHIVES}
    sessions = {person: json.loads(x.out)["sessions"] for person, x in listings.items()}
    return packed, {person: [x["session_id"] for x in found] for person, found in sessions.items()}


def stored(executable, release):
    packed, sessions = _use(executable)
    (HERE / release / snapshot.FILE).write_bytes(lzma.compress(packed, preset=9))
    scenes = questions.scenes(sessions)
    for scene in scenes.values():
        with _world(executable) as world:
            snapshot.unpack(world, release, *scene["needs"])
            scene["steps"] = _answered(scene["steps"], world.observe)
        for step in scene["steps"]:
            step["answer"].pop("shape", None)  # the tour has those
    return {"scenes": scenes, "setups": usage.SETUP_COMMANDS, "commit_hooks": usage.COMMIT_HOOKS}


def _text(value, indent=""):
    """JSON in which whatever is short keeps to one line."""
    line, inner = json.dumps(value, ensure_ascii=False), indent + " "
    is_row = isinstance(value, list) and not any(isinstance(x, dict) for x in value)
    if (
        len(line) < 160
        or not isinstance(value, dict | list)
        or (is_row and isinstance(value[0], str))
    ):
        return line
    if isinstance(value, list):
        items = [_text(item, inner) for item in value]
    else:
        items = [f"{json.dumps(key)}: {_text(item, inner)}" for key, item in value.items()]
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{line[-1]}"


def main():
    parts = {part.__name__: part for part in (flags, commands, hooks, mcp, routes)}
    parts["stored"] = lambda executable: stored(executable, given.name)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=Path)
    parser.add_argument("name")
    parser.add_argument("--only", action="append", choices=parts)
    given = parser.parse_args()
    if _UNSHARED not in os.environ:
        # With mounts of its own, the release can work in a folder that names no machine.
        command = ["unshare", "--map-root-user", "--mount", *sys.orig_argv]
        os.execvpe("unshare", command, {**os.environ, _UNSHARED: "1"})
    clear_environment()
    folder = HERE / given.name
    folder.mkdir(exist_ok=True)
    for name in given.only or parts:
        text = _text(parts[name](given.executable.absolute()))
        assert _TEMPORARY not in text, f"an answer in {name} names a temporary folder"
        (folder / f"{name}.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
