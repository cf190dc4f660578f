"""Keeps the content of chosen files out of the archive."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from lore_parsers import paths
from lore_parsers.agent import CallLayout, Record

if TYPE_CHECKING:
    import pathspec

_MAX_PATH = 1024
_NOT_LITERAL = re.compile(r"\[.*\]|[*?/\\\s]|[^\x00-\x7f]")


class PathFilter:
    def __init__(self, patterns: Sequence[str], roots: Sequence[str] = ()) -> None:
        """`patterns` are in gitignore syntax. Raises ValueError for a bad one.

        One of several lines stands by itself: its exceptions (`!`) undo no other pattern.
        `roots` are the repository's known folders. Elsewhere, any folder may be the root.
        """
        self._roots = sorted(map(paths.resolve, roots), key=len, reverse=True)
        self._specs: Sequence[pathspec.GitIgnoreSpec] = ()
        self._lower_specs: Sequence[pathspec.GitIgnoreSpec] = ()
        clues = (_clue(pattern.partition("\n")[0]) for pattern in patterns)
        self._clues = re.compile("|".join(map(re.escape, clues)).lower())
        if patterns:
            from pathspec import GitIgnoreSpec

            lists = [pattern.split("\n") for pattern in patterns if "\n" in pattern]
            lists.append([pattern for pattern in patterns if "\n" not in pattern])
            try:
                self._specs = [GitIgnoreSpec.from_lines(lines) for lines in lists]
                self._lower_specs = [GitIgnoreSpec.from_lines(map(str.lower, x)) for x in lists]
            except ValueError as error:
                raise ValueError(f"an exclusion is not in gitignore syntax: {error}") from None

    def excludes(self, path: str) -> bool:
        """Whether a path, absolute or relative to the repository, is excluded."""
        if not self._specs:
            return False
        path = paths.resolve(path.replace("\\", "/"))
        return self._matches(path, rooted=not (path.startswith("/") or paths.is_windows(path)))

    def apply(self, records: Iterable[Record], layout: CallLayout) -> Iterator[Record]:
        """One transcript's records, in order, without what they hold of excluded files."""
        if not self._specs:
            return iter(records)
        from lore_why.privacy.scrubber import Scrubber

        @lru_cache(maxsize=1 << 16)
        def excluded(path: str, directory: str) -> bool:
            if not path or len(path) > _MAX_PATH:
                return False
            has_clue = self._clues.search(f"{directory}/{path}".lower())
            if not has_clue and not path.startswith("file:"):
                return False  # nearly every word of every command, and far quicker than a match
            folder = "/" if path.endswith("/") else ""
            return self._matches(paths.resolve(path, directory) + folder, rooted=False)

        return map(Scrubber(excluded, layout).scrub, records)

    def _matches(self, path: str, *, rooted: bool) -> bool:
        # There `SECRETS/key` opens `secrets/key`.
        any_case = sys.platform in ("darwin", "win32") or paths.is_windows(path)
        below = (paths.relative(path, root) for root in self._roots)
        if (inside := next((found for found in below if found is not None), None)) is not None:
            path, rooted = inside, True
        parts = path.lstrip("/").split("/")
        suffixes = ["/".join(parts[start:]) for start in range(1 if rooted else len(parts))]
        if any(_last_match_excludes(spec, suffixes) for spec in self._specs):
            return True
        lower = [suffix.lower() for suffix in suffixes]
        return any_case and any(_last_match_excludes(spec, lower) for spec in self._lower_specs)


def _last_match_excludes(spec: "pathspec.GitIgnoreSpec", spellings: list[str]) -> bool:
    results = (spec.check_file(spelling) for spelling in spellings if spelling)
    verdicts = [(found.index, found.include) for found in results if found.index is not None]
    return bool(verdicts and max(verdicts)[1])


def _clue(pattern: str) -> str:
    """Text that every path matching the pattern holds. Empty if there is none."""
    return max(_NOT_LITERAL.split(pattern), key=len)
