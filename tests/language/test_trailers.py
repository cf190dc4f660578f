import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_why.language.trailer_keys import KEYS
from lore_why.language.trailers import read_trailers, split_message, split_rejected

BOTH = [("Constraint", "prices are whole cents"), ("Confidence", "high")]
SHAPES = {
    "tidy": "Constraint: prices are whole cents\nConfidence: high\n",
    "spaced": "Constraint: prices are whole cents\n\nConfidence: high",
    "crlf": "Constraint: prices are whole cents\r\nConfidence: high\r\n",
    "escaped": "Body.\\n\\nConstraint: prices are whole cents\\nConfidence: high\\n",
    "folded": "Constraint: prices are\n  whole cents\nConfidence: high",
    "wrapped": "Constraint: prices are\nwhole cents\nConfidence: high",
    "one line": "Constraint: prices are whole cents Confidence: high Confidence: high",
    "after prose": "It was wrong\nConstraint: prices are whole cents\nConfidence: high",
    "issue between": "Constraint: prices are whole cents\nFixes #12\nConfidence: high",
    "co-author": "Constraint: prices are whole cents\nCo-authored-by: A\n\nConfidence: High.",
    "lower case": "constraint: prices are whole cents\nconfidence: high",
    "squash": "* A\n\nConstraint: prices are whole cents\n* B\n\nConfidence: high\n\n" * 2,
    "git squash": "Squashed commit of the following:\n\ncommit abc\n\n    A\n\n"
    "    Constraint: prices are whole cents\n    Confidence: high",
    "after a stray fence": "```\n\nConstraint: prices are whole cents\nConfidence: high",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_trailers_are_read_in_every_shape(shape):
    assert read_trailers(f"Keep prices exact\n\n{SHAPES[shape]}") == BOTH


@pytest.mark.parametrize(
    "body",
    [
        "The upload is\nrejected: it is too large.",
        "Each commit now gets a\nConstraint: line from the template.",
        "States:\n- Rejected: shown in red\n- Tested: shown in green",
        "For example:\n\n    Constraint: never do this\n    Confidence: high",
        "```\nConstraint: never do this\nConfidence: high\n```",
        "> Constraint: quoted from a review",
        "Constraint::check is now private.",
        "Constraints: several\nRelated work: none",
        "The Directive: header is parsed.",
    ],
)
def test_prose_is_not_mistaken_for_a_trailer(body):
    message = f"Subject\n\n{body}"
    assert read_trailers(message) == []
    assert split_message(message)[0] == message


def test_a_subject_is_never_a_trailer():
    assert read_trailers("Directive: support v-model\n\nTested: by hand") == [("Tested", "by hand")]


def test_a_literal_backslash_n_inside_a_value_stays():
    value = "printf 'a\\nb' | wc"
    assert read_trailers(f"S\n\nTested: {value}\\nConfidence: low")[0] == ("Tested", value)


def test_a_value_that_speaks_of_another_key_is_not_split():
    value = "never write Confidence: high"
    assert read_trailers(f"S\n\nDirective: {value}") == [("Directive", value)]


def test_a_list_under_a_bare_key_gives_one_trailer_for_each_item():
    found = read_trailers("S\n\nTested:\n- unit\n  tests\n- by hand\nNot-Tested: Windows\nRelated:")
    assert found == [("Tested", "unit tests"), ("Tested", "by hand"), ("Not-tested", "Windows")]


def test_dialects_are_translated_and_unknown_values_kept():
    found = read_trailers("S\n\nScope-risk: broad\nReversibility: messy\nLore-id: 0123abcd")
    assert [value for _, value in found] == ["wide", "messy", "0123abcd"]


def test_the_prose_around_trailers_remains():
    message = "Subject\n\nWhy.\n\nTested: unit\ntests\n\nConfidence: low\n\nMore.\nFixes #1\n"
    assert split_message(message)[0] == "Subject\n\nWhy.\n\nMore.\nFixes #1"


@pytest.mark.parametrize(
    ("value", "parts"),
    [
        ("floats | they drift | badly", ("floats", "they drift | badly")),
        ("floats|they drift", ("floats", "they drift")),
        ("a||b | unclear", ("a||b", "unclear")),
        ("floats", ("floats", "")),
    ],
)
def test_rejected_splits_into_alternative_and_reason(value, parts):
    assert split_rejected(value) == parts


PIECES = [*(f"{key}: " for key in KEYS), "\n", "\n\n", "\\n", " ", "- ", "```", "high", "a.", "\r"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_message_gives_distinct_one_line_trailers(message):
    found = read_trailers(message)
    assert len(found) == len(set(found))
    assert all(key in KEYS and value.strip() and "\n" not in value for key, value in found)
