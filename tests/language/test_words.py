import pytest

from lore_why.language.words import name_parts, sentences_of, stem, words_of


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Retries", "retry", True),
        ("caching", "cache", True),
        ("café", "cafe", True),
        ("платежей", "платежи", True),
        ("internal", "internet", False),
        ("https", "http", False),
    ],
)
def test_only_forms_of_one_word_share_a_stem(first, second, same):
    assert (stem(first) == stem(second)) is same


def test_a_script_without_spaces_is_cut_from_its_neighbours():
    assert words_of("用SQLite存max_rows, 가격") == ["用", "SQLite", "存", "max_rows", "가격"]


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("parseHTTPHeader", ["parse", "HTTP", "Header"]),
        ("__MAX_RETRIES", ["MAX", "RETRIES"]),
        ("userIDs", ["user", "IDs"]),
        ("sha256", ["sha256"]),
    ],
)
def test_the_parts_of_a_name(name, parts):
    assert name_parts(name) == parts


def test_numbering_and_abbreviations_end_no_sentence():
    text = "1. Retry at most 3. Wait, e.g. 1.5 s!\n\nThen: 2. Stop\n好。行"
    assert sentences_of(text) == [
        "1. Retry at most 3.",
        "Wait, e.g. 1.5 s!",
        "Then: 2. Stop",
        "好。",
        "行",
    ]
