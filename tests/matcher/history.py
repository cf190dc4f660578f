"""Edits and a commit of the file `a`, made up in memory."""

from lore_matcher.borrowing import borrowed_lines
from lore_matcher.edits import Candidate, Shelf
from lore_matcher.match import match_commit
from lore_matcher.model import Commit, FileDiff
from lore_parsers.events import Edit, Hunk

NOW = 1_800_000_000


class Memory:
    """A library of edits, each (session, seconds from now, path, added, removed)."""

    def __init__(self, made, old_lines=()):
        self.old_text = "\n".join(old_lines).encode()
        self.edits = []
        for session in {each[0] for each in made}:
            own = {n: as_edit(*rest) for n, (name, *rest) in enumerate(made) if name == session}
            borrowed = borrowed_lines(list(own.values()))
            for place, (number, edit) in enumerate(own.items()):
                self.edits.append(Candidate(str(number), session, edit, borrowed.get(place)))

    def at(self, path):
        return Shelf(edit for edit in self.edits if edit.path == path)

    def scripted(self, start, end):
        return []

    def during(self, start, end):
        return [Shelf(self.edits)]

    def before(self, path):
        return self.old_text

    def after(self, path):
        return b""


def as_edit(offset, path, added, removed):
    hunks = [Hunk(added, removed, [], [])]
    return Edit(time=NOW + offset, path=path, tool="Edit", hunks=hunks, substitutions=[])


def commit_of(rows, made_by=()):
    marks = "@" + "".join(mark for mark, _ in rows)
    text = "\n".join(["", *(line for _, line in rows)])
    diff = FileDiff("a", "a", marks.encode(), text.encode(), [(1, 1)], previous_change=NOW - 9000)
    return Commit(NOW, NOW, [diff], frozenset(made_by))


def match(commit, made, old_lines=()):
    memory = Memory(made, old_lines)
    return match_commit(commit, memory, memory)


def credited(found):
    return [number for run in found for number in range(run.first, run.last + 1)]
