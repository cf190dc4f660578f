"""File names as git prints them: bytes, sometimes quoted, not always UTF-8."""

import codecs


def path_text(name: bytes) -> str:
    """How lore spells a path. Bytes that are not UTF-8 become `\\xNN`."""
    return name.decode("utf-8", "backslashreplace")


def unquoted(name: bytes) -> bytes:
    """Undo the C-style quoting of a name in a patch header or in blame's output."""
    name = name.removesuffix(b"\t")
    if name.startswith(b'"'):
        return codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return name
