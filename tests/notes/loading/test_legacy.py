import json

import pytest

from lore_why.notes import edit
from lore_why.notes.query import list_notes, problems


def titles(workspace, **filters):
    return sorted(note.title for note in list_notes(workspace, **filters))


@pytest.fixture
def legacy(repo):
    common = {"kind": "decision", "body": "Why.", "files": ["a.py"], "sessionId": "s1"}
    ended = {"invalidAt": "2020-03-01T00:00:00.000Z", "supersededBy": "s1#1"}
    notes = [
        {**common, "id": "s1#0", "title": "Old", "validAt": "2020-01-01T00:00:00Z", **ended},
        {**common, "id": "s1#1", "title": "New", "validAt": "2020-03-01T00:00:00Z"},
        {**common, "id": "s1#2", "title": "Odd", "kind": "idea"},
    ]
    repo.write(".lore/notes.json", json.dumps({"schemaVersion": 1, "notes": notes}))
    repo.write(".lore/.gitignore", "*\n")


@pytest.mark.usefixtures("legacy")
def test_notes_json_is_imported_once_and_left_in_place(repo, workspace):
    original = repo.read(".lore/notes.json")
    [note] = list_notes(workspace)
    assert (note.id, note.private, note.supersedes) == ("s1#1", True, ["s1#0"])
    assert titles(workspace, as_of="2020-02-01") == ["Old"]
    assert "note 3 was not imported" in problems(workspace)[0].message
    edit.delete_note(workspace, "s1#1")
    assert repo.json("reindex") == {"notes": 1}
    assert repo.read(".lore/notes.json") == original


@pytest.mark.usefixtures("legacy")
def test_the_other_tools_ignore_rule_is_opened_for_notes_alone(repo, workspace):
    saved = edit.accept_note(workspace, "s1#1")
    assert ".lore/.gitignore" in saved.warnings[0]
    assert repo.git("status", "--short", "-uall") == f"?? {saved.note.file}"


def test_an_imported_note_outlives_a_file_outside_the_repository(repo, workspace):
    note = {"id": "s#0", "kind": "decision", "title": "Rule", "files": ["../plan.md", "a.py"]}
    repo.write(".lore/notes.json", json.dumps({"schemaVersion": 1, "notes": [note]}))
    assert [x.anchors for x in list_notes(workspace)] == [["a.py"]]
