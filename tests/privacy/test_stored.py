"""Secrets that reach the store by a side way are not in it either."""

import io

import pytest
import zstandard

from tests.attribution.agents import AGENTS
from tests.support import Repo

PASSWORD = "hunter2hunter9Zk"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"


@pytest.fixture(params=AGENTS)
def agent(request, repo):
    repo.commit("Start")
    return lambda place=repo, root=None: request.param(place, "Look around", root)


def stored(repo):
    assert repo.lore("scan").code == 0
    reader = zstandard.ZstdDecompressor().stream_reader
    archived = (repo.path / ".git/lore/archive").glob("*.zst")
    texts = [reader(io.BytesIO(f.read_bytes()), read_across_frames=True).read() for f in archived]
    texts += [file.read_bytes() for file in (repo.path / ".lore").glob("lore.db*")]
    return b"".join(texts).decode("latin-1")


def test_a_trim_does_not_part_a_secret_from_its_name(repo, agent):
    session = agent()
    for size in range(470, 500, 4):
        for named in (f"Authorization: Bearer {PASSWORD}", f'"password": "{PASSWORD}"'):
            session.shell("cat page", f"{'word ' * 400}{named} {'y' * size}")
    assert "word word" in (text := stored(repo))
    assert PASSWORD not in text


def test_the_end_of_a_key_whose_header_was_trimmed_away(repo, agent):
    agent().shell("cat bundle", "A note.\n" * 200 + f"{KEY_LINE}\n" * 20)
    assert "[REDACTED]" in (text := stored(repo))
    assert KEY_LINE not in text


def test_another_projects_branch_and_remote(repo, agent, tmp_path):
    other = Repo(tmp_path / "other")
    other.commit("Another start")
    session = agent(other, "/gone/project")
    session.shell("git status", "On branch takeover-of-acme")
    session.shell("git remote -v", f"origin\thttps://example.com/a.git?t={PASSWORD} (fetch)")
    assert "takeover" not in (text := stored(repo))
    assert PASSWORD.lower() not in text.lower()
