"""The words by which a passage shows that it is about some code."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from math import log

from lore_why.language.stopwords import STOP_WORDS
from lore_why.language.words import is_unspaced, letter_pairs, name_parts, stem, words_of

_IN_ANY_CODE = """new get set func function def class const var return elif import package type
struct interface string int bool true false nil null none err error errorf fatalf fmt self ctx
context len range want public private static void async await export expect assert cmd src lib
internal file"""
_IGNORED = STOP_WORDS.union(_IN_ANY_CODE.split())
_DECLARATION = re.compile(
    r"\s*(?:(?:export|default|pub|async|public|private|protected|static)\s+)*"
    r"(?:func(?:\s*\([^)]*\))?|def|class|function|fn|type|struct|interface|enum|impl)\s+(\w+)"
    r"|(?:export\s+)?(?:const|var|let)\s+(\w+)\s*[=:]|#{1,4} (.+)"
)
_MAX_EDIT_CHARS = 6_000


@lru_cache(maxsize=4096)  # each line of an edit is weighed against the same passages
def terms(text: str) -> frozenset[str]:
    """The stems of its words. A compound name also counts whole, marked by a leading `=`."""
    names = set(words_of(text.replace("-", "_")))
    return frozenset().union(*map(_terms_of_name, names))


@lru_cache(maxsize=16384)
def _terms_of_name(name: str) -> tuple[str, ...]:
    if is_unspaced(name):
        return tuple(letter_pairs(name))
    parts = [part.lower() for part in name_parts(name)]
    found = [stem(part) for part in parts if len(part) > 2 and part not in _IGNORED]
    if len(parts) > 1 and len(name) > 4:
        found.append("=" + "".join(parts))
    return tuple(found)


class Topic:
    """What an edit is about: most of all the line asked about, then what surrounds it."""

    def __init__(self, path: str, written: Sequence[str], code: Sequence[str] = ()) -> None:
        name = path.rpartition("/")[2].lower()
        line = " ".join(code[0].partition("\n")[0].split()).lower() if code else ""
        self._weights = _edit_weights("\n".join(written)[:_MAX_EDIT_CHARS]).copy()
        self._add(" ".join(path.split("/")[-2:-1]), 0.5)
        folder = "/".join(path.lower().split("/")[-3:-1])
        self._add(path.rpartition("/")[2].rpartition(".")[0] or name, 1)
        if code:
            self._add("\n".join(code[1:])[:_MAX_EDIT_CHARS], 0.8)
            self._add(code[0][:_MAX_EDIT_CHARS], 1.5)
            self._add(enclosing_name(written, code), 1.5)
        self._terms = frozenset(self._weights)
        phrases = (
            (name, 2 * ("." in name)),
            (folder, 2 * ("/" in folder)),
            (line, 5 * (len(line) > 20)),
        )
        self._phrases = [(phrase, bonus) for phrase, bonus in phrases if bonus]

    def _add(self, text: str, weight: float) -> None:
        for term, value in _weighted(text, weight).items():
            if value > self._weights.get(term, 0):
                self._weights[term] = value

    def score(self, text: str) -> float:
        return self.scores([text])[0]

    def scores(self, texts: Iterable[str]) -> list[float]:
        """About 1 for a word shared with the code. Words that many of the texts have count less."""
        read = list(map(_reading, texts))
        shared = [own & self._terms for own, _, _ in read]
        spread = Counter(chain.from_iterable(shared))
        worth = {x: self._weights[x] / (1 + log(times) / 2) for x, times in spread.items()}
        scores = []
        for (_, lower, length), common in zip(read, shared, strict=True):
            score = sum(map(worth.__getitem__, sorted(common)))
            for phrase, bonus in self._phrases:
                if phrase in lower:
                    score += bonus
            scores.append(score / length)
        return scores


@lru_cache(maxsize=64)
def _weighted(text: str, weight: float) -> dict[str, float]:
    return {term: weight * (2.5 if term[0] == "=" else 1) for term in terms(text)}


def _edit_weights(written: str) -> dict[str, float]:
    """The more an edit wrote, the less any one of its words says about a line."""
    return _weighted(written, min(0.6, 40 / (len(terms(written)) + 1)))


@lru_cache(maxsize=4096)
def _reading(text: str) -> tuple[frozenset[str], str, float]:
    """Its terms, its plainest spelling, and what its length divides a score by."""
    own = terms(text)
    return own, " ".join(text.lower().split()), max(1, len(own) / 25) ** 0.4


def enclosing_name(written: Sequence[str], code: Sequence[str]) -> str:
    """The function, type or heading that the line stands under, if the edit shows it."""
    line, nearby = code[0].partition("\n")[0].strip(), {each.strip() for each in code[1:]}
    stripped = list(map(str.strip, written))
    places = [at for at, each in enumerate(stripped) if each == line]
    if not places:
        return ""
    at = max(places, key=lambda at: len(nearby.intersection(stripped[max(at - 6, 0) : at + 7])))
    while line.startswith("//") and at + 1 < len(written) and written[at].startswith("//"):
        at += 1  # a comment at the margin describes what follows it
    found = next(filter(None, map(_DECLARATION.match, written[at::-1])), None)
    return found[found.lastindex or 0] if found else ""
