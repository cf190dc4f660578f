"""Tells whether two notes say the same. When in doubt they do not, since refusing loses one."""

import re

from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.fuzz import token_sort_ratio

from lore_why.language.words import stem
from lore_why.notes.anchors import parse
from lore_why.notes.model import Note

# Far fewer than the stop words: "convert to UTC" is not "convert from UTC".
_FILLER = re.compile("an?|all|always|are|as|be|do|does|for|in|is|it|must|of|our|should|the|we")
_NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|dont|avoid|не|нет|нельзя|никогда)\b|\b\w+n['’]t\b|[不没勿别禁]"
)
# Numbers keep their sign and point, and operators count as words.
_WORD = re.compile(r"(?<!\w)-?\d+(?:\.\d+)*|[^\W_]+[+#]*|[<>=!]=|[<>=%$€£¬]")
# What is left of an inflected word where it parts from another form of it.
_INFLECTION = re.compile(r"[desy]?|.?(?:ed|es|ing)")
_SIMILAR = 85


def is_duplicate(new: Note, old: Note) -> bool:
    """The same words but for filler, inflection and typos, about no other code."""
    return (
        new.kind == old.kind
        and _same_words(_words(new.title), _words(old.title))
        and set(map(parse, new.anchors)) <= set(map(parse, old.anchors))
        and (not new.body or _specifics(new.body) == _specifics(old.body))
    )


def is_similar(new: Note, old: Note) -> bool:
    """Close enough to mention: the new note may be meant to supersede the old."""
    return token_sort_ratio(new.title.lower(), old.title.lower()) >= _SIMILAR


def _words(text: str) -> list[str]:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.casefold())
    words = _WORD.findall(_NEGATION.sub(" ¬ ", text))
    # The last word is never filler: "plan A".
    return [word for word in words[:-1] if not _FILLER.fullmatch(word)] + (words[-1:] or [text])


def _specifics(text: str) -> list[str]:
    return sorted(word for word in _words(text) if not word.isalpha() and word.strip())


def _same_words(first: list[str], second: list[str]) -> bool:
    return len(first) == len(second) and all(map(_same_word, first, second))


def _same_word(first: str, second: str) -> bool:
    if first == second or not (first + second).isalpha():
        return first == second
    shortest, shared = min(len(first), len(second)), Prefix.similarity(first, second)
    # A stem alone would also join "operators" with "operations".
    inflected = all(_INFLECTION.fullmatch(word[shared:]) for word in (first, second))
    if shortest > 2 and inflected and stem(first) == stem(second):
        return True
    # A slip of one letter, but not at the start, where it makes "synchronous" its opposite.
    long = shortest >= 7 and (first + second).isascii()
    return long and first[:3] == second[:3] and OSA.distance(first, second) == 1
