"""Reads files as of a commit, through one git process."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen

    from lore_why.git.repository import Repository


class Blobs:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._process: Popen[bytes] | None = None

    def __enter__(self) -> Blobs:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError):
                process.communicate()

    def read(self, name: str) -> bytes | None:
        """The content of a blob id or `commit:path`. None if there is none, or it is not here."""
        if "\n" in name:
            return self._repo.run("cat-file", "blob", name, check=False) or None
        process = self._process = self._process or self._repo.start("cat-file", "--batch")
        assert process.stdin
        assert process.stdout
        process.stdin.write(os.fsencode(name) + b"\n")
        process.stdin.flush()
        header = process.stdout.readline().split()
        if not header:  # in a partial clone, git ends at an object that it may not fetch
            self.close()
        if len(header) != 3 or not header[2].isdigit():
            return None
        content = process.stdout.read(int(header[2]) + 1)[:-1]
        return content if header[1] == b"blob" else None
