"""The rules and refusals that a user plainly stated. What needs interpreting is left out."""

import re
from collections.abc import Iterator

from lore_why.language.trailer_keys import Trailer, rejected

_PASTED_CHARS = 1500  # a longer prompt is a plan, a log or a review, in someone else's words
_SENTENCE_CHARS = 240
_NOT_SAID = re.compile(r"(?ms)^\s*```.*?(?:^\s*```|\Z)|^(?:[>+#|]| {4}|\t)[^\n]*")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n")
_LEAD_IN = re.compile(
    r"(?i)(?:[-*•]\s+|\d+[.)]\s+|(?:no|nope|nah|yes|ok|okay|and|also|but|so|now|please|actually"
    r"|hey|hmm|(?:can|could|would) (?:you|we)|let'?s|i(?: want|'d like) you to)\b[\s,:.!—-]+)*"
)
_RULE = re.compile(
    r"(?i)^(?:never|always|don['’]?t|do not|avoid) "
    r"|\bmust(?:n['’]t)? (?!have (?:been|\w+ed)\b|be (?:a|an|some|something|why)\b)"
    r"|\bshould (?:never|always) |^we should(?: not|n['’]t) (?!need|have|be\b|see|get)"
)
# About how the agent should go about its turn, and not about the code.
_CONDUCT = re.compile(
    r"(?i)^(?:never|always|don['’]?t|do not|avoid) (?:\w+ anything|mind|worry|bother|forget|know"
    r"|think|see|care|like|understand|commit|push|stash|run|ask|check|explain|stop|wait|start|we|you"
    r"|do (?:that|this|it)|\w+ (?:it|that|this|them)\b)|\byet\b|\bfor now\b|\bI must\b"
    r"|\b(?:make (?:any |code )*changes|(?:edit|modify|change) (?:any )?(?:files|code))\W*$"
    r"|\b(?:the PR|preamble|your (?:answer|reply|response))\b"
)
_BECAUSE = r"(?:(?:,? because |,? since |: |; |, | [—–-] )(?P<reason>.+))?$"
_PREFERENCE = re.compile(
    r"(?i)(?:we should )?(?:use|prefer|switch to|go with) (?P<chosen>.+?)"
    rf"(?:,? instead of|,? rather than|, not) (?P<refused>.+?){_BECAUSE}"
)
_BAN = re.compile(rf"(?i)(?:don['’]?t|do not) use (?P<refused>.+?){_BECAUSE}")
_POINTING = re.compile(r"(?i)(?:it|that|this|these|those|them)(?: one)?$")


def sentences(text: str) -> Iterator[str]:
    """The user's own sentences, without pasted code, quotations or an opening "ok, can you"."""
    for sentence in _SENTENCE_END.split(_NOT_SAID.sub("", text)):
        if rest := _LEAD_IN.sub("", sentence.strip(), count=1):
            yield rest


def stated_in(text: str) -> Iterator[Trailer]:
    for sentence in sentences(text) if len(text) <= _PASTED_CHARS else ():
        if len(sentence) > _SENTENCE_CHARS or sentence.endswith(":"):
            continue
        if refusal := _refusal(sentence.rstrip(".!?")):
            yield Trailer("Rejected", refusal)
        elif _RULE.search(sentence) and "?" not in sentence and not _CONDUCT.search(sentence):
            yield Trailer("Constraint", sentence.rstrip(".!"))


def _refusal(sentence: str) -> str | None:
    if found := _PREFERENCE.match(sentence):
        reason = found["reason"] or f"asked for {found['chosen']} instead"
    elif found := _BAN.match(sentence):
        reason = found["reason"]
    else:
        return None
    named = not _POINTING.match(found["refused"])
    return rejected(found["refused"], reason) if reason and named else None
