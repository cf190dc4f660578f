"""Finds the commit that made a file what it is in some other commit."""

from collections.abc import Mapping
from functools import cache, cached_property

from lore_why.git.history import commits_changing, reachable
from lore_why.git.objects import object_ids
from lore_why.git.repository import side_by_side
from lore_why.store.commits import commits_bringing, stored_commit
from lore_why.store.line_map import VERSIONS, Version, keep, kept
from lore_why.store.workspace import Workspace


class Versions:
    """Content tells, unless several of the commits that lead to `revision` brought the same."""

    def __init__(self, workspace: Workspace, revision: str) -> None:
        self._workspace, self._revision = workspace, revision
        self._parents = cache(self._read_parents)

    def of(self, blobs: Mapping[Version, str]) -> dict[Version, Version]:
        """Each file comes with its blob, or with "" if that is not at hand."""
        repo, db = self._workspace.repo, self._workspace.db
        names = {file: ":".join(file) for file, blob in blobs.items() if not blob}
        ids = object_ids(repo, [name for name in names.values() if "\n" not in name])
        found, doubtful = {}, {}
        for file, blob in blobs.items():
            commit, path = file
            shas = set(commits_bringing(db, path, blob or ids.get(names[file], "")))
            if len(shas) > 1:
                shas &= self._ancestors
            if len(shas) == 1:
                found[file] = shas.pop(), path
            elif (stop := self._back_to_merge(commit, shas)) in shas:
                found[file] = stop, path
            else:
                doubtful[file] = stop, path
        told = self._by_git(set(doubtful.values()))
        return found | {file: (told[x], file[1]) for file, x in doubtful.items() if x in told}

    def _back_to_merge(self, commit: str, shas: set[str]) -> str:
        """Or to one of `shas`. Later commits come to the same merge, so git is asked only once."""
        while shas and commit not in shas and len(parents := self._parents(commit)) == 1:
            [commit] = parents
        return commit

    def _by_git(self, files: set[Version]) -> dict[Version, str]:
        repo, db = self._workspace.repo, self._workspace.db
        known = {file: sha for file in files if (sha := kept(db, VERSIONS, file))}
        rest = list(files - known.keys())
        answers = side_by_side(lambda file: commits_changing(repo, file[1], file[0], 1), rest)
        new = {file: shas[0] for file, shas in zip(rest, answers, strict=True) if shas}
        keep(db, VERSIONS, new)
        return known | new

    def _read_parents(self, sha: str) -> list[str]:
        commit = stored_commit(self._workspace.db, sha)
        return commit.parents.split() if commit else []

    @cached_property
    def _ancestors(self) -> set[str]:
        return set(reachable(self._workspace.repo, [self._revision]))
