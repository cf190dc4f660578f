"""Other people's text for Markdown: in a code span, a forge sees no markup, link or reference."""

import re

from lore_why.privacy.homes import HomeFilter
from lore_why.text import printable, shorten

_without_homes = HomeFilter()
# A word with markup in it, or one that a renderer might take for an address.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&~|$@#{}]|[.:][A-Za-z0-9/]|//")
_WORD = re.compile(r"(?<!\S)[(\"]?`[^`]+`[)\".,;:]*(?!\S)|\S+")


def public_line(text: str, limit: int) -> str:
    return shorten(_without_homes(printable(text)), limit)


def literal(text: str, limit: int = 200) -> str:
    """`text` as a code span on one line."""
    text = public_line(text, limit)
    # Bots read a comment's source, so even in a code span a mention could set one off.
    text = re.sub(r"(?<![\w/])@(?=\w)", "@\u200b", text)
    return _span(text)


def prose(text: str, limit: int) -> str:
    """`text` for the middle of a line, with only the words that could do something in code spans.

    Backslashes would do too, but Neovim shows them.
    """

    def tamed(word: re.Match[str]) -> str:
        if not _ACTIVE.search(word[0]):
            return word[0]
        lead, core, end = re.split(r'^([("]?)(.+?)([)".,;:]*)$', word[0])[1:4]
        return lead + _span(core[1:-1] if re.fullmatch("`[^`]+`", core) else core) + end

    return _WORD.sub(tamed, shorten(printable(text), limit))


def _span(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"
