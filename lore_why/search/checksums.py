"""Lines of code as checksums that ignore layout, quotes and punctuation."""

from array import array
from collections.abc import Iterable
from zlib import crc32

_IGNORED = bytes(x for x in range(128) if not chr(x).isalnum() and chr(x) != "\n")
_SHORTEST = 6
_DISTINCTIVE = 24
_SAMPLE = 32


def of_file(content: bytes) -> bytes:
    if b"\0" in content[:8000]:
        return b""
    return _packed(x for x in _bare(content) if len(x) >= _SHORTEST)


def sample(added: bytes) -> bytes:
    """Some of these lines, evenly spread. Short ones recur anywhere, so they count only alone."""
    lines = [x for x in _bare(added) if len(x) >= _SHORTEST]
    lines = [x for x in lines if len(x) >= _DISTINCTIVE] or lines
    return _packed(lines[:: len(lines) // _SAMPLE + 1])


def unpacked(lines: bytes) -> "array[int]":
    return array("I", lines)


def _bare(text: bytes) -> Iterable[bytes]:
    return dict.fromkeys(text.translate(None, _IGNORED).split(b"\n"))


def _packed(lines: Iterable[bytes]) -> bytes:
    return array("I", map(crc32, lines)).tobytes()
