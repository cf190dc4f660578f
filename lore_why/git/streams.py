"""Reads long output from git piece by piece."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import IO

from lore_why.git.repository import GitError, Repository, one_per_line

_BLOCK_BYTES = 1 << 20
_LOOKAHEAD_BYTES = 128
_SMALLEST_PIPE = 512


def sections(
    repo: Repository, args: Iterable[str], lines: Iterable[str], separator: re.Pattern[bytes]
) -> Iterator[bytes]:
    """Git's output for `lines` on its stdin, split. If git fails, GitError follows what it gave."""
    request = one_per_line(lines)
    with _readable(request) as stdin, repo.start(*args, stdin=stdin) as process:
        assert process.stdout
        buffer, searched = bytearray(), 0
        while block := process.stdout.read(_BLOCK_BYTES):
            buffer += block
            start = 0
            for first, end in [found.span() for found in separator.finditer(buffer, searched)]:
                yield bytes(buffer[start:first])
                start = end
            del buffer[:start]
            searched = max(len(buffer) - _LOOKAHEAD_BYTES, 0)
        if buffer:
            yield bytes(buffer)
    if process.returncode:
        raise GitError("git could not read an object; check the repository with `git fsck`.")


def _readable(data: bytes) -> IO[bytes]:
    """Much data needs a file, since git would block on its output while we were still writing."""
    if len(data) <= _SMALLEST_PIPE:
        reader, writer = os.pipe()
        os.write(writer, data)
        os.close(writer)
        return open(reader, "rb")
    import tempfile

    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(data)
    file.seek(0)
    return file
