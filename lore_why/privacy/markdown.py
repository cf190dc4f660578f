"""Other people's text for Markdown: in a code span, a forge sees no markup, link or reference."""

import re

from lore_why.privacy.homes import HomeFilter
from lore_why.text import printable, shorten

_without_homes = HomeFilter()


def literal(text: str, limit: int = 200) -> str:
    """`text` as a code span on one line."""
    text = shorten(_without_homes(printable(text)), limit)
    # Bots read a comment's source, so even in a code span a mention could set one off.
    text = re.sub(r"(?<![\w/])@(?=\w)", "@\u200b", text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"
