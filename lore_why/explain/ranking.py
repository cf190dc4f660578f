"""Ranks passages by how likely each is the reason for a line, against there being none.

The score is a weighted sum of the features below. `python -m eval.reasons fit` writes the weights.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import exp, log, log1p
from typing import NamedTuple

from lore_why.explain.candidates import Placed, Quotable, quotables
from lore_why.explain.topic import enclosing_name, terms
from lore_why.explain.weights import REASON
from lore_why.store.edits import StoredEdit
from lore_why.store.steps import OPENERS, REMARKS, Step

Features = dict[str, float]

_CUES = {
    "cause": r"because|since|so that|so (?:the|it|we|a|they|i|you)|otherwise|due to|which means"
    r"|that'?s why|the reason|to (?:avoid|prevent|ensure|keep|match|allow|stop|make sure)"
    r"|prevent\w*|avoid\w*|caus\w+",
    "fault": r"issue|problem|bug|fail\w*|break\w*|broke\w*|wrong|incorrect\w*|missing|race|stale"
    r"|silent\w*|leak\w*|crash\w*|unbounded|regress\w*|lost|risk\w*|hang\w*|mismatch\w*|invalid",
    "denial": r"\w+n['’]t|not|never|no longer|cannot|without|only",
    "condition": r"if|when|would|could|might|may|even|still|but|however",
    "contrast": r"instead|rather than|previously|before|currently|already|always",
    "narration": r"^(?:now|next|let me|let's|i'll|i’ll|i'm|i’m|i need to|the user)|let me",
    "done": r"^(?:added|updated|created|implemented|done|all|committed)|tests? pass\w*|passed",
}
_CUE = re.compile("|".join(rf"(?P<{name}>\b(?:{words})\b)" for name, words in _CUES.items()))
_COMMENT = re.compile(r"""(?:^|\s)(?://|#|/\*|\*|--|\"\"\")\s*(.*)""")
_NUMBER = re.compile(r"(?<![\w.])\d{2,}(?:\.\d+)?")
_MAX_CODE_CHARS = 6_000
_SHORTLIST = 40


class Candidate(NamedTuple):
    at: Placed
    quote: Quotable


class Ranked(NamedTuple):
    candidate: Candidate
    chance: float


class Ranker:
    """For one edit. What does not depend on the line is worked out once."""

    def __init__(
        self, messages: list[Placed], edit: StoredEdit, request: Step | None, picked: Sequence[str]
    ) -> None:
        self._request, self._picked = request, picked
        self._written = [x for hunk in edit.hunks for x in (*hunk.before, *hunk.added)]
        self.candidates = _without_repeats(messages)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, (_, quote) in enumerate(self.candidates):
            for term in _terms(quote.text):
                self._holders[term].append(number)
        added = "\n".join(x for hunk in edit.hunks for x in hunk.added)[:_MAX_CODE_CHARS]
        removed = "\n".join(x for hunk in edit.hunks for x in hunk.removed)[:_MAX_CODE_CHARS]
        self._new = _terms(added) - _terms(removed)
        self._size = log1p(sum(len(hunk.added) for hunk in edit.hunks))
        self._replaces, self._file = bool(removed), edit.path.rpartition("/")[2].lower()
        just_before = (x.step.text for x in messages if not x.is_after and x.messages < 2)
        shares = {
            "edit": self._shares(self._new),
            "removed": self._shares(_terms(removed) - _terms(added)),
            "file": self._shares(_terms(self._file.rpartition(".")[0] or self._file)),
            "request": self._shares(_terms(request.text[:600] if request else "")),
            "announced": self._shares(_terms(" ".join(x[-400:] for x in just_before))),
        }
        self._standing = [
            self._own_features(each) | {name: log1p(x.get(n, 0)) for name, x in shares.items()}
            for n, each in enumerate(self.candidates)
        ]
        # Words that have nothing in common with the edit count only if they were said beside it.
        beside = (n for n, (at, _) in enumerate(self.candidates) if _is_beside(at))
        self._concerned = {*beside, *shares["edit"], *shares["removed"], *shares["file"]}
        self._scores = list(map(score, self._standing))
        self._likeliest = sorted(sorted(self._concerned), key=lambda n: -self._scores[n])

    def rank(self, code: list[str]) -> list[Ranked]:
        """The likeliest first. What the chances leave of 1 is that of there being no reason."""
        found, none = self._line_features(code, _SHORTLIST)
        odds = {n: exp(self._scores[n] + score(features)) for n, features in found.items()}
        total = exp(score(none)) + sum(odds.values())
        order = sorted(odds, key=lambda n: -odds[n])
        return [Ranked(self.candidates[n], odds[n] / total) for n in order]

    def features(self, code: list[str]) -> tuple[list[tuple[Candidate, Features]], Features]:
        """Of every candidate, and of there being no reason: what the weights are fitted on."""
        found, none = self._line_features(code, len(self.candidates))
        return [(self.candidates[n], self._standing[n] | x) for n, x in found.items()], none

    def _line_features(self, code: list[str], most: int) -> tuple[dict[int, Features], Features]:
        line, nearby = code[0][:_MAX_CODE_CHARS], "\n".join(code[1:])[:_MAX_CODE_CHARS]
        own, around = _terms(line), _terms(nearby)
        comments = _terms(" ".join(_COMMENT.findall(f"{line}\n{nearby}")))
        shares = {
            "line": self._shares(x for x in own if x[0] != "="),
            "line names": self._shares(x for x in own if x[0] == "="),
            "new in line": self._shares(own & self._new),
            "nearby": self._shares(around - own - comments),
            "comment": self._shares(comments),
            "enclosing": self._shares(_terms(enclosing_name(self._written, code))),
        }
        close = self._shares(own | around)
        wanted = set(self._likeliest[: most // 2])
        wanted.update(sorted(close, key=lambda n: -self._scores[n] - 2 * log1p(close[n]))[:most])
        if most == len(self.candidates):
            wanted.update(range(most))
        best_of: dict[int, float] = defaultdict(float)
        for number, share in close.items():
            message = id(self.candidates[number].at)
            best_of[message] = max(best_of[message], share)
        top, found = max(close.values(), default=1), {}
        for n in sorted(wanted & (self._concerned | close.keys())):
            at, quote = self.candidates[n]
            setting = _terms(quote.setting[:2000])
            found[n] = {name: log1p(share[n]) for name, share in shares.items() if n in share} | {
                "closest": close.get(n, 0) / top,
                "message": best_of[id(at)] / top,
                "neighbour": max(close.get(n - 1, 0), close.get(n + 1, 0)) / top,
                "setting has line": len(own & setting) / (len(own) + 1),
                "setting has nearby": len(around & setting) / (len(around) + 3),
                "explains": close.get(n, 0) / top * self._standing[n]["reasoning words"],
            }
        none = {"none": 1, "none, size": self._size, "none, replaces": self._replaces}
        return found, none | {"none, comment": log1p(len(comments))}

    def _shares(self, wanted: Iterable[str]) -> dict[int, float]:
        """For each candidate, the terms that it has of these. Rare ones count most."""
        shares: dict[int, float] = defaultdict(float)
        for term in sorted(wanted):
            holders = self._holders.get(term, ())
            rarity = log((len(self.candidates) + 20) / (len(holders) + 1)) / 3
            for number in holders:
                shares[number] += rarity
        return shares

    def _own_features(self, candidate: Candidate) -> Features:
        at, quote = candidate
        role = "user" if at.step.role in (*OPENERS, *REMARKS) else at.step.role
        side = "after" if at.is_after else "before"
        return _wording(quote.text) | {
            role: 1,
            side: 1,
            f"messages {side}": log1p(at.messages),
            f"edits {side}": log1p(at.edits),
            "turns back": log1p(max(at.turns, 0)),
            "later turn": at.turns < 0,
            "adjacent": at.edits == 0 and at.turns == 0 and not at.is_after,
            "ends turn": at.ends_turn,
            "is request": at.step == self._request,
            "picked": at.turns > 0 and quote.label in self._picked,
            "names file": self._file in quote.setting.lower(),
            "position": log1p(quote.position),
            "item": quote.is_item,
            "wordiness": quote.wordiness,
        }


def score(features: Features) -> float:
    return sum(REASON.get(name, 0) * value for name, value in features.items())


def _is_beside(at: Placed) -> bool:
    return at.messages < 3 and len(at.step.text) < 1_000


def _without_repeats(messages: list[Placed]) -> list[Candidate]:
    """A subagent's last words come again as its report. The nearer of the two stays."""
    found: dict[str, Candidate] = {}
    for at in sorted(messages, key=lambda each: each.messages):
        for quote in quotables(at.step.text, at.step.role in ("answer", "failure")):
            found.setdefault(quote.text, Candidate(at, quote))
    return list(found.values())


@lru_cache(maxsize=8192)
def _terms(text: str) -> frozenset[str]:
    return terms(text).union(_NUMBER.findall(text))


@lru_cache(maxsize=8192)
def _wording(text: str) -> Features:
    counts = dict.fromkeys(_CUES, 0)
    for cue in _CUE.finditer(text.lower()):
        counts[cue.lastgroup or ""] += 1
    reasoning = min(counts["cause"] + counts["fault"] + counts["denial"] / 2, 2) / 2
    facts = {"reasoning words": reasoning, "length": log(len(text) / 100), "asks": "?" in text}
    return {name: log1p(times) for name, times in counts.items()} | facts
