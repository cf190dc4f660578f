"""Paths as git prints them: they may be quoted, and need not be UTF-8."""

import codecs


def path_text(name: bytes) -> str:
    """How lore spells a path. Bytes that are not UTF-8 become `\\xNN`."""
    return name.decode("utf-8", "backslashreplace")


def path_list(output: bytes) -> list[str]:
    """The names that git printed under `-z`."""
    return path_text(output).split("\0")[:-1]


def unquoted(name: bytes) -> bytes:
    """Undo the C-style quoting of a name in a patch header or in blame's output."""
    name = name.removesuffix(b"\t")
    if name.startswith(b'"'):
        return codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return name
