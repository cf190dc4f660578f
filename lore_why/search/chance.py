"""Tells an answer from the best of many chance matches. Tuned on the questions in eval/."""

from math import log10

from lore_why.search.wording import Match, Wording

_NEARLY_ALL = 0.75
# Each is a value for a handful of documents, and what a thousand or more add to it.
_COVERAGE = 0.25, 0.08
_LIKENESS = 0.42, 0.26
_ACROSS_LANGUAGES = 0.05  # less is needed, as no word is shared to the letter
_FOREIGN = 0.8  # the share of unknown words
_UNKNOWN_WORDS_COST = 0.4
_UNKNOWN_NAME_COST = 0.2


class Bar:
    """The more there is to search, the better chance does, and the more it means that a word of
    the question occurs nowhere. "Why is the list cached in Redis?" has no answer without Redis.
    """

    def __init__(self, wording: Wording, documents: int) -> None:
        self._size = min(max(log10(documents + 1) / 1.5 - 1, 0), 1)  # 0 at 30, and 1 at 1,000
        self._unknown_words = _UNKNOWN_WORDS_COST * wording.unknown_share
        self._unknown_name = _UNKNOWN_NAME_COST * wording.names_something_unknown()
        self._allowance = _ACROSS_LANGUAGES * (wording.unknown_share > _FOREIGN)

    def passes(self, match: Match, cosine: float | None, kind: str) -> bool:
        size = self._size / 2 if kind == "note" else self._size  # notes are the few among them
        if cosine is None:
            doubt = _COVERAGE[1] + self._unknown_words + self._unknown_name
            return match.coverage >= _COVERAGE[0] + size * doubt
        # Unknown words cost nothing here: the question may be in another language.
        needed = _LIKENESS[0] + size * (_LIKENESS[1] + self._unknown_name - self._allowance)
        return cosine + match.score / 2 >= needed or match.coverage >= _NEARLY_ALL
