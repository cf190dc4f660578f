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
    """Without the words that only make it a question, unless it has no others."""
    words = _words(question)
    telling = [part for word in words for part in stopwords.without(word)]
    found: dict[str, Term] = {}
    for word in telling or words:
        for term in _terms(word):
            if term.text not in found or term.weight > found[term.text].weight:
                found[term.text] = term
    return list(found.values())[:_MOST_TERMS]


def _words(text: str) -> list[str]:
    if text.isascii():
        return re.findall(r"\w+", text)
    text = unicodedata.normalize("NFKC", text)
    return re.findall(r"\w+", text) if not _has_unspaced(text) else _split_scripts(text)


def _has_unspaced(text: str) -> bool:
    return max(text, default="") >= "\u0e01"


def _split_scripts(text: str) -> list[str]:
    return re.findall(f"[{_UNSPACED}]+|[^\\W{_UNSPACED}]+", text)


@lru_cache(maxsize=1 << 16)
def _spelled_out(word: str) -> str:
    return " ".join(term.text for term in _terms(word))


def _terms(word: str) -> list[Term]:
    if _has_unspaced(word) and re.match(f"[{_UNSPACED}]", word):
        pairs = [Term(word[n : n + 2], 1, True) for n in range(len(word) - 1)]
        return [Term(letter, 0.5, False) for letter in word] + pairs
    if len(word) > _LONGEST_WORD:
        return []
    parts = [part for piece in word.split("_") for part in _humps(piece) if part]
    if len(parts) < 2:
        return [Term(stem, 1, False) for part in parts if (stem := _stem(part))]
    # `maxRetries`, `MAX_RETRIES` and "max retries" find each other.
    whole = Term(_stem("".join(parts)), 1.5, True)
    return [whole, *(Term(stem, 0.6, False) for part in parts if (stem := _stem(part)))]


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
