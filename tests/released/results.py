"""Digests of what a scan makes of each recording, kept beside the index's version.

After raising the version or adding a recording: python -m tests.released.results
"""

import hashlib
import json
import sqlite3
import sys
import tempfile
from contextlib import closing

from tests.released.shapes import flatten
from tests.released.world import HERE, World, clear_environment
from tests.support import RECORDINGS

FILE = HERE / "results.json"
AGENTS = sorted(file.parent.name for file in RECORDINGS.glob("*/repo.bundle"))
UPDATE = "run `python -m tests.released.results`"


def _digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def _rows(answer, path, fields):
    """Named fields only, so that an answer may gain others."""
    return [[item[name] for name in fields.split()] for item in flatten(answer)[path]]


def _recording(agent):
    files = (x for x in (RECORDINGS / agent / "home").rglob("*") if x.is_file())
    return _digest(sorted(x.read_bytes() for x in [*files, RECORDINGS / agent / "repo.bundle"]))


def measure(world, agent):
    def ask(words):
        result = world.take({"run": f"{words} --json"})
        assert result.code == 0, result.err
        return json.loads(result.out)

    source = f'"$recordings/{agent}"'
    world.take({"shell": f"git clone -q {source}/repo.bundle .; cp -R {source}/home/. .."})
    ask("scan")
    fields = "session_id agent model started ended turns branch commits"
    sessions = sorted(_rows(ask("sessions"), ".sessions[]", fields))
    fields = "role text date subagent failed"
    steps = [_rows(ask(f"show '{id}'"), ".turns[].entries[]", fields) for id, *_ in sessions]
    drawn = [{**x, **x["attribution"]} for x in ask("sample -n 100000")["samples"]]
    runs = _rows(drawn, "[]", "commit path lines session_id confidence via turn date subagent")
    with closing(sqlite3.connect(world.folder / "dev/shop/.lore/lore.db")) as index:
        [stamp] = index.execute("SELECT value FROM meta WHERE key = 'index'").fetchone()
    return {
        "version": int(stamp.partition(":")[0]),
        "recording": _recording(agent),
        "sessions": _digest(sessions),
        "conversations": _digest(steps),
        "attributions": _digest(sorted(runs)),
    }


def unannounced_change(agent, then, now):
    """What to tell someone whose change would leave users with a stale index, if it would."""
    if then == now or any(then.get(key) != now[key] for key in ("version", "recording")):
        return ""
    changed = " and ".join(key for key in now if then[key] != now[key])
    return (
        f"The {changed} of the recording {agent} have changed, but the index's version is still "
        f"{now['version']}, so users' indexes would keep the old ones. If the change is meant, "
        f"raise VERSION in lore_why/store/index.py and {UPDATE}. If only a query shows the same "
        f"index differently, delete the entry from {FILE.name} instead of raising it."
    )


def main():
    before, results = json.loads(FILE.read_bytes()), {}
    clear_environment()
    for agent in AGENTS:
        with tempfile.TemporaryDirectory() as folder:
            results[agent] = measure(World(folder), agent)
        if refusal := unannounced_change(agent, before.get(agent, {}), results[agent]):
            sys.exit(refusal)
    FILE.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
