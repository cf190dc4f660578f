"""Turns text into search terms: stems, the parts of identifiers, and pairs of ideographs.

A term holds letters and digits only, so no text can reach FTS5 as syntax.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from lore_why.language.stopwords import VAGUE, has_german, without_stop_words
from lore_why.language.words import is_unspaced, letter_pairs, name_parts, stem, words_of

_LONGEST_WORD = 64
_MOST_TERMS = 48
_VAGUE_WEIGHT = 0.4
_ID_CHARS = 7
_LONGEST_NUMBER = 12
# Most files of a project share it, so in a question it would match them all.
_EXTENSION = r"(?<=\w)\.(?:py|go|[jt]sx?|rs|java|kt|rb|php|swift|cs|[ch](?:pp)?|sh|md|txt)\b"


class Term(NamedTuple):
    text: str
    weight: float
    optional: bool  # a guess at a longer word, which says nothing if no text has it


def terms_of(text: str) -> str:
    """The terms of `text` in order, between spaces."""
    return as_terms(words_of(text))


def as_terms(words: list[str]) -> str:
    return " ".join(filter(None, map(_spelled_out, words)))


def question_terms(question: str) -> list[Term]:
    found: dict[str, Term] = {}
    for word in telling_words(question):
        weight = _VAGUE_WEIGHT if word.casefold() in VAGUE else 1
        for term in (x._replace(weight=x.weight * weight) for x in _terms(word)):
            if term.text not in found or term.weight > found[term.text].weight:
                found[term.text] = term
    return list(found.values())[:_MOST_TERMS]


def telling_words(question: str) -> list[str]:
    """Without those that only make it a question, unless it has no others."""
    words = words_of(re.sub(_EXTENSION, "", question))
    return ([part for word in words for part in without_stop_words(word)] or words)[:_MOST_TERMS]


def names_in(question: str) -> list[str]:
    """Its capitalised words, unless German, a title or shouting explains the capitals."""
    words = words_of(question)
    if has_german(words) or question.istitle() or question.isupper():
        return []
    return [word for word in words[1:] if word.isascii() and word[0].isupper()]


def spellings(words: set[str]) -> list[tuple[str, str]]:
    """The plain ones, each after its term."""
    plain = (x for x in words if 2 < len(x) < 20 and x.isalpha() and x[1:].islower())
    return [(_spelled_out(word), word.lower()) for word in plain if without_stop_words(word)]


@lru_cache(maxsize=1 << 16)
def _spelled_out(word: str) -> str:
    return " ".join(term.text for term in _terms(word))


def _terms(word: str) -> list[Term]:
    if is_unspaced(word):
        pairs = [Term(pair, 1, True) for pair in letter_pairs(word)]
        return [Term(letter, 0.5, False) for letter in word] + pairs
    if len(word) > _LONGEST_WORD:
        return []
    if len(word) >= _ID_CHARS and _is_id(word):  # however much of it was written out
        return [Term(word[:_ID_CHARS], 1, False)]
    parts = name_parts(word)
    stems = filter(None, map(stem, parts))
    if len(parts) < 2:
        return [Term(text, 1, False) for text in stems]
    # `maxRetries`, `MAX_RETRIES` and "max retries" find each other.
    return [Term(stem("".join(parts)), 1.5, True), *(Term(text, 0.6, False) for text in stems)]


def _is_id(word: str) -> bool:
    is_number = word.isdigit() and len(word) < _LONGEST_NUMBER
    return not (word.strip("0123456789abcdef") or word.isalpha() or is_number)
