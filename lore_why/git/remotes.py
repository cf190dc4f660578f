"""Talks to another repository. These are lore's only calls of git that may use the network."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lore_why.errors import LoreError
from lore_why.git.gitpython import gitpython
from lore_why.git.history import reachable, ref_tips
from lore_why.git.repository import GitError, Repository

if TYPE_CHECKING:
    from git import Git

# A pre-push hook is written for code, and may itself run `lore share push`.
_PUSH = ("--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
_FETCH = ("--quiet", "--no-tags", "--no-filter", "--no-recurse-submodules", "--no-write-fetch-head")
_WRITE = "write to refs/lore/ on"


def remote_names(repo: Repository) -> list[str]:
    with gitpython(repo.root) as git:
        return str(git.remote()).split()


class Peer:
    """A repository to fetch from and push to."""

    def __init__(self, repo: Repository, name: str | None = None) -> None:
        """`name` is a remote's, or a URL. Without one it is origin, or the only remote."""
        self._repo, known = repo, remote_names(repo)
        if name is None and "origin" not in known and len(known) != 1:
            cause = "several remotes and no origin" if known else "no remote"
            raise LoreError(
                f"This repository has {cause}; pass --remote NAME or --remote URL.", "settings"
            )
        target = name if name is not None else ("origin" if "origin" in known else known[0])
        if target not in known and os.path.exists(target):
            target = os.path.abspath(target)
        elif target[:1] in ("", "-") or (target not in known and ":" not in target):
            raise LoreError(
                f"{target!r} is neither a remote nor a URL; see `git remote -v`.", "invalid"
            )
        self._target = target
        self.name = re.sub(r"(?<=://)[^/]*@", "", target)  # a URL may hold a password

    def mirror(self, theirs: str, ours: str) -> None:
        """Make the refs below `ours` a copy of the peer's below `theirs`."""
        with self._git() as git:
            git.fetch(*_FETCH, self._target, f"+{theirs}/*:{ours}/*", prune=True, refmap="")

    def move_refs(self, moves: Mapping[str, tuple[str, str]]) -> None:
        """Each from one commit to another, unless it is elsewhere by now. A new ref is at ""."""
        leases = [f"{ref}:{old}" for ref, (old, _) in moves.items()]
        refspecs = [f"{new}:{ref}" for ref, (_, new) in moves.items()]
        with self._git(_WRITE) as git:
            git.push(*_PUSH, self._target, refspecs, force_with_lease=leases)

    def overwrite_ref(self, ref: str, commit: str) -> None:
        with self._git(_WRITE) as git:
            git.push(*_PUSH, self._target, f"{commit}:{ref}", force=True)

    def delete_ref(self, ref: str) -> None:
        if self._listed(ref):
            with self._git(_WRITE) as git:
                git.push(*_PUSH, self._target, ref, delete=True)

    def commits(self) -> set[str]:
        """The commits here that the peer's branches and tags hold, or held when last fetched."""
        listed = self._listed(heads=True, tags=True)
        fetched = ref_tips(self._repo, f"refs/remotes/{self._target}/")
        held = set(reachable(self._repo, [*listed.values(), *fetched.values()]))
        branches = {tip for ref, tip in listed.items() if ref.startswith("refs/heads/")}
        if not fetched and not branches <= held:
            held.update(reachable(self._repo, self._in_common()))
        return held

    def _listed(self, *refs: str, **kinds: bool) -> dict[str, str]:
        with self._git() as git:
            # The user chose the URL, and it may be that of a remote helper.
            listing = git.ls_remote(self._target, *refs, allow_unsafe_protocols=True, **kinds)
        return {ref: tip for tip, ref in re.findall(r"(\w+)\t(.+)", str(listing))}

    def _in_common(self) -> list[str]:
        """A peer that was never fetched, and has moved on, is asked which of ours it has."""
        ours = ["HEAD", "refs/heads/*"]
        try:
            with self._git() as git:
                common = git.fetch(self._target, negotiate_only=True, negotiation_tip=ours)
        except LoreError:
            return []  # git before 2.32, or a server that cannot
        return str(common).split()

    @contextmanager
    def _git(self, need: str = "reach") -> Iterator[Git]:
        try:
            with gitpython(self._repo.root, network=True) as git:
                yield git
        except GitError as error:
            cause = str(error).rstrip(".").replace(self._target, self.name)
            raise LoreError(
                f"{cause}; check that you can {need} {self.name}, and try again.", "remote"
            ) from None
