from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lore_why.notes.edit import add_note
from lore_why.privacy.markdown import prose
from lore_why.queries.buffers import saved_numbers
from lore_why.queries.hints import hints_in
from lore_why.queries.tracing import open_file
from lore_why.store.workspace import Workspace

PIECES = [*"`[]()<>!*_\\&#~|\"' \n.:é", "``", "http://", "a.com", "x@y.org", "www.", "&amp;", "a"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_prose_renders_as_text_and_loses_no_character(text):
    [inline] = MarkdownIt("gfm-like").parseInline(f"x {prose(text, 1000)}")
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    shown = "".join(token.content for token in inline.children)
    assert "".join(shown.split()).replace("`", "") == "x" + "".join(text.split()).replace("`", "")


def test_ordinary_prose_stays_as_it_is():
    assert prose("Don't retry (it's slow): use `a b`, or max_items.", 99) == (
        "Don't retry (it's slow): use `a b`, or `max_items`."
    )


@given(*[st.lists(st.sampled_from(["a", "b", "c", "d", "}", ""]), max_size=12)] * 2)
def test_a_line_is_only_ever_taken_for_an_equal_one_and_for_one_alone(unsaved, saved):
    found = saved_numbers(unsaved, saved)
    assert all(unsaved[new - 1] == saved[old - 1] for new, old in found.items())
    assert len(set(found.values())) == len(found)
    assert saved_numbers(saved, saved) == {n: n for n in range(1, len(saved) + 1)}


def test_lines_are_found_when_moved_indented_or_in_another_encoding():
    saved = ["caf\ufffd = 1", "second", "third", "fourth"]
    assert saved_numbers(["fourth", "café = 1", "  second", "third"], saved) == {
        1: 4,
        2: 1,
        3: 2,
        4: 3,
    }


def test_a_constraint_is_hinted_once_where_it_begins_to_hold(repo):
    code = "import os\nclass A:\n    def f(self): ...\n    def g(self): ...\n"
    repo.commit("Start", {"a.py": code})
    repo.commit("Add h\n\nConstraint: h stays pure", {"a.py": f"{code}def h(): ...\n"})
    with Workspace(repo.path) as workspace:
        for title, anchor in (("Of the class", "a.py::A"), ("One method only", "a.py::A.g")):
            add_note(workspace, kind="constraint", title=title, anchors=[anchor])
        add_note(workspace, kind="constraint", title="Mine", anchors=["a.py::f"], private=True)
        add_note(workspace, kind="decision", title="No hint", anchors=["a.py"])
        hints = hints_in(workspace, open_file(workspace, "a.py"))
    assert [(x.line, x.text.removeprefix("Constraint: ")) for x in hints] == [
        (2, "Of the class"),
        (3, "Mine"),
        (4, "One method only"),
        (5, "h stays pure"),
    ]
