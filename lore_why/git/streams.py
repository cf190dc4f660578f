"""Reads long output from git piece by piece."""

import re
import tempfile
from collections.abc import Iterable, Iterator

from lore_why.git.repository import GitError, Repository

_BLOCK_BYTES = 1 << 20
_LOOKAHEAD_BYTES = 128


def sections(
    repo: Repository, args: Iterable[str], lines: Iterable[str], separator: re.Pattern[bytes]
) -> Iterator[bytes]:
    """Git's output for `lines` on its stdin, split. If git fails, GitError follows what it gave."""
    # A file, since git would block on a full pipe while we were still writing to it.
    with tempfile.TemporaryFile() as stdin:
        stdin.write("".join(f"{line}\n" for line in lines).encode())
        stdin.seek(0)
        with repo.start(*args, stdin=stdin) as process:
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
