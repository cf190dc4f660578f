"""The refs on a remote. Each clone pushes to one of its own, so pushes cannot conflict.

refs/lore/shared/CLONE holds share.json, and sessions/ID.jsonl for each session.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from lore_why.errors import NewerFormatError
from lore_why.files import read_versioned
from lore_why.git.history import ref_tips
from lore_why.git.objects import Blobs, probe
from lore_why.git.remotes import Peer
from lore_why.git.repository import GitError, Repository
from lore_why.git.trees import Blob, plain_files
from lore_why.git.writing import Person, set_ref
from lore_why.store.archive import slug
from lore_why.store.documents import digest
from lore_why.text import printable, shorten

VERSION = 1
SHARED = "refs/lore/shared"
FETCHED = "refs/lore/remotes"
RESULT = "refs/lore/attributions"  # what `lore ci --push` writes
_MAX_MANIFEST_BYTES = 4 * 1024 * 1024
_DOCUMENT = re.compile(r"([A-Za-z0-9_-]{1,80})\.jsonl")


class ShareManifest(msgspec.Struct):
    version: int
    name: str
    email: str
    withdrawn: set[str] = set()  # tombstones, so that one's other clones do not share them again


def tombstone(key: str) -> str:
    """Stands for a session's `slug` without giving it away."""
    return digest(key.encode(), 16)


@dataclass(slots=True)
class Share:
    """One clone's ref."""

    clone: str
    commit: str  # empty before its first push
    manifest: ShareManifest
    documents: dict[str, Blob]  # by the `slug` of the session's id

    @property
    def ref(self) -> str:
        return f"{SHARED}/{self.clone}"

    @property
    def author(self) -> str:
        return shorten(printable(self.manifest.name), 60) or "an unnamed teammate"

    def belongs_to(self, person: Person) -> bool:
        return self.manifest.email.casefold() == person.email.casefold() != ""


class Remote(Peer):
    """A peer, and the refs that lore keeps on it."""

    def __init__(self, repo: Repository, name: str | None = None) -> None:
        super().__init__(repo, name)
        self.key = slug(self.name)
        self._local = f"{FETCHED}/{self.key}"

    def fetch(self) -> None:
        self.mirror(SHARED, self._local)

    def shares(self) -> tuple[list[Share], dict[str, str]]:
        """As last fetched. With them, what is wrong with each clone's ref that cannot be read."""
        found, problems = [], {}
        tips = ref_tips(self._repo, self._local)
        facts = probe(self._repo, tips.values())
        with Blobs(self._repo) as blobs:
            for ref, commit in tips.items():
                clone = ref.removeprefix(f"{self._local}/")
                try:
                    if facts[commit].kind != "commit":
                        raise ValueError(ref)
                    found.append(self._read(blobs, clone, commit))
                except NewerFormatError as error:
                    problems[clone] = str(error)
                except (ValueError, KeyError, RecursionError, GitError):
                    problems[clone] = (
                        f"{SHARED}/{clone} is not in lore's format, so it was skipped."
                    )
        return found, problems

    def _read(self, blobs: Blobs, clone: str, commit: str) -> Share:
        top = plain_files(self._repo, commit)
        if top["share.json"].size > _MAX_MANIFEST_BYTES:
            raise ValueError("too large")
        data = blobs.read(top["share.json"].id) or b""
        read_versioned(data, f"{SHARED}/{clone}", VERSION)
        manifest = msgspec.json.decode(data, type=ShareManifest)  # json lets bad Unicode pass
        files = plain_files(self._repo, f"{commit}:sessions").items()
        documents = {x[1]: blob for name, blob in files if (x := _DOCUMENT.fullmatch(name))}
        return Share(clone, commit, manifest, documents)

    def push_shares(self, updates: Sequence[tuple[Share, str]]) -> None:
        """Move each ref to a new commit, unless someone has moved it since it was fetched."""
        self.move_refs({share.ref: (share.commit, commit) for share, commit in updates})
        for share, commit in updates:
            set_ref(self._repo, f"{self._local}/{share.clone}", commit)
