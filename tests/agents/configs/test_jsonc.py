import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_why.agents.configs.jsonc import JsonDocument

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.text(max_size=3), VALUES, min_size=1), st.sampled_from([None, 2, "\t"]))
def test_an_insertion_is_valid_and_can_be_undone(value, indent):
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    document = JsonDocument(text)
    document.append(("hooks", "Stop"), {"a": [1]})
    assert json.loads(document.text) == {**value, "hooks": {"Stop": [{"a": [1]}]}}
    document.remove(("hooks", "Stop", 0))
    assert document.text == text


@pytest.mark.parametrize(
    "text",
    [
        '// top\n{\n  "a": "http://x" // why\n}\n// end',
        '{\n  "a": 1, // why\n  /* more */\n}\n',
        '{\n  "mcp": {\n    // none yet\n  }\n}\n',
        '{ "mcp": { "b": [1,], } }',
    ],
)
def test_comments_and_trailing_commas_stay(text):
    document = JsonDocument(text, trailing_commas=True)
    document.put(("mcp", "lore"), {"on": True})
    assert JsonDocument(document.text, trailing_commas=True).get("mcp", "lore") == {"on": True}
    document.remove(("mcp", "lore"))
    assert document.text == text


def test_a_removal_pulls_nothing_into_a_comment():
    document = JsonDocument('{"a": 1, // why\n "lore": 2, "b": 3}')
    document.remove(("lore",))
    assert document.get() == {"a": 1, "b": 3}


@pytest.mark.parametrize("text", ["{", "[]", '{"a": 1,}', "{'a': 1}", '{"a":1,"a":2}', "{} {}"])
def test_refusals(text):
    with pytest.raises(ValueError, match=r"line 1|object"):
        JsonDocument(text)
