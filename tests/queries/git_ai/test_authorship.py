import pytest

from lore_why.queries.git_ai.authorship import UnreadableNoteError, parse, serialize, session_key

EMPTY = '---\n{"schema_version": "authorship/3.0.0", "prompts": {}}'


def test_session_keys_are_derived_as_git_ai_does():
    assert session_key("claude", "00000000-0000-4000-8000-000000000001") == "s_a5b2d3eccaa7fa"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_later_entry_wins_and_keys_are_opaque(newline):
    text = f'"docs/read me.md"\n  s_1::t_2 1-4,9\n  ai_agent 4\n{EMPTY}'
    note = parse(text.replace("\n", newline).encode())

    keys = [note.key_at("docs/read me.md", line) for line in (3, 4, 5, 9)]

    assert keys == ["s_1::t_2", "ai_agent", None, "s_1::t_2"]
    assert parse(serialize(note).encode()) == note


def test_a_note_may_attest_nothing():
    assert parse(EMPTY.encode()).files == {}


@pytest.mark.parametrize(
    "text",
    ["", "---\n[]", "---\n{", EMPTY.replace("3.0", "4.0"), f"  k 1\n{EMPTY}", f"a\n  k x\n{EMPTY}"],
)
def test_unreadable_notes(text):
    with pytest.raises(UnreadableNoteError):
        parse(text.encode())
