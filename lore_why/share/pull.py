"""Makes the archive hold what teammates share now, and nothing that they have withdrawn."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from lore_why.errors import LoreError
from lore_why.git.history import author_emails
from lore_why.git.objects import Blobs
from lore_why.git.remotes import remote_names
from lore_why.git.trees import Blob
from lore_why.scan.cleaning import PrivacyRules
from lore_why.scan.run import scan_lock
from lore_why.share.cleaning import clean_document
from lore_why.share.remote import Remote, Share
from lore_why.store.archive import Archive, DamagedArchiveError, Header, file_name, slug
from lore_why.store.documents import MAX_BYTES, BadDocumentError, decode
from lore_why.store.index import erase
from lore_why.store.workspace import Workspace
from lore_why.text import count

# Git packs repeated content into next to nothing, so the download's size bounds neither.
_MAX_REF_BYTES = 2 * 1024**3
_MAX_REF_SESSIONS = 100_000


@dataclass(slots=True)
class Pulled:
    remote: str
    sessions: int = 0  # that are now here from this remote
    added: int = 0
    updated: int = 0
    withdrawn: int = 0
    people: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def pull(workspace: Workspace, remote: Remote) -> Pulled:
    """The next scan matches what was pulled."""
    remote.fetch()
    with scan_lock(workspace), Blobs(workspace.repo) as blobs:
        return _Pull(workspace, remote, blobs).run()


class _Pull:
    def __init__(self, workspace: Workspace, remote: Remote, blobs: Blobs) -> None:
        self._workspace, self._remote, self._blobs = workspace, remote, blobs
        self._archive = Archive(workspace.private_folder)
        self._policy = PrivacyRules.of(workspace.policy, {}).digest
        self._unwanted = set(map(slug, workspace.policy.forgotten))
        self._held: dict[tuple[str, str], tuple[str, Header]] = {}  # by clone and session
        self._authors: dict[str, str] = {}
        self._report = Pulled(remote.name)

    def run(self) -> Pulled:
        shares, problems = self._remote.shares()
        self._report.warnings += problems.values()
        self._take_stock({share.clone for share in shares})
        offers = {key for share in shares for key in share.documents}
        self._unwanted.update(filter(self._workspace.policy.refuses_session, offers))
        before = {key for _, key in self._held} - self._unwanted
        offered = {(share.clone, key) for share in shares for key in share.documents}
        # A ref that cannot be read now has not withdrawn anything.
        gone = [place for place in self._held.keys() - offered if place[0] not in problems]
        gone += (x for x in self._held.keys() & offered if x[1] in self._unwanted)
        if gone:
            erase(self._workspace.db)  # deleted rows would linger in the file
        for place in gone:
            (self._archive.folder / self._held.pop(place)[0]).unlink()
        self._authors.update((key, x.shared_by) for (_, key), (_, x) in self._held.items())
        self._authors = self._likeliest_authors(shares) | self._authors
        changed = {key for share in shares for key in self._take_share(share)}
        now, report = {key for _, key in self._held}, self._report
        report.sessions, report.added = len(now), len(now - before)
        report.updated, report.withdrawn = len(changed & before), len(before - now)
        report.people = sorted({header.shared_by for _, header in self._held.values()})
        return report

    def _take_stock(self, clones: set[str]) -> None:
        """What came from these clones through a remote since renamed is now this remote's."""
        remotes = set(map(slug, remote_names(self._workspace.repo)))
        for key, names in self._archive.listing().items():
            for name in names:
                try:
                    header = self._archive.header(name)
                except DamagedArchiveError:
                    continue  # a scan reports it
                remote, _, clone = header.source.partition("/")
                if not header.shared_by:
                    self._unwanted.add(key)
                elif remote == self._remote.key or (clone in clones and remote not in remotes):
                    self._held[clone, key] = name, header
                else:
                    self._authors[key] = header.shared_by

    def _likeliest_authors(self, shares: list[Share]) -> dict[str, str]:
        """Of several names on a new session, the one that made most of the commits it explains."""
        claims = defaultdict(list)
        for share in shares:
            for key in share.documents.keys() - self._authors.keys() - self._unwanted:
                claims[key].append(share)
        return {
            key: max(rivals, key=partial(self._commits_made, key)).author
            for key, rivals in claims.items()
            if len({share.author for share in rivals}) > 1
        }

    def _commits_made(self, key: str, share: Share) -> int:
        blob = share.documents[key]
        try:
            document = decode(self._read(blob))
        except LoreError:
            return -1
        shas = {run.sha for edit in document.edits for run in edit.runs}
        emails = map(str.casefold, author_emails(self._workspace.repo, shas))
        return list(emails).count(share.manifest.email.casefold())

    def _read(self, blob: Blob) -> bytes:
        if blob.size > MAX_BYTES:
            raise BadDocumentError(f"It is over {MAX_BYTES >> 20} MB.")
        return self._blobs.read(blob.id) or b""

    def _take_share(self, share: Share) -> list[str]:
        """Returns the sessions that changed."""
        size = sum(min(blob.size, MAX_BYTES) for blob in share.documents.values())
        if size > _MAX_REF_BYTES or len(share.documents) > _MAX_REF_SESSIONS:
            self._report.warnings.append(f"{share.ref} is too large, so it was skipped.")
            return []
        changed = []
        for done, (key, blob) in enumerate(share.documents.items(), 1):
            held = self._held.get((share.clone, key))
            if key not in self._unwanted and not (held and held[1].stamp == self._stamp(blob)):
                try:
                    self._take(share, key, blob)
                    changed.append(key)
                except LoreError as error:
                    self._report.warnings.append(f"Skipped {share.author}'s session {key}. {error}")
            self._workspace.progress(f"Reading {share.author}'s", done, len(share.documents))
        return changed

    def _stamp(self, blob: Blob) -> str:
        return f"{blob.id} {self._policy}"

    def _take(self, share: Share, key: str, blob: Blob) -> None:
        author = self._authors.get(key, share.author)
        if author != share.author and (share.clone, key) not in self._held:
            raise BadDocumentError(f"{author} has shared a session with that id too.")
        document = clean_document(self._workspace.policy.erasing, self._read(blob))
        session_id, agent = document.heading.id, document.heading.agent
        if slug(session_id) != key:
            raise BadDocumentError("It names another session than its file does.")
        if document.skipped:
            invalid = count(document.skipped, "invalid record")
            self._report.warnings.append(f"Skipped {invalid} in {share.author}'s session {key}.")
        source = f"{self._remote.key}/{share.clone}"
        header = Header(agent, session_id, f"shared/{source}", source, self._stamp(blob))
        header.policy, header.shared_by = self._policy, share.author
        with self._archive.writing(header) as writer:
            writer.write(document.encode())
        name = file_name(agent, session_id, header.name)
        if (held := self._held.get((share.clone, key))) and held[0] != name:
            (self._archive.folder / held[0]).unlink()
        self._held[share.clone, key], self._authors[key] = (name, header), share.author
