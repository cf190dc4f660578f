"""Hunks from the ways in which agents record a change: diff lines, or old and new text."""

from collections import Counter
from collections.abc import Iterable

from lore_parsers.events import Hunk, Substitution

CONTEXT_LINES = 2


def split_lines(text: str) -> list[str]:
    """Split as git does. `str.splitlines` would also split at form feeds and U+2028."""
    lines = text.replace("\r\n", "\n").split("\n")
    return lines[:-1] if lines[-1] == "" else lines


def whole_text(text: str) -> list[Hunk]:
    lines = split_lines(text)
    return [Hunk(lines, [], [], [])] if lines else []


def from_marked_lines(lines: Iterable[str]) -> list[Hunk]:
    """Read the body of one diff hunk, whose lines start with a space, `-` or `+`."""
    hunks: list[Hunk] = []
    context: list[str] = []
    current = None
    for line in lines:
        mark = line[:1]
        if mark == "+" or mark == "-":
            if current is None:
                current = Hunk([], [], context[-CONTEXT_LINES:], [])
                hunks.append(current)
                context = []
            (current.added if mark == "+" else current.removed).append(line[1:])
        elif mark != "\\":
            current = None
            context.append(line[1:])
            if hunks and len(context) <= CONTEXT_LINES:
                hunks[-1].after.append(line[1:])
    return hunks


def from_unified(diff: str) -> list[Hunk]:
    """Read one file's unified diff. Whatever precedes the first `@@` is a header."""
    bodies = ("\n" + diff).split("\n@@")[1:]
    return [hunk for body in bodies for hunk in from_marked_lines(split_lines(body)[1:])]


def as_unified(hunks: list[Hunk]) -> str:
    """Without line numbers, which `from_unified` does not need."""
    lines = []
    for hunk in hunks:
        sides = zip(" -+ ", (hunk.before, hunk.removed, hunk.added, hunk.after), strict=True)
        lines += ["@@ @@", *(mark + line for mark, side in sides for line in side)]
    return "\n".join(lines)


def between(old_text: str, new_text: str) -> list[Hunk]:
    """The lines that differ between two texts."""
    from rapidfuzz.distance import Indel

    old, new = split_lines(old_text), split_lines(new_text)
    # Numbers, since rapidfuzz would confuse a one-character line with that character's code.
    numbers: dict[str, int] = {}
    old_ids, new_ids = ([numbers.setdefault(x, len(numbers)) for x in side] for side in (old, new))
    marked: list[str] = []
    for step in Indel.opcodes(old_ids, new_ids):
        were = old[step.src_start : step.src_end]
        if step.tag == "equal":
            marked += (" " + line for line in were)
        else:
            marked += ("-" + line for line in were)
            marked += ("+" + line for line in new[step.dest_start : step.dest_end])
    return from_marked_lines(marked)


def new_lines(replacements: Iterable[tuple[object, object]]) -> list[str]:
    """Those that each pair's second text has and its first lacks. Either may be missing."""
    sides = ([split_lines(x) if isinstance(x, str) else [] for x in pair] for pair in replacements)
    return [line for old, new in sides for line in (Counter(new) - Counter(old))]


def replacement(old_text: str, new_text: str) -> tuple[list[Hunk], list[Substitution]]:
    """A search and replace whose texts may begin or end in the middle of a line."""
    old, new = old_text.split("\n"), new_text.split("\n")
    edges = dict.fromkeys([(old[0].strip(), new[0].strip()), (old[-1].strip(), new[-1].strip())])
    partial = [Substitution([was], [now]) for was, now in edges if was and now and was != now]
    return between(old_text, new_text), partial
