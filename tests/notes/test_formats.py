from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_why.errors import LoreError
from lore_why.notes.dates import read_moment
from lore_why.notes.formats import links_in, read_note
from lore_why.notes.frontmatter import BrokenFileError, Document

NOTE = """\
---
id: 00123456
kind: rejected-approach
title: Floats für prices
anchors:
  - a.py
recorded_at: 2026-03-14
---

They round badly.
"""


def read(data):
    return read_note(Document(data if isinstance(data, bytes) else data.encode()), "n.md")


@pytest.mark.parametrize(
    "variant",
    [
        NOTE.encode("utf-8-sig"),
        NOTE.encode("utf-16"),
        NOTE.replace("\n", "\r\n"),
        "\n" + NOTE.replace("---\n", "--- \n"),
        NOTE.replace("kind: rejected-approach", "Kind: Rejected Approach"),
        NOTE.replace("recorded_at", "Recorded-At"),
        NOTE.replace(": ", ":\xa0").replace("  - ", "\xa0\xa0-\xa0"),
        NOTE.replace("\n  - a.py", " a.py"),
        *(
            NOTE.replace("2026-03-14", day)
            for day in ("March 14, 2026", "14.03.2026", "3/14/2026", "2026/3/14", "2026年3月14日")
        ),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(variant):
    assert read(variant) == read(NOTE)
    assert read(variant).id == "00123456"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("They", "<<<<<<< HEAD\nThey", 10, "conflict"),
        ("Floats für", "Floats: für", 4, "YAML"),
        ("rejected-approach", "idea", 3, "not a kind"),
        ("2026-03-14", "03/04/2026", 7, "more than one day"),
        ("anchors:", "Title: again\nanchors:", 5, "twice"),
        ("id:", "format: 2\nid:", 2, "upgrade"),
        ("- a.py", "- {a: b}", 5, "list of texts"),
        ("---\n\nThey", "They", 1, "front matter"),
    ],
)
def test_a_broken_note_names_its_line_and_cause(old, new, line, cause):
    with pytest.raises(BrokenFileError, match=cause) as raised:
        read(NOTE.replace(old, new))
    assert raised.value.line == line


@pytest.mark.parametrize("text", ["March 2026", "5", "soon", "2026-13-45", "9" * 30, ""])
def test_an_incomplete_date_is_refused(text):
    with pytest.raises(LoreError):
        read_moment(text)


def test_a_change_leaves_the_rest_of_the_file_as_typed():
    typed = (
        "\ufeff---\n# 注释 😀\nTitle:   'Old'  # short\nowner: {team: pay}\nanchors:\n"
        '- "a.py"  # hot\n# next\n- b.py\n\n# end\nstatus: active\n---\nBody  \n'
    ).replace("\n", "\r\n")
    document = Document(typed.encode())
    document.set("title", "New")
    document.set("anchors", ["a.py", "*.c"])
    document.set("status", None)
    expected = typed.replace("  'Old'", "New").replace("b.py", "'*.c'")
    assert document.to_bytes().decode() == expected.replace("status: active\r\n", "")


texts = st.text(st.characters(codec="utf-8"), min_size=1).filter(lambda x: x == x.strip())
old_values = st.sampled_from(["", " x", " [a,\n  b]", "\n  - a\n  -\n", " >\n  long\n  text\n"])


@given(old_values, texts | st.lists(texts, min_size=1) | st.sampled_from(["NULL", "a\n---\nb"]))
def test_any_value_survives_being_written(old, value):
    document = Document(f"---\nkey:{old}\nnext: kept\n---\n".encode())
    document.set("key", value)
    again = Document(document.to_bytes())
    assert (again.items("key"), again.text("next")) == (value, "kept")


@given(st.text("ab:-[]{}&*!|>'\"#?%. \n\t\0\x85"))
def test_any_front_matter_is_read_or_named_as_broken(front):
    with suppress(BrokenFileError):
        assert read(f"---\nkind: decision\n{front}\n---\n# Title").kind == "decision"


def test_code_in_a_body_holds_no_links():
    body = "See [[AB12]] and [[cd34|this]], not `[[tool.mypy]]` or [[ -f x ]]."
    assert links_in(body) == ["ab12", "cd34"]
