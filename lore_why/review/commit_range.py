"""A range of commits as a pull request shows it: against the point where it left its base."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from lore_matcher.model import FileDiff
from lore_why.errors import LoreError
from lore_why.git import history
from lore_why.git.changes import changes_between
from lore_why.git.diffs import range_patches
from lore_why.git.patches import Patch
from lore_why.git.repository import GitError, Repository

if TYPE_CHECKING:
    from unidiff.patch import Line

_USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_DEEPEN = "run `git fetch --unshallow` (in GitHub Actions, check out with `fetch-depth: 0`)"


class Range(NamedTuple):
    base: str
    head: str
    merge_base: str
    commits: list[str]  # oldest first


@dataclass(slots=True)
class ChangedFile:
    path: str
    old_path: str
    rewritten: bool  # false if only its name or mode changed
    diff: FileDiff | None = None  # none without lines: a binary file, a submodule, a new name
    added: list[int] = field(default_factory=list)
    deleted: list[int] = field(default_factory=list)
    neighbours: list[int] = field(default_factory=list)  # old lines next to an added one
    landings: dict[int, int] = field(default_factory=dict)  # by old line in a hunk, a new one

    @property
    def first_change(self) -> int:
        """As the head numbers it. Zero if the head has no line there."""
        return min([*self.added[:1], *(self.landings[x] for x in self.deleted[:1])], default=0)


def resolve_range(repo: Repository, text: str | None) -> Range:
    """BASE..HEAD, BASE...HEAD, BASE alone, COMMIT^! for one commit, or MERGE^- for a branch."""
    if not text:
        text = next((name for name in _USUAL_BASES if repo.commit_id(name)), None)
        if text is None:
            raise LoreError(
                "There is no main or master to compare with; name a range, BASE..HEAD.", "not-found"
            )
    if one := re.fullmatch(r"(.+)\^(?:!|-(\d*))", text):
        text = f"{one[1]}^{one[2] or ''}..{one[1]}"
    left, _, right = text.partition("..." if "..." in text else "..")
    base, head = (_commit(repo, name or "HEAD") for name in (left, right))
    merge_base = history.merge_base(repo, base, head)
    commits = history.commits_between(repo, base, head)
    if repo.shallow_boundary() & set(commits) or (not merge_base and repo.shallow_boundary()):
        raise LoreError(
            f"The clone is shallow and lacks part of {text}; {_DEEPEN}.", "incomplete-clone"
        )
    if not merge_base:
        raise LoreError(
            f"The two ends of {text} share no history; name a base that they share.", "invalid"
        )
    return Range(base, head, merge_base, commits)


def _commit(repo: Repository, name: str) -> str:
    if repo.shallow_boundary() and not repo.commit_id(name):
        raise LoreError(
            f"{name} names no commit in this shallow clone; {_DEEPEN}.", "incomplete-clone"
        )
    if name.endswith("^") and repo.commit_id(name[:-1]) and not repo.commit_id(name):
        raise LoreError(
            f"{name[:-1]} is a first commit, so it has no base; `lore blame` reads it.", "invalid"
        )
    return repo.require_commit(name)


def changed_files(repo: Repository, span: Range) -> list[ChangedFile]:
    """Without the files of notes and entities, which are reviewed as what they say."""
    try:
        changes = changes_between(repo, span.merge_base, span.head)
        patches = {patch.path: patch for patch in range_patches(repo, span.merge_base, span.head)}
    except GitError as error:
        raise LoreError(
            f"This clone lacks files of the range; run `git diff {span.merge_base[:12]} "
            f"{span.head[:12]}` once to fetch them.",
            "incomplete-clone",
        ) from error
    return [
        _with_lines(ChangedFile(change.new, change.old, change.rewritten), patches.get(change.new))
        for change in changes
        if not (_is_memory(change.new) and _is_memory(change.old))
    ]


def _is_memory(path: str) -> bool:
    return path.startswith((".lore/notes/", ".lore/entities/"))


def _with_lines(file: ChangedFile, patch: Patch | None) -> ChangedFile:
    if not patch:
        return file
    file.diff = patch.for_matching()
    if not patch.old_blob:  # new files are most of a huge range, and need no reading
        file.added = list(range(1, patch.added + 1))
        return file
    for _, lines in patch.hunks(range(patch.rows)):
        file.landings |= _landings(lines)
        for at, line in enumerate(lines):
            old, new = line.source_line_no or 0, line.target_line_no or 0
            if line.is_added:
                file.added.append(new)
            elif line.is_removed:
                file.deleted.append(old)
            elif any(near.is_added for near in lines[max(at - 1, 0) : at + 2]):
                file.neighbours.append(old)
    return file


def _landings(hunk: "list[Line]") -> dict[int, int]:
    """A removed line lands on the one that now follows, or else on the hunk's last."""
    found, new = {}, max(line.target_line_no or 0 for line in hunk)
    for line in reversed(hunk):
        new = line.target_line_no or new
        if line.source_line_no:
            found[line.source_line_no] = new
    return found
