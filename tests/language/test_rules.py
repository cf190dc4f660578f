import pytest

from lore_why.language.rules import stated_in


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("Add a cache. And never log tokens!", "Constraint", "never log tokens"),
        ("- The API must stay compatible", "Constraint", "The API must stay compatible"),
        ("don't use globals", "Constraint", "don't use globals"),
        ("No, don't use Redis because we have no server", "Rejected", "Redis | we have no server"),
        ("can you use a switch instead of ifs?", "Rejected", "ifs | asked for a switch instead"),
        ("Use cents, not floats: they drift", "Rejected", "floats | they drift"),
    ],
)
def test_a_plain_rule_or_refusal_becomes_a_trailer(text, key, value):
    assert list(stated_in(text)) == [(key, value)]


@pytest.mark.parametrize(
    "text",
    [
        "never mind, I don't know",
        "Don't commit. Don't change anything. Do not add docs yet.",
        "It prints 3 instead of 4",
        "It must have been the cache. There must be a bug.",
        "Must we keep it?",
        "use a map instead of that",
        "I got:\n```\nvalue must be positive\n```\n> Never call this twice",
        "Never guess.\n" + "A long pasted plan. " * 100,
    ],
    ids=lambda text: text[:30],
)
def test_other_talk_is_not_taken_for_a_rule(text):
    assert list(stated_in(text)) == []
