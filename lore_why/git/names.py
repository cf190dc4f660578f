"""Names as git prints and reads them. Those of files may be quoted, and not UTF-8."""

import codecs
from collections.abc import Iterable


def path_text(name: bytes) -> str:
    """How lore spells a path. Bytes that are not UTF-8 become `\\xNN`."""
    return name.decode("utf-8", "backslashreplace")


def unquoted(name: bytes) -> bytes:
    """Undo the C-style quoting of a name in a patch header or in blame's output."""
    name = name.removesuffix(b"\t")
    if name.startswith(b'"'):
        return codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return name


def one_per_line(names: Iterable[str]) -> bytes:
    """For a git command that reads object names on its stdin."""
    return "".join(f"{name}\n" for name in names).encode()
