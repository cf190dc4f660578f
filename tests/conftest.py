import os
import shutil
import subprocess

import pytest
from hypothesis import settings

from lore_parsers.registry import AGENTS
from tests.support import RECORDINGS, Repo

settings.register_profile("lore", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("lore")

_STORES = (store for agent in AGENTS.values() for store in agent.stores if store[0] == "$")
_AGENT_VARIABLES = ("GIT_", "XDG_", "CLAUDE", "CODEX_", "OPENCODE", "LORE_", "COLUMNS")
_AGENT_VARIABLES += tuple(store[1:].partition("/")[0] for store in _STORES)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets a home of its own, so none can see real transcripts or settings."""
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(_AGENT_VARIABLES)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LORE_EMBEDDINGS", "off")  # or `ask` would download the model
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    return folder


@pytest.fixture
def repo(tmp_path):
    """An empty repository."""
    return Repo(tmp_path / "shop")


@pytest.fixture
def recording(tmp_path, home):
    """Call it with an agent's name for a clone of that recording, its transcripts in the home."""

    def lay(agent):
        shutil.copytree(RECORDINGS / agent / "home", home, dirs_exist_ok=True)
        clone = ["git", "clone", "-q", RECORDINGS / agent / "repo.bundle", tmp_path / agent]
        subprocess.run(clone, check=True)
        if (home / "shop").is_dir():  # Aider keeps its files in the repository
            shutil.copytree(home / "shop", tmp_path / agent, dirs_exist_ok=True)
            shutil.rmtree(home / "shop")
        return Repo(tmp_path / agent)

    return lay
