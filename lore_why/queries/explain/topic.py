"""The words by which a passage shows that it is about some code."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import log

_COMMON = frozenset(
    """the and for not with that this from are was were has have had but its can will would should
    into when then than they them there these those also only just now let use used uses using all
    any one new get set out our you your what which how why does did been being each some more
    func function def class const var return else elif import package type struct interface string
    int bool true false nil null none err error errorf fatalf fmt self ctx context len range want
    got public private static void async await export expect assert cmd src lib internal file
    """.split()  # noqa: SIM905
)
_DECLARATION = re.compile(
    r"\s*(?:(?:export|default|pub|async|public|private|protected|static)\s+)*"
    r"(?:func(?:\s*\([^)]*\))?|def|class|function|fn|type|struct|interface|enum|impl)\s+(\w+)"
    r"|(?:export\s+)?(?:const|var|let)\s+(\w+)\s*[=:]|#{1,4} (.+)"
)
_STEM_LETTERS = 6
_MAX_EDIT_CHARS = 6_000


@lru_cache(maxsize=4096)  # each line of an edit is weighed against the same passages
def terms(text: str) -> frozenset[str]:
    """The stems of its words. A compound name also counts whole, marked by a leading `=`."""
    found = set()
    for name in set(re.findall(r"\w+(?:-\w+)*", text)):
        if name.isascii():
            parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)
        else:  # scripts without spaces are compared by pairs of letters
            found.update(re.findall(r"(?=([\u3040-\u9fff]{2}))", name))
            parts = re.findall(r"[^\W_\u3040-\u9fff]+", name)
        if len(parts) > 1 and len(name) > 4:
            found.add("=" + "".join(parts).lower())
        found.update(_stem(x) for x in map(str.lower, parts) if len(x) > 2 and x not in _COMMON)
    return frozenset(found)


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    root = re.sub(r"(?:ies|ied|ing|ed|es|s|e|y)$", "", word)
    root = root[:-1] if len(root) > 3 and root[-1] == root[-2] else root
    return (root if len(root) > 2 else word)[:_STEM_LETTERS]


class Topic:
    """What an edit is about: most of all the line asked about, then what surrounds it."""

    def __init__(self, path: str, written: Sequence[str], code: Sequence[str] = ()) -> None:
        self._weights: dict[str, float] = {}
        self._name = path.rpartition("/")[2].lower()
        self._line = " ".join(code[0].partition("\n")[0].split()).lower() if code else ""
        whole = "\n".join(written)[:_MAX_EDIT_CHARS]
        # The more an edit wrote, the less any one of its words says about this line.
        self._add(whole, min(0.6, 40 / (len(terms(whole)) + 1)))
        self._add(" ".join(path.split("/")[-2:-1]), 0.5)
        self._folder = "/".join(path.lower().split("/")[-3:-1])
        self._add(path.rpartition("/")[2].rpartition(".")[0] or self._name, 1)
        if code:
            self._add("\n".join(code[1:])[:_MAX_EDIT_CHARS], 0.8)
            self._add(code[0][:_MAX_EDIT_CHARS], 1.5)
            self._add(_enclosing_name(written, code), 1.5)

    def _add(self, text: str, weight: float) -> None:
        for term in terms(text):
            value = weight * (2.5 if term[0] == "=" else 1)
            self._weights[term] = max(value, self._weights.get(term, 0))

    def score(self, text: str) -> float:
        return self.scores([text])[0]

    def scores(self, texts: Iterable[str]) -> list[float]:
        """About 1 for a word shared with the code. Words that many of the texts have count less."""
        texts = list(texts)
        found = [terms(text) for text in texts]
        shared = [each & self._weights.keys() for each in found]
        spread = Counter(term for each in shared for term in each)
        scores = []
        for text, own, common in zip(texts, found, shared, strict=True):
            score = sum(self._weights[x] / (1 + log(spread[x]) / 2) for x in sorted(common))
            lower = " ".join(text.lower().split())
            score += 2 * ("." in self._name and self._name in lower)
            score += 2 * ("/" in self._folder and self._folder in lower)
            score += 5 * (len(self._line) > 20 and self._line in lower)
            scores.append(score / max(1, len(own) / 25) ** 0.4)
        return scores


def _enclosing_name(written: Sequence[str], code: Sequence[str]) -> str:
    """The function, type or heading that the line stands under, if the edit shows it."""
    line, nearby = code[0].partition("\n")[0].strip(), {each.strip() for each in code[1:]}
    stripped = [each.strip() for each in written]
    places = [at for at, each in enumerate(stripped) if each == line]
    if not places:
        return ""
    at = max(places, key=lambda at: len(nearby.intersection(stripped[max(at - 6, 0) : at + 7])))
    while line.startswith("//") and at + 1 < len(written) and written[at].startswith("//"):
        at += 1  # a comment at the margin describes what follows it
    found = next(filter(None, map(_DECLARATION.match, written[at::-1])), None)
    return found[found.lastindex or 0] if found else ""
