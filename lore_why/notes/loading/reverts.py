"""Finds the commits that a revert undid, so that their trailers stop holding."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from lore_why.git import messages
from lore_why.git.history import commits_between
from lore_why.git.repository import GitError, Repository

MENTION = '^This reverts commit |^(Revert|Reapply) "'  # a POSIX pattern
_NAMED = re.compile(
    r"^This reverts commit ([0-9a-f]{7,64})\b"
    r"(?:[^\n]*, reversing\s+changes made to ([0-9a-f]{7,64}))?",
    re.MULTILINE,
)
_SUBJECT = re.compile(r'(Revert|Reapply) "(.+)"')
_PULL_REQUEST = re.compile(r" \(#\d+\)$")
_SHORTEST_SHA = 7


class Reverts:
    """Reads the history up to `tip`, but only once it is asked about a revert."""

    def __init__(self, repo: Repository, tip: str) -> None:
        self._repo, self._tip = repo, tip

    def undone_by(self, sha: str, message: str) -> Iterator[str]:
        named = [(self._full(x[1]), x[2]) for x in _NAMED.finditer(message)]
        for commit, mainline in named:
            if commit and mainline:  # a merge takes along all that it brought in
                with suppress(GitError):  # the message may name a commit that is not here
                    yield from commits_between(self._repo, mainline, commit)
            elif commit:
                yield commit
        if not any(commit for commit, _ in named):
            yield from self._by_subject(sha, message)

    def _by_subject(self, sha: str, message: str) -> list[str]:
        """A rebase leaves a stale sha in the message, and a squashed pull request none."""
        if not (found := _SUBJECT.fullmatch(_subject(message))):
            return []
        subject = _subject(found[2]) if found[1] == "Revert" else f'Revert "{found[2]}"'
        places, subjects = self._history
        earlier = [x for x in subjects.get(subject, ()) if places[x] > places[sha]]
        return earlier if len(earlier) == 1 else []

    def _full(self, name: str) -> str | None:
        fitting = [x for x in self._by_start.get(name[:_SHORTEST_SHA], ()) if x.startswith(name)]
        return fitting[0] if len(fitting) == 1 else None

    @cached_property
    def _history(self) -> tuple[dict[str, int], dict[str, list[str]]]:
        """The place of each commit, children first, and the commits that have each subject."""
        places: dict[str, int] = {}
        subjects = defaultdict(list)
        for sha, subject in messages.subjects(self._repo, self._tip).items():
            places[sha] = len(places)
            subjects[_subject(subject)].append(sha)
        return places, subjects

    @cached_property
    def _by_start(self) -> dict[str, list[str]]:
        starts = defaultdict(list)
        for sha in self._history[0]:
            starts[sha[:_SHORTEST_SHA]].append(sha)
        return starts


def _subject(message: str) -> str:
    return _PULL_REQUEST.sub("", message.partition("\n")[0].strip())
