from types import SimpleNamespace

import pytest

from tests.agents.hooks.test_deliberate import build


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def pay(repo):
    """Line 3 of pay.py is there on purpose, and a person wrote notes.txt."""
    repo.commit("Start", {"notes.txt": "Typed by a person, before any session.\n"})
    return SimpleNamespace(session=build(repo), file=repo.path / "pay.py")
