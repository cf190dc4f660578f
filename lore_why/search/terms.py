"""Turns text into search terms: stems, the parts of identifiers, and pairs of ideographs.

A term holds letters and digits only, so no text can reach FTS5 as syntax.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from lore_why.search import stopwords

_LONGEST_WORD = 64
_MOST_TERMS = 48
_VAGUE_WEIGHT = 0.4
_ID_CHARS = 7
_LONGEST_NUMBER = 12
# Most files of a project share it, so in a question it would match them all.
_EXTENSION = r"(?<=\w)\.(?:py|go|[jt]sx?|rs|java|kt|rb|php|swift|cs|[ch](?:pp)?|sh|md|txt)\b"
# Thai, Lao, kana, ideographs and Hangul: spaces do not mark the ends of their words.
_UNSPACED = "\u0e01-\u0eff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"


class Term(NamedTuple):
    text: str
    weight: float
    optional: bool  # a guess at a longer word, which says nothing if no text has it


def terms_of(text: str) -> str:
    """The terms of `text` in order, between spaces."""
    return " ".join(filter(None, map(_spelled_out, _words(text))))


def question_terms(question: str) -> list[Term]:
    found: dict[str, Term] = {}
    for word in telling_words(question):
        weight = _VAGUE_WEIGHT if word.casefold() in stopwords.VAGUE else 1
        for term in (x._replace(weight=x.weight * weight) for x in _terms(word)):
            if term.text not in found or term.weight > found[term.text].weight:
                found[term.text] = term
    return list(found.values())[:_MOST_TERMS]


def telling_words(question: str) -> list[str]:
    """Without those that only make it a question, unless it has no others."""
    words = _words(re.sub(_EXTENSION, "", question))
    return ([part for word in words for part in stopwords.without(word)] or words)[:_MOST_TERMS]


def names_in(question: str) -> list[str]:
    """Its capitalised words, unless German, a title or shouting explains the capitals."""
    words = _words(question)
    if stopwords.has_german(words) or question.istitle() or question.isupper():
        return []
    return [word for word in words[1:] if word.isascii() and word[0].isupper()]


def spellings(text: str) -> list[tuple[str, str]]:
    """The plain words of `text`, each after its term."""
    words = {x for x in set(_words(text)) if 2 < len(x) < 20 and x.isalpha() and x[1:].islower()}
    return [(_spelled_out(word), word.lower()) for word in words if stopwords.without(word)]


def is_unspaced(word: str) -> bool:
    return _has_unspaced(word) and bool(re.match(f"[{_UNSPACED}]", word))


def _words(text: str) -> list[str]:
    if text.isascii():
        return re.findall(r"\w+", text)
    text = unicodedata.normalize("NFKC", text)
    return re.findall(r"\w+", text) if not _has_unspaced(text) else _split_scripts(text)


def _has_unspaced(text: str) -> bool:
    """Quick, and errs towards yes: the exact pattern is slow to compile."""
    return not text.isascii() and any("\u0e01" <= x <= "\u0eff" or x >= "\u3041" for x in set(text))


def _split_scripts(text: str) -> list[str]:
    return re.findall(f"[{_UNSPACED}]+|[^\\W{_UNSPACED}]+", text)


@lru_cache(maxsize=1 << 16)
def _spelled_out(word: str) -> str:
    return " ".join(term.text for term in _terms(word))


def _terms(word: str) -> list[Term]:
    if is_unspaced(word):
        pairs = [Term(word[n : n + 2], 1, True) for n in range(len(word) - 1)]
        return [Term(letter, 0.5, False) for letter in word] + pairs
    if len(word) > _LONGEST_WORD:
        return []
    if len(word) >= _ID_CHARS and _is_id(word):  # however much of it was written out
        return [Term(word[:_ID_CHARS], 1, False)]
    parts = [part for piece in word.split("_") for part in _humps(piece) if part]
    if len(parts) < 2:
        return [Term(stem, 1, False) for part in parts if (stem := _stem(part))]
    # `maxRetries`, `MAX_RETRIES` and "max retries" find each other.
    whole = Term(_stem("".join(parts)), 1.5, True)
    return [whole, *(Term(stem, 0.6, False) for part in parts if (stem := _stem(part)))]


def _is_id(word: str) -> bool:
    is_number = word.isdigit() and len(word) < _LONGEST_NUMBER
    return not (word.strip("0123456789abcdef") or word.isalpha() or is_number)


def _humps(word: str) -> list[str]:
    if word[1:].islower() or word.isupper() or not word.isascii():
        return [word]
    return re.split(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z]s$)", word)


def _stem(word: str) -> str:
    word = word.casefold()
    if not word.isascii():
        if "а" <= word[0] <= "ӿ":
            return _stem_in("russian", word.replace("ё", "е"))
        word = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word)))  # é is e
    return _stem_in("english", word)


def _stem_in(language: str, word: str) -> str:
    # A stemmer is cheap to make, and must not be shared between a server's threads.
    return str(Stemmer.Stemmer(language, 0).stemWord(word))
