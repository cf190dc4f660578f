"""Output on a real terminal that is narrow, or has no UTF-8."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

from lore_why.cli.wrapping import columns
from tests.samples import function

termios = pytest.importorskip("termios")
REQUEST = (
    "Add tax to the cart, 茶和咖啡都算食品, so that " + "every price is right, " * 12 + "thanks"
)


@pytest.fixture(autouse=True)
def session(repo):
    session = repo.session(REQUEST).write("cart.py", function("tax"))
    session.commit("Add tax to the cart, with a subject that is longer than a narrow terminal")
    repo.lore("scan")
    return session


def on_terminal(repo, *arguments, size=(200, 44), **variables):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, size)
    command = [sys.executable, "-m", "lore_why", *arguments]
    env = os.environ | {"NO_COLOR": "1", "PYTHONIOENCODING": "utf-8", "PAGER": "cat"} | variables
    output = b""
    with subprocess.Popen(command, cwd=repo.path, env=env, stdin=theirs, stdout=theirs) as process:
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    assert process.returncode == 0
    return output.decode()


@pytest.mark.parametrize("width", [36, 60])
@pytest.mark.parametrize("command", ["why cart.py:2", "history cart.py", "sessions", "status"])
def test_lines_fit(repo, command, width):
    lines = on_terminal(repo, *command.split(), size=(200, width)).splitlines()
    assert len(lines) > 1
    assert max(map(columns, lines)) <= width


def test_a_conversation_wraps_between_words_but_not_in_a_pipe(repo, session):
    shown = on_terminal(repo, "show", session.id).partition("User")[2]
    assert REQUEST in " ".join(shown.split())
    assert max(map(columns, shown.splitlines())) <= 44
    assert REQUEST in repo.lore("show", session.id).out


@pytest.mark.parametrize("height", [200, 4], ids=["direct", "paged"])
def test_marks_have_plain_stand_ins(repo, height):
    shown = on_terminal(repo, "blame", "cart.py", size=(height, 44), PYTHONIOENCODING="ascii")
    heading, first, *_ = shown.splitlines()
    assert (heading.split()[0], heading[-3:]) == ("+", "...")
    assert len(heading) <= 44
    assert "| claude-code" in first


@pytest.mark.parametrize(
    ("height", "pager", "paged"),
    [(4, "sed s/^/paged:/", True), (200, "sed s/^/paged:/", False), (4, "no-such-pager", False)],
)
def test_the_pager_gets_what_does_not_fit(repo, height, pager, paged):
    shown = on_terminal(repo, "blame", "cart.py", size=(height, 80), PAGER=pager)
    assert (shown.startswith("paged:"), "def tax" in shown) == (paged, True)


@pytest.mark.parametrize("command", ["why cart.py:2", "history cart.py"])
def test_a_pipe_is_80_columns_unless_told_otherwise(repo, monkeypatch, command):
    assert 60 < max(map(columns, repo.lore(*command.split()).out.splitlines()[2:])) <= 80
    monkeypatch.setenv("COLUMNS", "105")
    assert 80 < max(map(columns, repo.lore(*command.split()).out.splitlines()[2:])) <= 105
