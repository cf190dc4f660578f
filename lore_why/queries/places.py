"""The spelling FILE:LINE."""

import re
from typing import NamedTuple


class LineRange(NamedTuple):
    file: str
    first: int
    last: int


def read_place(text: str) -> LineRange | None:
    # A column may follow, as compilers print one; `#L3-L9` is a forge's spelling.
    found = re.fullmatch(r"(.+?)(?::|#L)(\d{1,9})(?:[-,]L?(\d{1,9})|:\d+)?:?", text, re.DOTALL)
    return LineRange(found[1], int(found[2]), int(found[3] or found[2])) if found else None
