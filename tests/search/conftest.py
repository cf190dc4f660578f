import pytest


@pytest.fixture
def note(repo):
    """Records a note and returns its id."""

    def record(title, *options, kind="decision"):
        return repo.json("note", "--kind", kind, "--title", title, "--force", *options)["id"]

    return record


@pytest.fixture
def found(repo):
    """The ids of what `lore ask` finds, best first."""
    return lambda *arguments: [x["id"] for x in repo.json("ask", *arguments)["results"]]
