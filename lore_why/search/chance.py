"""Tells an answer from the best of many chance matches. Tuned on the questions in eval/."""

from math import log10

from lore_why.search.wording import Match, Wording

_NEARLY_ALL = 0.75
# Each is a value for a handful of documents, and what a thousand or more add to it.
_COVERAGE = 0.25, 0.08
_LIKENESS = 0.46, 0.29
_EVIDENCE_WEIGHT = 0.1  # a long question matches only in part, but in many words
_LEAST_EVIDENCE, _AMPLE_EVIDENCE, _MOST_EVIDENCE = 0.35, 1.5, 2
_ACROSS_LANGUAGES = 0.05  # less is needed, as no word is shared to the letter
_FOREIGN = 0.8  # the share of unknown words
_UNKNOWN_WORDS_FORGIVEN = 0.7  # at most
_UNKNOWN_WORDS_COST = 0.4
_UNKNOWN_NAME_COST = 0.2


class Bar:
    """The more there is to search, the better chance does, and the more it means that a word of
    the question occurs nowhere. "Why is the list cached in Redis?" has no answer without Redis.
    """

    def __init__(self, wording: Wording, documents: int) -> None:
        self._size, self._notes = _size(documents), _size(wording.notes)
        self._history = _size(wording.documents)
        self._unknown = wording.unknown_share
        self._unknown_name = wording.names_something_unknown()

    def passes(self, match: Match, cosine: float | None, *, as_note: bool = False) -> bool:
        size = self._size / 2 if as_note else self._size  # notes are the few among them
        if as_note and match.in_title:
            size = min(size, self._notes)
        name_cost = _UNKNOWN_NAME_COST * self._unknown_name * max(size, 0.5)
        if cosine is None:
            ample = match.evidence >= _AMPLE_EVIDENCE and not self._unknown_name
            doubt = 0 if ample else _UNKNOWN_WORDS_COST * self._unknown
            needed = _COVERAGE[0] + size * (_COVERAGE[1] + doubt) + name_cost
            return match.coverage >= needed * (1 - self._forgiven(match, as_note) * self._unknown)
        # Unknown words cost nothing here: the question may be in another language.
        allowance = _ACROSS_LANGUAGES * (self._unknown > _FOREIGN)
        needed = _LIKENESS[0] + size * (_LIKENESS[1] - allowance) + name_cost
        words = match.score / 2 + _EVIDENCE_WEIGHT * min(match.evidence, _MOST_EVIDENCE)
        return cosine + words >= needed or match.coverage >= _NEARLY_ALL

    def _forgiven(self, match: Match, as_note: bool) -> float:
        """A note or a short history lacks most everyday words, so their absence says little."""
        if self._unknown_name or match.evidence < _LEAST_EVIDENCE:
            return 0
        shortness = 1 - self._history
        return _UNKNOWN_WORDS_FORGIVEN * (shortness + as_note * bool(match.in_title)) / 2


def _size(documents: int) -> float:
    """0 up to 30, and 1 from 1,000."""
    return min(max(log10(documents + 1) / 1.5 - 1, 0), 1)
