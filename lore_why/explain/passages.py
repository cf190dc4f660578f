"""Cuts Markdown into passages that can be quoted alone, and picks among them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lore_why.explain.topic import Topic
from lore_why.language.words import is_unspaced, sentences_of, words_of
from lore_why.text import shorten

_HEADING = re.compile(r"\s{0,3}#{1,6}\s+(.+)|\s{0,3}(\*\*[^*]{2,90}\*\*):?\s*$")
_ITEM = re.compile(r"(\s*)(?:[-*•+]|\d{1,2}[.)]|[A-Fa-f]\))\s")
_LABEL = (
    r"(?i)(?:option|approach|issue|finding|step|task|fix|phase) #?(\d{1,2}|[a-f])\b"
    r"|#?(\d{1,2}|[a-f])[.):](?:\s|$)"
)
_DIRECTIVE = re.compile(r"::[\w-]+\{")  # Codex's orders to its own window
_MAX_PASSAGES = 400


@dataclass
class Passage:
    """A paragraph, a list item with what is nested in it, or a row of a table."""

    heading: str
    text: str
    is_item: bool = False
    code: str = ""  # the blocks that follow it: they show its subject

    @cached_property
    def whole(self) -> str:
        return f"{self.heading}\n{self.text}\n{self.code}"

    @cached_property
    def prose(self) -> str:
        return f"{self.heading} {self.text}"

    @cached_property
    def wordiness(self) -> float:
        """Up to 1. A bare file name, a signature or a log says where, and not why."""
        if not self.prose.isascii() and any(map(is_unspaced, words_of(self.prose))):
            return 1
        words = len(re.findall(r"(?<!\S)[^\W\d_]{2,}[,.:;]?(?!\S)", self.prose))
        share = min(1, 0.3 + words / 10, 0.2 + 2 * words / (len(self.prose.split()) + 1))
        return share * (1 if self.text else 0.6)

    @property
    def label(self) -> str:
        """The number or letter by which a user can choose it."""
        found = re.match(_LABEL, self.text) or re.match(_LABEL, self.heading)
        return (found[1] or found[2]).lower() if found else ""


@lru_cache(maxsize=256)
def split(text: str) -> list[Passage]:
    """Callers share the result, so none may change it."""
    passages: list[Passage] = []
    heading, fenced, is_open, margin = "", False, False, 0
    for line in text.split("\n"):
        bare = line.strip()
        if fenced or bare.startswith(("```", "~~~")):
            fenced ^= bare.startswith(("```", "~~~")) and bare.count("```") < 2
            if not passages or passages[-1].heading != heading:
                passages.append(Passage(heading, ""))
            passages[-1].code += "" if bare.startswith(("```", "~~~")) else f"{bare}\n"
            is_open = False
        elif not bare.strip("-|:=*_ ") or _DIRECTIVE.match(bare):
            is_open = is_open and bare.startswith("|")
        elif title := _HEADING.match(line):
            heading, is_open = plain(title[1] or title[2]).rstrip(":"), False
        else:
            item, depth = _ITEM.match(line), len(line) - len(line.lstrip())
            nested = bool(passages) and passages[-1].is_item and depth > margin
            if (nested and passages[-1].heading == heading) or (
                is_open and not item and bare[0] != "|"
            ):
                joint = "; " if item and passages[-1].text[-1:] not in ":.;" else " "
                passages[-1].text += joint + plain(bare)
            else:
                passages.append(Passage(heading, plain(bare), bool(item) or bare[0] == "|"))
                margin = depth
            is_open = True
    return passages[:_MAX_PASSAGES]


def plain(line: str) -> str:
    """Without the Markdown that only a renderer needs."""
    if line.startswith("|"):
        line = " · ".join(cell.strip() for cell in line.strip("|").split("|"))
    line = re.sub(r"^(?:[-*•+>]\s+)+(?:\[[ x]\] )?", "", line)
    line = re.sub(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)", r"\1", line)
    return re.sub(r"(?<![\w*/])\*\*(?=\S)(.{1,300}?)\*\*", r"\1", line)


def best(passages: Sequence[Passage], topic: Topic, cues: str = "") -> tuple[int, float]:
    """The position and score of the one most about the topic. `cues` is a pattern to favour."""
    scores = weigh(passages, topic, cues)
    at = max(range(len(scores)), key=scores.__getitem__, default=0)
    return at, scores[at] if scores else 0


def weigh(passages: Sequence[Passage], topic: Topic, cues: str = "") -> list[float]:
    scores = topic.scores(each.whole for each in passages)
    for at, each in enumerate(passages):
        if scores[at]:
            if each.code:  # it is the words that will be quoted
                scores[at] = (scores[at] + min(topic.score(each.prose), scores[at])) / 2
            scores[at] *= each.wordiness
        if cues and _has_cue(each.prose, cues):
            scores[at] = scores[at] * 1.5 + 0.5
    return scores


@lru_cache(maxsize=4096)
def _has_cue(prose: str, cues: str) -> bool:
    return re.search(cues, prose, re.IGNORECASE) is not None


def quote(passages: Sequence[Passage], at: int, topic: Topic, limit: int) -> str:
    """One passage under its heading, with those that complete it if it is short."""
    first = passages[at]
    lead = first.heading if not _is_generic(first.heading) else ""
    previous = passages[at - 1] if at else None
    if not lead and first.is_item and previous and previous.text.endswith(":"):
        lead = previous.text.rstrip(":") if len(previous.text) < 60 else ""
    lead = shorten(lead, 80)
    text = focus(first.text, topic, limit - len(lead))
    last = first
    for following in passages[at + 1 : at + 6]:
        if last.code and last.text[-1:] in ":":
            break
        is_complete = len(text) > limit / 3 and not text.endswith(":")
        is_apart = following.heading != first.heading or (first.is_item and first.label)
        if is_complete or (is_apart and not text.endswith(":")):
            break
        text, last = join(text, following.text), following
    if last.code and last.text[-1:] in ":":  # the words only introduce the code
        comments = re.findall(r"^(?://|#) (.+)", last.code, re.MULTILINE)
        text = join(text, shorten(" ".join(comments) or last.code, limit // 3))
    return shorten(": ".join(filter(None, (lead.rstrip("."), text.strip(":… ")))), limit)


def join(text: str, more: str) -> str:
    return f"{text}{' ' if text[-1:] in '.:;!?…。' else '; '}{more}".strip()


def focus(text: str, topic: Topic, limit: int) -> str:
    """`text`, or if that is too long its first sentence and the part most about the topic."""
    if len(text) <= limit:
        return text
    # The items nested in a passage are joined by semicolons.
    sentences = sentences_of(text.replace("; ", ";\n"))
    scores = topic.scores(sentences)
    at = max(range(len(scores)), key=scores.__getitem__, default=0)
    if len(" ".join(sentences[: at + 1])) <= limit:
        return shorten(text, limit)
    opening = sentences[0] if len(sentences[0]) < limit / 3 else ""
    return shorten(elide(opening, " ".join(sentences[at:])) if at else text, limit)


def elide(start: str, end: str) -> str:
    return f"{start.rstrip('… ')} … {end.lstrip('… ')}".strip()


def _is_generic(heading: str) -> bool:
    pattern = r"(?:summary|context|overview|changes?(?: made)?|what changed|details|description)?"
    return re.fullmatch(pattern, heading, re.IGNORECASE) is not None


def is_code(text: str) -> bool:
    """Pasted without a fence. What stands in backticks is part of a sentence."""
    return len(re.findall(r"[{}=]|\);", re.sub(r"`[^`]*`", "", text))) > 2 + len(text) / 100
