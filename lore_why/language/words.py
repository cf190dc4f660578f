"""Cuts text into sentences, words and the parts of names, and finds a word's stem.

Hooks load this module, so patterns and libraries are made ready only when they are used.
"""

import re
from functools import lru_cache

# Thai, Lao, kana, ideographs and Hangul: spaces do not mark the ends of their words.
_UNSPACED = "\u0e01-\u0eff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_FIRST_UNSPACED = _UNSPACED[0]  # comparing with it spares most text the slow compiling of the range
_ONLY_WORDS = "".join(x if x.isalnum() or x == "_" else " " for x in map(chr, range(128)))
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z]s$)"
_SENTENCE_END = r"""(?mx)
    (?<=[.!?]) (?<!e\.g\.) (?<!i\.e\.)
    (?<!^\d\.) (?<![\s:;.][ ]\d\.)  # the number of a list's item
    \s+ | (?<=[。！？]) | \n
"""


def sentences_of(text: str) -> list[str]:
    """A line break ends one too."""
    return [sentence for piece in re.split(_SENTENCE_END, text) if (sentence := piece.strip())]


def words_of(text: str) -> list[str]:
    """An identifier is one word, and so is a run of a script that has no spaces."""
    if text.isascii():
        return text.translate(_ONLY_WORDS).split()  # several times as quick as a pattern
    from unicodedata import normalize

    text = normalize("NFKC", text)
    words = re.findall(r"\w+", text)
    if (letters := "".join(words)).isascii() or max(letters) < _FIRST_UNSPACED:
        return words
    return re.findall(f"[{_UNSPACED}]+|[^\\W{_UNSPACED}]+", text)


def is_unspaced(word: str) -> bool:
    return word >= _FIRST_UNSPACED and re.match(f"[{_UNSPACED}]", word) is not None


def letter_pairs(run: str) -> list[str]:
    """They stand in for the words of a script that has no spaces."""
    return [run[start : start + 2] for start in range(len(run) - 1)]


def name_parts(name: str) -> list[str]:
    """`max` and `Retries` for `maxRetries` or `max_Retries`."""
    parts: list[str] = []
    for piece in filter(None, name.split("_")):
        has_humps = piece.isascii() and not (piece[1:].islower() or piece.isupper())
        parts += re.split(_HUMP, piece) if has_humps else [piece]
    return parts


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    """In lower case and without accents. What is not Cyrillic is taken for English."""
    from Stemmer import Stemmer

    word, language = word.casefold(), "english"
    if "а" <= word[:1] <= "ӿ":
        word, language = word.replace("ё", "е"), "russian"
    elif not word.isascii():
        from unicodedata import normalize

        word = "".join(filter(str.isalnum, normalize("NFKD", word)))
    # A stemmer is cheap to make, and must not be shared between a server's threads.
    return str(Stemmer(language, 0).stemWord(word))


def capitalised(sentence: str) -> str:
    """An identifier at its start keeps its case."""
    opens_with_word = re.match(r"[a-z'’]+(?: |$)", sentence)
    return sentence[0].upper() + sentence[1:] if opens_with_word else sentence
