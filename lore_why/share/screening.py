"""Picks from what is about to be shared the places that deserve a look. It is no guarantee."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lore_why.privacy.assignments import is_placeholder
from lore_why.text import shorten

SECRET, ADDRESS, NAME, ASIDE = KINDS = "secret", "address", "name", "aside"  # the gravest first
_AROUND = 45

_SECRETS = (
    r"(?<![\w/.+-])(?=[\w+/=-]{0,200}?[a-z]\d*[A-Z])"
    r"(?=[\w+/=-]{0,200}?[A-Za-z]\d+[A-Za-z]+\d)[\w+/=-]{20,200}",
    r"(?i:\b(?:pass(?:word|phrase|code)|pw|pin|secret|api key|token)(?: for \S+)? (?:is|was|:|=) )"
    r"""["'`]?(?P<it>(?=[^\s"'`]{0,60}[\d!#$%&*@])[^\s"'`]{4,})""",
    r"\b(?:[45]\d{3}(?:[ -]?\d{4}){3}|[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?)\b",
)
_ADDRESSES = (
    r"(?<![\w.+-])(?!git@|no-?reply)[\w.+-]{1,64}@(?!example\.|users\.noreply)[\w-]+(?:\.[\w-]+)*"
    r"\.[a-z]{2,}\b",
    r"(?<![\w.])(?!127\.|0\.)(?:\d{1,3}\.){3}\d{1,3}(?![\w.]\w)",
    r"\b[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.(?:internal|corp|lan|intranet|ts\.net)\b(?![./]\w)",
    r"\bhttps://(?:[\w-]+\.(?:slack\.com|atlassian\.net)|(?:docs|drive)\.google\.com)/\S+",
    r"(?<![\w+])(?:\+\d{1,3}(?:[ .-]?\(?\d{2,4}\)?){3,5}|\(?\d{3}\)?[ -]\d{3}-\d{4})\b",
    r"\b\d{1,5} (?:[A-Z][a-z]+ ){1,3}(?:Street|St|Avenue|Ave|Road|Rd|Lane|Drive|Way|Boulevard)\b",
)
_PERSON = r"(?P<it>[A-Z][a-zà-ÿ]{2,}(?: [A-Z][a-zà-ÿ]+)?)"
_NAMES = (
    r"\b(?:(?i:ask(?:ed)?|tell|told|ping|cc|thanks|according to|(?:talk|spok|check)\w* (?:to|with)"
    rf"|colleague|manager|customer|client)|Mrs?\.?|Ms\.?|Dr\.?),? {_PERSON}\b",
    rf"\b{_PERSON}(?: from \w+| on the \w+ team)? "
    r"(?:said|says|asked|wants|thinks|told|mentioned|complained|broke|is (?:out|off|on leave))\b",
)
_PERSONAL = re.compile(
    r"(?i)\b(?:my (?:boss|manager|wife|husband|partner|(?:girl|boy)friend|kids?|son|daughter"
    r"|mom|mum|mother|dad|father|doctor|dentist|therapist|landlord|lawyer)|salar(?:y|ies)"
    r"|pay ?rise|lay-?offs?|laid off|(?:getting|got|being) fired|resign\w*|job (?:interview|offer)"
    r"|divorce\w*|pregnan\w+|hospital|funeral|hungover|burn(?:ed|t)[ -]?out|lawsuit|confidential"
    r"|off the record|between (?:us|you and me)|don'?t tell|nda|idiots?|morons?|incompetent|stupid"
    r"|\w*fuck\w*|\w*shit\w*|wtf|unrelated(?: question|,|:)|off[ -]topic)(?!\w)"
)
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(slots=True)
class Finding:
    kind: str  # one of KINDS
    session_id: str
    turn: int
    match: str
    excerpt: str
    times: int = 1  # the same match is listed once


@dataclass(slots=True, frozen=True)
class Spoken:
    session_id: str
    turn: int
    by_user: bool
    text: str


def screen(spoken: list[Spoken], public: Iterable[str], people: set[str]) -> list[Finding]:
    """`public` goes without saying: the committed code, and the sharer's own name and address.

    `people` are the names of the repository's authors.
    """
    names = {x for name in people for x in (name, name.partition(" ")[0]) if x.istitle() and x[2:]}
    authors = "|".join(map(re.escape, sorted(names, reverse=True))) or "(?!)"
    patterns = {SECRET: _SECRETS, ADDRESS: _ADDRESSES, NAME: (rf"\b(?:{authors})\b", *_NAMES)}
    compiled = [(kind, re.compile(pattern)) for kind in patterns for pattern in patterns[kind]]
    code = "\n".join(public)
    words = {word for each in spoken for word in _WORD.findall(each.text) if word.islower()}
    words.update(_WORD.findall(code.lower()))
    found: dict[tuple[str, str], Finding] = {}
    for each in spoken:
        for kind, start, end in _candidates(each, compiled, words):
            match = each.text[start:end]
            key = kind, f"{each.session_id} {each.turn}" if kind == ASIDE else match
            if key in found:
                found[key].times += 1
            elif match not in code:
                excerpt = _excerpt(each.text, start, end)
                found[key] = Finding(kind, each.session_id, each.turn, match, excerpt)
    return sorted(found.values(), key=lambda finding: KINDS.index(finding.kind))


def _candidates(
    spoken: Spoken, patterns: list[tuple[str, re.Pattern[str]]], ordinary: set[str]
) -> Iterator[tuple[str, int, int]]:
    for kind, pattern in patterns:
        for match in pattern.finditer(spoken.text):
            start, end = match.span("it" if "it" in match.re.groupindex else 0)
            text = spoken.text[start:end]
            if kind == NAME and ordinary.issuperset(text.lower().split()):
                continue  # the name of a tool, or the first word of a sentence
            if kind != SECRET or not (is_placeholder(text.encode()) or _is_name_in_code(text)):
                yield kind, start, end
    if spoken.by_user:
        yield from ((ASIDE, *match.span()) for match in _PERSONAL.finditer(spoken.text))


def _is_name_in_code(text: str) -> bool:
    """Such as a test's name or a path: most of it is words."""
    return len(text) >= 20 and len("".join(re.findall(r"[A-Z]?[a-z]{3,}", text))) > 0.6 * len(text)


def _excerpt(text: str, start: int, end: int) -> str:
    before = " ".join(text[max(start - _AROUND, 0) : start + 1].split())[:-1]
    lead = "…" + before.partition(" ")[2] if start > _AROUND else before
    return shorten(lead + text[start : end + 4 * _AROUND], 4 * _AROUND)
