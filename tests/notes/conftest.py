import pytest

from lore_why.notes.edit import add_note
from lore_why.notes.query import notes_for
from lore_why.store.workspace import Workspace


@pytest.fixture
def workspace(repo):
    with Workspace(repo.path) as opened:
        yield opened


@pytest.fixture
def add(workspace):
    """Records a note and returns it."""

    def record(title, *anchors, kind="constraint", **fields):
        return add_note(workspace, kind=kind, title=title, anchors=anchors, **fields).note

    return record


@pytest.fixture
def binding(workspace):
    """The titles of the notes that bind a path."""
    return lambda *where, **options: [x.title for x in notes_for(workspace, *where, **options)]
