"""Tells an answer from the best of many chance matches. Tuned on the questions in eval/."""

from math import log10

from lore_why.search.wording import Match, Wording

_NEARLY_ALL = 0.75
_LEAST_EVIDENCE, _AMPLE_EVIDENCE = 0.35, 1.5
# Each is a value for a handful of documents, and what a thousand or more add to it.
_COVERAGE = 0.25, 0.08
_LIKENESS = 0.45, 0.29
_SCORE_WEIGHT, _EVIDENCE_WEIGHT, _MOST_EVIDENCE = 0.25, 0.2, 2
_ACROSS_LANGUAGES = 0.05  # less is needed, as no word is shared to the letter
_FOREIGN = 0.8  # the share of unknown words
_UNKNOWN_WORDS_FORGIVEN = 0.7  # among a handful of documents
_UNKNOWN_WORDS_COST = 0.4
_UNKNOWN_NAME_COST = 0.2


class Bar:
    """The more there is to search, the better chance does, and the more it means that a word of
    the question occurs nowhere. "Why is the list cached in Redis?" has no answer without Redis.
    """

    def __init__(self, wording: Wording, documents: int) -> None:
        self._size = _size(documents)
        self._size_for_notes = min(self._size / 2, _size(wording.notes))  # the few among them
        self._unknown = wording.unknown_share
        self._unknown_name = wording.names_something_unknown()
        self._history = _size(wording.documents)

    def passes(self, match: Match, cosine: float | None, *, as_note: bool = False) -> bool:
        size = self._size_for_notes if as_note else self._size
        name_cost = _UNKNOWN_NAME_COST * self._unknown_name
        if cosine is None:
            coverage = match.coverage
            if match.evidence >= _LEAST_EVIDENCE and not self._unknown_name:
                if match.evidence >= _AMPLE_EVIDENCE:
                    return True
                # A short history lacks most everyday words, so their absence says little.
                shortness = 1 - self._history / (2 if as_note else 1)
                coverage /= 1 - _UNKNOWN_WORDS_FORGIVEN * shortness * self._unknown
            doubt = _COVERAGE[1] + _UNKNOWN_WORDS_COST * self._unknown + name_cost
            return coverage >= _COVERAGE[0] + size * doubt
        # Unknown words cost nothing here: the question may be in another language.
        allowance = _ACROSS_LANGUAGES * (self._unknown > _FOREIGN)
        needed = _LIKENESS[0] + size * (_LIKENESS[1] - allowance) + max(size, 0.5) * name_cost
        words = _SCORE_WEIGHT * match.score + _EVIDENCE_WEIGHT * min(match.evidence, _MOST_EVIDENCE)
        return cosine + words >= needed or match.coverage >= _NEARLY_ALL


def _size(documents: int) -> float:
    """0 up to 30, and 1 from 1,000."""
    return min(max(log10(documents + 1) / 1.5 - 1, 0), 1)
