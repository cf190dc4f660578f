"""Commits that are dated before the edits which wrote them, as in a virtual machine that slept."""

import re
from dataclasses import dataclass
from posixpath import basename
from sqlite3 import Connection

from lore_matcher.cells import unfolded_text
from lore_matcher.edits import Candidate
from lore_matcher.keys import keys_of, line_keys
from lore_matcher.model import CLOCK_SLACK, SLOWEST_CLOCK
from lore_why.git.history import CommitInfo
from lore_why.git.objects import Blobs
from lore_why.store.commits import changes_during
from lore_why.store.makers import printed_during
from lore_why.store.steps import seen_between

_REPLACES_FILES = re.compile(
    r"\bgit\b[^;&|\n]* (?:(?:checkout|switch)\b(?! -[bc] \S+ *(?:$|[;&|\n]))|reset|restore|revert)"
)


def on_the_makers_clock(db: Connection, commit: CommitInfo) -> CommitInfo:
    """A session that saw git print the commit's id shows when it was really made."""
    started, ended = printed_during(db, commit.sha) or (0, 0)
    if started <= commit.commit_time + CLOCK_SLACK:
        return commit
    lag = int(ended) - commit.commit_time
    return commit._replace(author_time=commit.author_time + lag, commit_time=int(ended))


@dataclass(slots=True)
class Retyping:
    """Tells a session that wrote a commit's lines again from one whose clock was ahead of it."""

    db: Connection
    blobs: Blobs
    commit: CommitInfo

    def __call__(self, edit: Candidate, keys: set[bytes]) -> bool:
        return self._had_come_across(edit, keys) or self._is_in_another_commit(edit, keys)

    def _had_come_across(self, edit: Candidate, keys: set[bytes]) -> bool:
        """It was shown the commit or its lines, or a command may have taken them away."""
        commands, shown = seen_between(self.db, edit.session, self.commit.commit_time, edit.time)
        removal = re.compile(rf"\b(?:rm|mv)\s[^;&|\n]*{re.escape(basename(edit.path))}")
        if any(_REPLACES_FILES.search(x) or removal.search(x) for x in commands):
            return True
        if any(self.commit.sha[:7] in text for text in (*commands, *shown)):
            return True
        text = b"\n".join(keys_of(shown))
        return sum(key in text for key in keys) >= min(len(keys), 2)

    def _is_in_another_commit(self, edit: Candidate, keys: set[bytes]) -> bool:
        """One removed the lines before the edit, or added them after it."""

        def has_lines(blob: str) -> bool:
            content = unfolded_text(edit.path, self.blobs.read(blob) or b"") if blob else b""
            return 2 * len(keys.intersection(line_keys(content))) > len(keys)

        period = self.commit.commit_time, edit.time + SLOWEST_CLOCK
        for time, change in changes_during(self.db, edit.path, *period):
            with_lines, without = change.old_blob, change.new_blob
            if time + CLOCK_SLACK >= edit.time:
                with_lines, without = without, with_lines
            if change.sha != self.commit.sha and not has_lines(without) and has_lines(with_lines):
                return True
        return False
