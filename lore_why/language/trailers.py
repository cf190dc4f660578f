"""Finds trailers anywhere in a message. Git sees only a tidy last paragraph, and so about half."""

import re
from collections.abc import Iterator
from itertools import groupby

from lore_why.language.trailer_keys import CHOICES, KEYS, Trailer, as_choice, known_key

_KEY = "|".join(key.replace("-", "[-_ ]") for key in KEYS)
_MENTION = re.compile(rf"(?i)(?:{_KEY}) ?:")
_START = re.compile(rf"(?i)({_KEY}) ?:(?!:|//)(.*)")
# A shell leaves `\n` in `-m "…"` as it is. Elsewhere in a value it is meant literally.
_ESCAPED_BREAKS = re.compile(rf"(?<!\\n)(?:\\n)+(?=(?:{'|'.join(KEYS)}|[A-Z][\w-]+-[Bb]y):|$)")
_INLINE_KEY = re.compile(rf" (?=(?:{'|'.join(KEYS)}): )")
_OTHER_FOOTER = re.compile(
    r"(?:[A-Z][\w-]*|BREAKING CHANGE|[a-z-]+-by): "
    r"|(?i:clos(?:e[sd]?)|fix(?:e[sd])?|resolve[sd]?|refs?|see|part of) +(?:[\w./-]*#\d|https?:)"
    r"|\(cherry picked from |🤖|Generated with |-{3,}\s*$"
)
_BULLET = re.compile(r"\s*[-*•] +")


def read_trailers(message: str) -> list[Trailer]:
    """The distinct Lore trailers of a whole message, in the order written."""
    return split_message(message)[1]


def split_rejected(value: str) -> tuple[str, str]:
    """The alternative and the reason, which is empty if none was given."""
    separator = " | " if " | " in value else "|"
    alternative, _, reason = value.partition(separator)
    return alternative.strip(), reason.strip()


def split_message(message: str) -> tuple[str, list[Trailer]]:
    if not _MENTION.search(message):
        return message.strip(), []
    prose: list[str] = []
    trailers: list[Trailer] = []
    for is_text, lines in groupby(_lines(message), key=lambda pair: pair[0]):
        run = [line for _, line in lines]
        kept, found = _read_paragraph(run, first=not (prose or trailers)) if is_text else (run, [])
        if kept and (any(kept) or (prose and prose[-1])):
            prose += kept
        trailers += found
    return "\n".join(prose).strip(), list(dict.fromkeys(trailers))


def _lines(message: str) -> Iterator[tuple[bool, str]]:
    """Each line, and whether it is text of a paragraph rather than blank or fenced code."""
    squashed = fenced = False
    lines = re.split(r"\r?\n", message)
    fences_left = sum(line.lstrip().startswith("```") for line in lines)
    for line in lines:
        if line.lstrip().startswith("```"):
            fences_left -= 1
            fenced = not fenced and fences_left > 0  # a fence that never closes hides nothing
            yield False, line
        elif fenced:
            yield False, line
        else:
            # `git merge --squash` indents the messages that it quotes.
            squashed = squashed or line == "Squashed commit of the following:"
            text = line.removeprefix("    ") if squashed else line
            parts = _unescaped(text) if _MENTION.search(text) else [text]
            yield from ((bool(part.strip()), part.rstrip()) for part in parts)


def _unescaped(line: str) -> list[str]:
    return _ESCAPED_BREAKS.sub(lambda found: "\n" * (len(found[0]) // 2), line).split("\n")


def _read_paragraph(lines: list[str], *, first: bool) -> tuple[list[str], list[Trailer]]:
    starts = [_START.match(line) for line in lines]
    in_block = _is_block(starts)
    only_footers = all(_START.match(line) or _OTHER_FOOTER.match(line) for line in lines)
    prose: list[str] = []
    entries: list[tuple[str, list[str]]] = []
    current: list[str] | None = None
    for number, (line, start) in enumerate(zip(lines, starts, strict=True)):
        # A subject may start with any word, and so may the next line of a sentence.
        doubtful = current is None and (_runs_on(lines[number - 1]) if number else first)
        likely = (in_block or not doubtful) if line[0].isupper() else in_block and only_footers
        if start and likely:
            current = [start[2].strip()]
            entries.append((known_key(start[1]) or start[1], current))
        elif current is not None and _continues(entries[-1][0], current, line):
            current.append(line)
        else:
            current = None
            prose.append(line)
    return prose, [trailer for key, parts in entries for trailer in _trailers(key, parts)]


def _is_block(starts: list[re.Match[str] | None]) -> bool:
    """Whether the paragraph has more of our keys than prose would have by chance."""
    found = [(known_key(start[1]) or "", start[2].strip()) for start in starts if start]
    return len({key for key, _ in found}) > 1 or any(as_choice(*pair) for pair in found)


def _runs_on(line: str) -> bool:
    """Whether the next line probably goes on with this one's sentence."""
    unfinished = line[-1].isalpha() or line[-1] in ",(\"'`"
    return unfinished and not _BULLET.match(line) and not _OTHER_FOOTER.match(line)


def _continues(key: str, parts: list[str], line: str) -> bool:
    if line[0].isspace():
        return True
    if _BULLET.match(line):
        return not parts[0]
    complete = key == "Lore-id" or as_choice(key, parts[0])
    return not complete and not _OTHER_FOOTER.match(line)


def _trailers(key: str, parts: list[str]) -> Iterator[Trailer]:
    values = [parts[0]]
    for part in parts[1:]:
        # A bare key above a list stands for one trailer for each item.
        if not parts[0] and (bullet := _BULLET.match(part)):
            values.append(part[bullet.end() :])
        else:
            values[-1] += f" {part.strip()}"
    for value in values:
        for found_key, text in _side_by_side(key, value.strip()):
            if text:
                yield Trailer(found_key, as_choice(found_key, text) or text)


def _side_by_side(key: str, value: str) -> list[tuple[str, str]]:
    """Splits `high. Scope-risk: narrow`, but not a value that only speaks of another key."""
    first, *others = _INLINE_KEY.split(value)
    pairs = [(key, first), *((x.partition(": ")[0], x.partition(": ")[2].strip()) for x in others)]
    graded = sum(bool(as_choice(*pair)) for pair in pairs)
    after_stops = all(text.endswith((".", ";")) for _, text in pairs[:-1])
    if graded > 1 or (graded and (after_stops or key in CHOICES)):
        return pairs
    return [(key, value)]
