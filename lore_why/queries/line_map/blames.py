"""Git's blame of many files at once, derived version by version.

Blaming each file would walk the history once for each. Here one git process gives the hunks of
every plain change, and git is asked about a single step only at a merge or a possible rename.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from lore_why.errors import LoreError
from lore_why.git.blame import Spot, blame_step
from lore_why.git.diffs import bare_patches
from lore_why.git.repository import side_by_side
from lore_why.queries.line_map.splicing import Blamed, Recipe, recipe_of, splice
from lore_why.queries.line_map.versions import Versions
from lore_why.store.commits import blobs_of_change, removed_files, stored_commit
from lore_why.store.line_map import BLAMES, Version, keep, kept
from lore_why.store.workspace import Workspace


class _PlainChange(NamedTuple):
    before: Version  # the file in the commit's only parent
    old_blob: str  # empty for a new file
    new_blob: str


class Blames:
    """For `revision`, which the index must have, and the commits that lead to it."""

    def __init__(self, workspace: Workspace, revision: str) -> None:
        self._workspace, self._repo = workspace, workspace.repo
        self._versions = Versions(workspace, revision)
        self._known: dict[Version, Blamed] = {}
        self._seen: set[Version] = set()
        self._recipes: dict[Version, Recipe] = {}
        self._removed = cache(lambda sha: removed_files(workspace.db, sha))

    def of(self, blobs: Mapping[Version, str]) -> dict[Version, Blamed]:
        """Each file comes with its blob, or "". Those whose past this clone lacks are left out."""
        versions = self._versions.of(blobs)
        self._plan(versions.values())
        new = splice(set(versions.values()) - self._known.keys(), self._recipes, self._known)
        keep(self._workspace.db, BLAMES, {version: _packed(x) for version, x in new.items()})
        self._known |= new
        return {file: self._known[x] for file, x in versions.items() if x in self._known}

    def _plan(self, wanted: Iterable[Version]) -> None:
        """Finds the recipe of every version between these and those that are kept."""
        plain: dict[Version, tuple[Version | None, str]] = {}
        waiting, odd = set(wanted), list[Version]()
        while waiting or odd:
            if not waiting:  # as late as can be, so that many are asked together
                waiting, odd = self._ask_git(odd), []
            changes = {x: self._plain_change(x) for x in waiting if self._is_new(x)}
            odd += (version for version, change in changes.items() if not change)
            before = {x.before: x.old_blob for x in changes.values() if x and x.old_blob}
            earlier, waiting = self._versions.of(before), set()
            for version, change in changes.items():
                if change and not change.old_blob:
                    plain[version] = None, ""
                elif change and (source := earlier.get(change.before)):
                    waiting.add(source)
                    if change.old_blob == change.new_blob:
                        self._recipes[version] = [(source, 0, None)]
                    else:
                        plain[version] = source, change.old_blob
        self._read_hunks(plain)

    def _is_new(self, version: Version) -> bool:
        if version in self._seen:
            return False
        self._seen.add(version)
        if (runs := kept(self._workspace.db, BLAMES, version)) is not None:
            self._known[version] = _unpacked(*runs)
        return runs is None

    def _plain_change(self, version: Version) -> _PlainChange | None:
        """None if git must tell."""
        db, (sha, path) = self._workspace.db, version
        commit, blobs = stored_commit(db, sha), blobs_of_change(db, sha, path)
        # Equal blobs may be a link that became a file, which blame takes for new.
        if not (commit and blobs) or " " in commit.parents or blobs[0] == blobs[1]:
            return None
        old, new = blobs
        if old or not self._removed(sha):
            return _PlainChange((commit.parents, path), old, new)
        renamed = self._removed(sha).get(new, [])
        return _PlainChange((commit.parents, renamed[0]), new, new) if len(renamed) == 1 else None

    def _read_hunks(self, plain: dict[Version, tuple[Version | None, str]]) -> None:
        shas, paths = (sorted({version[n] for version in plain}) for n in (0, 1))
        for done, (sha, patches) in enumerate(bare_patches(self._repo, shas, paths), 1):
            for path, patch in {patch.path: patch for patch in patches}.items():
                source, old_blob = plain.get((sha, path), (None, None))
                if patch.old_blob == old_blob:  # not so if a link became a file
                    self._recipes[sha, path] = recipe_of((sha, path), source, patch.extents())
            self._workspace.progress("Following lines", done, len(shas))
        # What git calls binary has no hunks, and yet it has lines to blame.
        if sources := self._ask_git([x for x in plain if x not in self._recipes]):
            self._plan(sources)

    def _ask_git(self, versions: list[Version]) -> set[Version]:
        """Returns those that they are made from."""

        def step(version: Version) -> Blamed | None:
            try:
                return blame_step(self._repo, *version)
            except LoreError:
                return None

        steps = dict(zip(versions, side_by_side(step, versions), strict=True))
        files = {x[:2] for own, runs in steps.items() for _, x in runs or () if x.sha != own[0]}
        earlier = self._versions.of(dict.fromkeys(files, ""))
        made = earlier | {version: version for version in versions}
        for version, runs in steps.items():
            if runs is not None and all(x[:2] in made for _, x in runs):
                self._recipes[version] = [
                    (made[x[:2]], x.line - 1, x.line - 1 + n) for n, x in runs
                ]
        return set(earlier.values())


def _packed(runs: Blamed) -> object:
    origins = {origin: n for n, origin in enumerate(dict.fromkeys(x[:2] for _, x in runs))}
    return list(origins), [(size, origins[spot[:2]], spot.line) for size, spot in runs]


def _unpacked(origins: list[Version], runs: list[list[int]]) -> Blamed:
    return [(size, Spot(*origins[n], line)) for size, n, line in runs]
