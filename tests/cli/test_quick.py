"""A bare `why`, `ask` or `scan` goes without typer, and nobody can tell."""

import os
import re
import subprocess
import sys

import pytest

import lore_why.__main__ as entry
from tests.samples import function
from tests.support import lore

BARE = [
    "why cart.py:2",
    "why --json cart.py:2-4",
    "why cart.py:99",
    "why catr.py:2",
    "why ../outside.py:1",
    "why cart.py:2 --repo ..",
    "why cart.py:2 --repo .. --json --repo .",
    "ask tax",
    "ask nothing like this",
    "search the --json tax",
    "scan",
    "scan --json",
    "scan --repo ..",
]
NOT_BARE = {
    "why": 2,
    "why cart.py": 2,
    "why cart.py:0": 2,
    "why cart.py:5-2": 2,
    "why cart.py:1 cart.py:2": 2,
    "why cart.py:2 --repo": 2,
    "why cart.py:2 --repo nowhere": 1,
    "why cart.py:2 --help": 0,
    "why cart.py:2 --include-weak": 0,
    "ask": 2,
    "ask --json": 2,
    "ask -- --json": 0,
    "scan now": 2,
}


@pytest.fixture(autouse=True)
def shop(repo, monkeypatch):
    repo.session("Add tax to the cart").write("cart.py", function("tax")).commit("Add tax")
    repo.lore("scan")
    monkeypatch.chdir(repo.path)


def outcome(command):
    result = lore(*command.split())
    return result.code, re.sub(r'"seconds": \S+|in \S+ s\.', "", result.out), result.err


@pytest.mark.parametrize("command", BARE)
def test_typer_gives_the_same(command, monkeypatch):
    assert entry.bare_command(command.split())
    quick = outcome(command)
    monkeypatch.setattr(entry, "bare_command", lambda arguments: None)
    assert outcome(command) == quick


def test_anything_else_is_left_to_typer():
    assert not [command for command in NOT_BARE if entry.bare_command(command.split())]
    assert {command: outcome(command)[0] for command in NOT_BARE} == NOT_BARE


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        ("why cart.py:2", set()),
        ("ask tax", set()),
        ("scan", set()),
        ("history cart.py -n 1 --rev HEAD", {"typer"}),
        ("note list --kind decision", {"typer"}),
        ("--help", {"typer"}),
    ],
)
def test_slow_libraries_are_not_loaded(command, wanted):
    lore(*command.split())
    python = [sys.executable, "-X", "importtime", "-m", "lore_why"]
    done = subprocess.run([*python, *command.split()], capture_output=True, text=True, check=True)
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert loaded & {"typer", "click", "pydantic", "rich"} == wanted


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX pipes")
@pytest.mark.parametrize("command", ["why cart.py:2", "blame cart.py"])
def test_a_closed_pipe_ends_it_in_silence(command):
    reader, writer = os.pipe()
    os.close(reader)
    python = [sys.executable, "-m", "lore_why"]
    done = subprocess.run([*python, *command.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
