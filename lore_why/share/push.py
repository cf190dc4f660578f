"""Plans what a push changes on the remote, so that it can be shown first, and carries it out."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from lore_why.errors import LoreError, NewerFormatError
from lore_why.git import writing
from lore_why.git.objects import Blobs
from lore_why.queries.freshness import ensure_compared
from lore_why.queries.sessions import find_session
from lore_why.scan.run import scan
from lore_why.share import remote as refs
from lore_why.share.cleaning import clean_document
from lore_why.share.drafting import Drafter
from lore_why.share.remote import Remote, Share, ShareManifest, tombstone
from lore_why.store.archive import slug
from lore_why.store.commits import commits_in_state
from lore_why.store.documents import MAX_BYTES, BadDocumentError, SharedDocument, decode
from lore_why.store.sessions import own_sessions
from lore_why.store.withholding import changing_state, withhold
from lore_why.store.workspace import Workspace
from lore_why.text import count


@dataclass(slots=True)
class Outgoing:
    document: SharedDocument
    data: bytes
    earlier: SharedDocument | None  # what the remote has of the session
    share: Share


@dataclass(slots=True)
class Plan:
    remote: Remote
    person: writing.Person
    own: Share
    shares: list[Share]  # all of this person's, `own` included
    kept_back: set[str]  # tombstones
    released: set[str]  # tombstones
    removed: set[str]  # slugs
    hidden: set[str]  # those of them that come back when the repository drops its rule
    outgoing: list[Outgoing] = field(default_factory=list)
    unchanged: int = 0
    unpushed: set[str] = field(default_factory=set)  # explained commits that the remote lacks
    warnings: list[str] = field(default_factory=list)


def plan_withdrawal(workspace: Workspace, remote: Remote) -> Plan:
    """Takes back what is withheld, forgotten or excluded, whichever of one's clones shared it."""
    person = writing.identity(workspace.repo)
    remote.fetch()
    shares, problems = remote.shares()
    with changing_state(workspace.private_folder) as state:
        pass  # this gives the clone its name
    if state.clone in problems:
        raise LoreError(
            f"{refs.SHARED}/{state.clone} on {remote.name} is damaged or from a newer lore; "
            "upgrade lore-why, or remove the ref with `git push --delete`.",
            "damaged",
        )
    mine = [share for share in shares if share.clone == state.clone or share.belongs_to(person)]
    own = next((share for share in mine if share.clone == state.clone), None)
    if own is None:
        mine.append(own := Share(state.clone, "", ShareManifest(refs.VERSION, *person), {}))
    released = set(map(_tombstone_of, state.released))
    policy, published = workspace.policy, {name for share in mine for name in share.documents}
    refused = state.withheld | policy.forgotten | set(filter(policy.refuses_session, published))
    kept_back = set(map(_tombstone_of, refused))
    kept_back |= {name for share in mine for name in share.manifest.withdrawn} - released
    removed = {name for name in published if tombstone(name) in kept_back}
    hidden = set(filter(policy.hides_session, published - removed))
    return Plan(
        remote, person, own, mine, kept_back, released - kept_back, removed | hidden, hidden
    )


def _tombstone_of(session_id: str) -> str:
    return tombstone(slug(session_id))


def withdraw(workspace: Workspace, remote: Remote, names: Collection[str]) -> list[str]:
    """Returns what was taken off the remote. A session need no longer be in this clone."""
    plan = plan_withdrawal(workspace, remote)
    published = {key for share in plan.shares for key in share.documents}
    theirs = {key: share.author for share in remote.shares()[0] for key in share.documents}
    sessions = []
    for name in names:
        fitting = sorted(key for key in published if name and key.startswith(name))
        session = find_session(workspace, name) or (fitting[0] if len(fitting) == 1 else None)
        if session is None:
            raise LoreError(
                f"{name} names no one session of yours; `lore sessions` lists them.", "not-found"
            )
        if slug(session) in theirs.keys() - published:
            raise LoreError(
                f"Session {session} was shared by {theirs[slug(session)]}, under another email "
                "than yours; ask them to withdraw it, or drop your copy with `lore forget`.",
                "refused",
            )
        sessions.append(session)
    withhold(workspace.private_folder, sessions)
    plan.removed |= published.intersection(map(slug, sessions))
    plan.hidden -= set(map(slug, sessions))
    plan.released -= set(map(_tombstone_of, sessions))
    carry_out(workspace, plan)
    return sorted(plan.removed)


def plan_push(
    workspace: Workspace, remote: Remote, *, whole: Collection[str] = (), unpushed: bool = False
) -> Plan:
    """`whole` names sessions to share in full. `unpushed` adds commits that the remote lacks."""
    warnings = scan(workspace).warnings  # it learns what the user's other clones withhold
    ensure_compared(workspace)
    plan = plan_withdrawal(workspace, remote)
    plan.warnings = warnings
    db = workspace.db
    sessions = [session.id for session in own_sessions(db)]
    kept_back = {name for name in sessions if _tombstone_of(name) in plan.kept_back}
    for name in whole:
        if name not in sessions:
            raise LoreError(
                f"Session {name} was pulled; only its author can share more of it.", "refused"
            )
        if name in kept_back:
            raise LoreError(
                f"Session {name} is withheld; run `lore share withhold --undo` on it.", "refused"
            )
    published = _published(workspace, plan.own)
    earlier = {name: published.pop(slug(name)) for name in sessions if slug(name) in published}
    known = set(commits_in_state(db, "matched"))
    on_remote = remote.commits()
    # What was shared with --include-unpushed is not taken back by a push without it.
    shared = {run.sha for each in earlier.values() for edit in each.edits for run in edit.runs}
    drafter = Drafter(workspace, on_remote | shared | (known if unpushed else set()), kept_back)
    for draft in drafter.documents({*whole, *(x for x in earlier if earlier[x].heading.whole)}):
        before = earlier.get(draft.heading.id)
        if before:
            _keep_unknown(draft, before, known)
        if before or draft.edits or draft.commits or draft.steps:
            _add(workspace, plan, draft, before)
    drafted = list(plan.outgoing)
    _clean_again(workspace, plan, plan.own, published)
    for share in plan.shares:
        if share is not plan.own:
            with suppress(NewerFormatError):  # that clone's own lore sees to it
                _clean_again(workspace, plan, share, _published(workspace, share))
    leaving = {run.sha for x in drafted for edit in x.document.edits for run in edit.runs}
    plan.unpushed = leaving - on_remote - shared if unpushed else drafter.unpushed
    return plan


def _published(workspace: Workspace, share: Share) -> dict[str, SharedDocument]:
    """By slug. One that cannot be read is written anew if this clone has its session."""
    found = {}
    with Blobs(workspace.repo) as blobs:
        for key, blob in share.documents.items():
            with suppress(BadDocumentError):
                if blob.size <= MAX_BYTES:
                    found[key] = decode(blobs.read(blob.id) or b"")
    return {key: each for key, each in found.items() if slug(each.heading.id) == key}


def _clean_again(
    workspace: Workspace, plan: Plan, share: Share, documents: dict[str, SharedDocument]
) -> None:
    """A new pattern or excluded path also reaches what this clone cannot draft again."""
    for key, before in documents.items():
        if key not in plan.removed:
            document = clean_document(workspace.policy, data := before.encode())
            if (cleaned := document.encode()) != data:
                plan.outgoing.append(Outgoing(document, cleaned, before, share))


def _keep_unknown(draft: SharedDocument, before: SharedDocument, known: set[str]) -> None:
    """A branch that is deleted here may be alive elsewhere, or about to come back squashed."""
    drafted = {(edit.time, edit.path) for edit in draft.edits}
    for edit in before.edits:
        if (edit.time, edit.path) not in drafted and known.isdisjoint(x.sha for x in edit.runs):
            draft.edits.append(edit)
    draft.edits.sort(key=lambda edit: (edit.time, edit.id, edit.path))
    draft.passages = before.passages | draft.passages
    made = {(commit.time, commit.subject): commit for commit in (*before.commits, *draft.commits)}
    draft.commits = [made[key] for key in sorted(made)]


def _add(
    workspace: Workspace, plan: Plan, draft: SharedDocument, before: SharedDocument | None
) -> None:
    name = draft.heading.id
    try:
        document = clean_document(workspace.policy, draft.encode())
    except BadDocumentError:
        plan.warnings.append(f"Session {name} stays here: its id has characters that lore refuses.")
        return
    data = document.encode()
    if document.skipped:
        left_out = count(document.skipped, "record")
        plan.warnings.append(f"Left out {left_out} of session {name} that teammates would refuse.")
    if len(data) > MAX_BYTES:
        plan.warnings.append(f"Session {name} stays here: it is over {MAX_BYTES >> 20} MB.")
    elif before and before.encode() == data:
        plan.unchanged += 1
    else:
        plan.outgoing.append(Outgoing(document, data, before, plan.own))


def carry_out(workspace: Workspace, plan: Plan) -> None:
    updates = []
    for share in plan.shares:
        outgoing = [each for each in plan.outgoing if each.share is share]
        gone = share.documents.keys() & plan.removed
        if outgoing or gone or share.manifest.withdrawn & plan.released:
            updates.append((share, _next_commit(workspace, plan, share, outgoing, gone)))
    if updates:
        plan.remote.push_shares(updates)
    with changing_state(workspace.private_folder) as state:
        state.released = {x for x in state.released if _tombstone_of(x) not in plan.released}
    if plan.removed:
        plan.remote.delete_ref(refs.RESULT)  # it names those sessions; the next job writes it anew


def _next_commit(
    workspace: Workspace, plan: Plan, share: Share, outgoing: list[Outgoing], gone: set[str]
) -> str:
    repo = workspace.repo
    withdrawn = (share.manifest.withdrawn | set(map(tombstone, gone - plan.hidden))) - plan.released
    manifest = ShareManifest(refs.VERSION, *plan.person, withdrawn)
    contents = [msgspec.json.encode(manifest, order="deterministic"), *(x.data for x in outgoing)]
    manifest_blob, *blobs = writing.store_blobs(repo, contents)
    documents = {name: blob.id for name, blob in share.documents.items() if name not in gone}
    documents.update(zip((slug(x.document.heading.id) for x in outgoing), blobs, strict=True))
    folder = writing.store_tree(repo, {f"{name}.jsonl": blob for name, blob in documents.items()})
    tree = writing.store_tree(repo, {"share.json": manifest_blob}, {"sessions": folder})
    # A parent spares sending everything again, but would keep what is taken back within reach.
    afresh = gone or any(map(_takes_back, outgoing))
    message = f"Share {count(len(documents), 'session')}"
    return writing.store_commit(repo, tree, plan.person, message, "" if afresh else share.commit)


def _takes_back(outgoing: Outgoing) -> bool:
    earlier = outgoing.earlier.encode().split(b"\n") if outgoing.earlier else []
    return not set(outgoing.data.split(b"\n")).issuperset(earlier)
