"""Freezes a release: python -m tests.released.freeze PATH/TO/ITS/lore NAME

Writes tests/released/NAME, which the tests then hold every later lore to. A folder that has been
committed is never written again.
"""

import argparse
import json
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.released import tour
from tests.released.flags import record_commands
from tests.released.servers import mcp_client, viewer
from tests.released.world import HERE, World


@contextmanager
def _world(executable, steps=()):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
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
    with _world(executable, tour.PREPARE) as world, world.acting_as():  # noqa: SIM117
        with mcp_client(world, [executable, "mcp"]) as client:
            steps = _answered(tour.TOOLS, client.observe)
            return {"offers": client.offers(), "tools": client.tools(), "steps": steps}


def routes(executable):
    with _world(executable, tour.PREPARE) as world, world.acting_as(), viewer(world) as request:
        return _answered(tour.ROUTES, request)


def _text(value, indent=""):
    """JSON in which whatever is short keeps to one line."""
    line, inner = json.dumps(value, ensure_ascii=False), indent + " "
    if len(line) < 160 or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        items = [_text(item, inner) for item in value]
    else:
        items = [f"{json.dumps(key)}: {_text(item, inner)}" for key, item in value.items()]
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{line[-1]}"


def main():
    parts = {part.__name__: part for part in (flags, commands, hooks, mcp, routes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=Path)
    parser.add_argument("name")
    parser.add_argument("--only", action="append", choices=parts)
    given = parser.parse_args()
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(PATH=path, LORE_EMBEDDINGS="off", GIT_CONFIG_NOSYSTEM="1")
    folder = HERE / given.name
    folder.mkdir(exist_ok=True)
    for name in given.only or parts:
        record = parts[name](given.executable.absolute())
        (folder / f"{name}.json").write_text(_text(record) + "\n", "utf-8")


if __name__ == "__main__":
    main()
