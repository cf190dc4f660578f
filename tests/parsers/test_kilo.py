"""What the contract leaves: telling Kilo's database from OpenCode's, and a fork's subagents."""

import shutil

import pytest

from lore_parsers import kilo, opencode
from lore_parsers.events import Edit
from tests.support import RECORDINGS


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("kilo", "kilo/kilo.db"),
        ("kilo", "kilo/opencode-dev.db"),
        ("kilo", "backup/mine.db"),
        ("opencode", "opencode/opencode.db"),
        ("opencode", "backup/mine.db"),
    ],
)
def test_a_database_has_one_owner(tmp_path, agent, name):
    (path := tmp_path / name).parent.mkdir()
    shutil.copyfile(RECORDINGS / agent / f"home/.local/share/{agent}/{agent}.db", path)
    for location in [path] if path.stem == "mine" else [path, path.parent, tmp_path]:
        found = [*kilo.discover(location), *opencode.discover(location)]
        assert {source.agent for source in found} == {agent}


def test_the_variable_moves_the_database(recording, home, tmp_path, monkeypatch):
    repo = recording("kilo")
    moved = shutil.move(home / ".local/share/kilo/kilo.db", tmp_path / "mine.db")
    monkeypatch.setenv("KILO_DB", str(moved))
    repo.lore("scan")
    assert repo.json("status")["sessions"] == {"kilo": 3}


def test_the_subagent_that_a_fork_copies_wrote_nothing_anew():
    sources = kilo.discover(RECORDINGS / "kilo/home")
    events = [x for source in sources for x in kilo.parse(kilo.read(source, "").records, "")]
    own = [x.path for x in events if isinstance(x, Edit) and x.thread and not x.replayed]
    assert own == ["/home/dev/shop/tax.py"]
