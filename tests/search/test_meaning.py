import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from lore_why.search.ask import ask
from lore_why.search.meaning import setup
from lore_why.store.workspace import Workspace

# Read before any test replaces the home, so that one download serves every run.
HUB = os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface")


@pytest.fixture(scope="session")
def state_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("state")


@pytest.fixture
def model(monkeypatch, state_folder):
    monkeypatch.delenv("LORE_EMBEDDINGS")
    monkeypatch.setenv("HF_HOME", HUB)
    monkeypatch.setenv("XDG_STATE_HOME", str(state_folder))


@pytest.fixture
def encoded(model, monkeypatch):
    """The texts that the model reads."""
    from lore_why.search.meaning.encoder import Encoder

    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, x: texts.append(x) or encode(self, x))
    return texts


def test_without_the_extra_words_are_compared(repo, note, monkeypatch):
    monkeypatch.delenv("LORE_EMBEDDINGS")
    monkeypatch.setattr(setup, "_PACKAGES", ["a_package_that_is_absent"])
    note("Prices are integer cents")
    assert repo.lore("ask", "cents").err == ""
    result = repo.lore("ask", "cents", "--embeddings")
    assert "integer cents" in result.out
    assert "lore-why[embeddings]" in result.err


@pytest.mark.model
@pytest.mark.parametrize(
    "question",
    [
        "为什么金额不用浮点数？",
        "Почему деньги хранятся целыми числами?",
        "how is currency represented",
    ],
)
def test_a_question_in_other_words_finds_an_english_decision(model, repo, note, found, question):
    money = note("Store money as integer cents", "--body", "Floats lose precision on invoices.")
    note("Rotate the logs daily")
    repo.session("Make the header sticky when the page scrolls")
    assert found(question) == [money]
    assert found(question, "--no-embeddings") == []
    assert found("熊猫喜欢吃什么？") == []


@pytest.mark.model
def test_only_new_text_is_embedded_even_after_a_rebuild(encoded, repo, note, found):
    note("Store money as integer cents")
    repo.session("Make the header sticky when the page scrolls")
    found("currency")
    repo.json("reindex", "--all")
    note("Rotate the logs daily")
    encoded.clear()
    found("currency")
    assert set(encoded) == {"Rotate the logs daily", "rotate", "logs", "daily", "currency"}


@pytest.mark.model
def test_a_forgotten_session_leaves_no_vector(encoded, repo, found):
    session = repo.session("Plan the takeover of our largest rival")
    assert found("acquiring a competitor") == [session.id]
    file = repo.path / ".lore/lore.db-vectors"
    with closing(sqlite3.connect(file)) as db:
        vectors = [row[0] for row in db.execute("SELECT vector FROM vectors")]
    repo.json("forget", session.id, "--yes")
    assert vectors
    assert not any(vector in file.read_bytes() for vector in vectors)


@pytest.mark.model
def test_damaged_vectors_are_made_again(model, repo, note, found):
    money = note("Store money as integer cents")
    found("currency")
    (repo.path / ".lore/lore.db-vectors").write_bytes(b"not a database" * 500)
    assert found("金额如何存储") == [money]


@pytest.mark.model
def test_a_library_call_downloads_nothing(repo, note, monkeypatch, home):
    monkeypatch.delenv("LORE_EMBEDDINGS")
    note("Prices are integer cents")
    with Workspace(repo.path) as workspace:
        answer = ask(workspace, "cents")
    assert (answer.mode, len(answer.results)) == ("text", 1)
    assert "run `lore ask` once" in answer.warnings[0]
    assert not setup.model_folder().exists()


@pytest.mark.model
def test_a_model_that_cannot_be_had_leaves_the_words(repo, note, monkeypatch, tmp_path):
    monkeypatch.delenv("LORE_EMBEDDINGS")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "lore").mkdir()
    (tmp_path / "lore/config.toml").write_text(f"[search]\nmodel_folder = '{tmp_path}'\n")
    note("Prices are integer cents")
    result = repo.lore("ask", "cents")
    assert (result.code, result.err.count("\n")) == (0, 1)
    assert "integer cents" in result.out
    assert "could not be had" in result.err
