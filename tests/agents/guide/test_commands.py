"""Every command in the guide is run by a shell, in order, as an agent would run it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lore_why.agents.guide.project import built_in

GUIDE = built_in()
CODE = "def total(prices):\n    cents = sum(prices)\n    return cents - cents % 5\n"


def commands(text):
    pattern = r"```sh\n(.*?)```|(?<!`)`((?:lore|lore-why|git) [^`]+)`"
    for block, inline in re.findall(pattern, text, re.DOTALL):
        yield from block.replace("\\\n", "").splitlines() or [" ".join(inline.split())]


@pytest.fixture
def placeholders(repo):
    repo.commit("Start", {"README.md": "Never round up.\n"})
    session = repo.session("Round totals down, because the till has no small coins")
    session.write("cart.py", CODE)
    repo.commit("Round down\n\nConstraint: The till has no small coins\nRejected: floats | drift")
    repo.lore("scan")
    note = repo.json("note", "--kind", "decision", "--title", "Round down", "--files", "cart.py")
    repo.write("cart.py", CODE + "# changed\n")
    return {
        "FILE": "cart.py",
        "LINE": "3",
        "QUESTION": "why round totals down",
        "BASE": "HEAD~1",
        "ID": note["id"],
        "SESSION": session.id,
        "SECTION": "lore-commit",
    }


@pytest.fixture
def path(tmp_path):
    """A PATH on which no agent of the developer's can be found, and so be run."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("sh", "git"):
        (folder / program).symlink_to(shutil.which(program))
    (folder / "lore-why").symlink_to(Path(sys.executable).with_name("lore-why"))
    return str(folder)


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize("name", GUIDE)
def test_every_command_works(name, repo, placeholders, path):
    found = list(commands(GUIDE[name].text))
    assert found
    for command in found:
        assert command.split()[0] in ("lore-why", "git")
        filled = re.sub(r"\b[A-Z]+\b", lambda word: placeholders.get(word[0], word[0]), command)
        done = subprocess.run(
            ["sh", "-c", filled],
            cwd=repo.path,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, f"{filled}\n{done.stdout}{done.stderr}"
        if name == "lore" and "trailers" in command:
            assert "Constraint: The till has no small coins" in done.stdout


def test_no_mention_of_a_command_escapes_the_test_above():
    for section in GUIDE.values():
        run = [command for command in commands(section.text) if command.startswith("lore-why ")]
        assert len(run) == section.text.count("lore-why ")


def test_the_tools_and_skills_that_it_names_exist():
    from lore_why.agents.mcp.server import TOOLS

    text = "\n".join(section.text for section in GUIDE.values())
    assert set() < set(re.findall(r"`(lore_\w+)`", text)) <= set(TOOLS)
    assert set() < set(re.findall(r"`([\w-]+)` skill", text)) <= set(GUIDE)
