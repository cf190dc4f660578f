"""A decision record or a rule file, as sections under their headings."""

import re
from typing import NamedTuple

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.+)")
_FENCE = re.compile(r"\s*(```|~~~)")
_OWN_BLOCK = re.compile(r"(?s)<!-- lore-why:begin -->.*?<!-- lore-why:end -->")
_FRONT_MATTER = re.compile(r"(?s)\A---\n.*?\n---\n")
_STATES = (
    "proposed|accepted|approved|adopted|rejected|deprecated|superseded|superceded|draft|withdrawn"
)
_STATUS = re.compile(rf"(?im)^[-#*_|> ]*status[*_ ]*[:|\n][-*_|>\"'\s]*((?:{_STATES})\b[^\n|]*)")
_LINK = re.compile(r"\[([^][\n]+)\]\([^)\s]+\)")
_RETIRED = ("rejected", "deprecated", "supersed", "superced", "withdrawn")
_LONGEST_STATUS = 80


class Section(NamedTuple):
    line: int
    heading: str  # after that of the whole file, and empty if there is neither
    text: str


def sections_of(text: str) -> list[Section]:
    """Those with any text. lore's own instructions are left out."""
    for skipped in (_FRONT_MATTER, _OWN_BLOCK):
        text = skipped.sub(lambda found: "\n" * found[0].count("\n"), text)
    parts: list[tuple[int, str, list[str]]] = [(1, "", [])]
    above: dict[int, str] = {}
    fence = ""
    for number, line in enumerate(text.split("\n"), 1):
        if mark := _FENCE.match(line):
            fence = "" if mark[1] == fence else fence or mark[1]
        if not fence and (heading := _HEADING.match(line)):
            level = len(heading[1])
            above = {n: x for n, x in above.items() if n < level} | {
                level: heading[2].strip("# \t")
            }
            parts.append((number, " › ".join(above.values()), []))
        else:
            parts[-1][2].append(line)
    return [Section(n, heading, body) for n, heading, x in parts if (body := "\n".join(x).strip())]


def status_of(text: str) -> str:
    """In the record's own words, such as "superseded by ADR-008". Empty if it states none."""
    if not (found := _STATUS.search(text[:3000])):
        return ""
    words = _LINK.sub(r"\1", found[1]).replace("*", "").strip(" \"'.")[:_LONGEST_STATUS]
    first, space, rest = words.partition(" ")
    return first.lower() + space + rest


def is_retired(status: str) -> bool:
    return status.startswith(_RETIRED)
