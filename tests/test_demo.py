import json
import os
import re
import tempfile

import pytest

from lore_why.demo import build
from lore_why.errors import LoreError
from tests.support import Repo, lore


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temp é"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_the_demo_explains_a_line_and_leaves_nothing(temporary, home, monkeypatch):
    (home / "lore").mkdir()
    (home / "lore/config.toml").write_text("this would stop any command that read it")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    before = sorted(home.rglob("*")), dict(os.environ)
    result = lore("demo")
    assert (result.code, result.err) == (0, "")
    for part in ("Because  The refund has to sleep", "Add refunds, and try", "strong", "Decision"):
        assert part in result.out
    assert (sorted(home.rglob("*")), dict(os.environ)) == before
    assert list(temporary.iterdir()) == []


def test_json(temporary):
    assert json.loads(lore("demo", "--json").out)["attributions"][0]["tier"] == "strong"


def test_the_suggested_commands_work_in_a_kept_demo(temporary, monkeypatch):
    out = lore("demo", "--keep").out
    monkeypatch.chdir(re.search(r'cd "(.+)"', out)[1])
    assert lore("scan").code == 0
    for command in re.findall(r"^  lore (?!serve)(.+)", out, re.MULTILINE):
        assert lore(*command.split()).code == 0
    assert "keep the import at the top" in lore("why", "shop/orders.py:2").out


def test_build_has_notes_and_overwrites_nothing(tmp_path):
    listing = Repo(build(tmp_path)).lore("note", "list", "--all").out
    assert "superseded" in listing
    with pytest.raises(LoreError, match="exists already"):
        build(tmp_path)
