"""What a push would share, and what is shared already, as answers give it."""

from dataclasses import dataclass

from lore_why.git.history import author_names, ref_tips
from lore_why.git.objects import probe
from lore_why.share.push import Outgoing, Plan
from lore_why.share.remote import FETCHED, Remote
from lore_why.share.screening import Finding, Spoken, screen
from lore_why.store.archive import slug
from lore_why.store.documents import SEAM, SharedDocument, SharedPassage, SharedStep
from lore_why.store.withholding import load_state
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time


@dataclass(slots=True)
class Quote:
    turn: int
    role: str  # "user", "assistant", or "command" with its output
    kind: str
    text: str


@dataclass(slots=True)
class Leaving:
    session_id: str
    agent: str
    date: str
    whole: bool
    update: bool  # some of it has been shared before
    title: str
    files: list[str]
    lines: int
    commits: list[str]
    size: int
    quotes: list[Quote]  # all the text of the conversation that the remote does not have yet


@dataclass(slots=True)
class Preview:
    remote: str
    ref: str
    author: str
    sessions: list[Leaving]
    unchanged: int
    withdrawn: list[str]
    # Commits that the remote lacks. Their explanations leave only with --include-unpushed.
    unpushed_commits: list[str]
    warnings: list[str]
    words: int  # in all the quotes
    findings: list[Finding]  # what deserves a look
    pushed: bool = False


@dataclass(slots=True)
class Sharer:
    name: str
    email: str
    ref: str
    sessions: int
    size: int
    this_clone: bool


@dataclass(slots=True)
class Sharing:
    remote: str
    shares: list[Sharer]
    withheld: list[str]
    warnings: list[str]


def preview(workspace: Workspace, plan: Plan) -> Preview:
    sessions = list(map(_leaving, plan.outgoing))
    spoken = [
        Spoken(session.session_id, quote.turn, quote.role == "user", quote.text)
        for session in sessions
        for quote in (Quote(1, "user", "title", session.title), *session.quotes)
    ]
    edits = [edit for each in plan.outgoing for edit in each.document.edits]
    code = [line for edit in edits for hunk in edit.hunks for line in (edit.path, *hunk.added)]
    people = author_names(workspace.repo) if sessions else set()
    return Preview(
        remote=plan.remote.name,
        ref=plan.own.ref,
        author=f"{plan.person.name} <{plan.person.email}>",
        sessions=sessions,
        unchanged=plan.unchanged,
        withdrawn=sorted(plan.removed),
        unpushed_commits=sorted(plan.unpushed),
        warnings=plan.warnings,
        words=sum(len(quote.text.split()) for session in sessions for quote in session.quotes),
        findings=screen(list(dict.fromkeys(spoken)), [*code, *plan.person], people),
    )


def _leaving(outgoing: Outgoing) -> Leaving:
    document, edits = outgoing.document, outgoing.document.edits
    known = set(_spoken(outgoing.earlier)) if outgoing.earlier else set()
    times = [x.time for part in (edits, document.commits, document.steps) for x in part]
    return Leaving(
        session_id=document.heading.id,
        agent=document.heading.agent,
        date=iso_time(max(times, default=0)),
        whole=document.heading.whole,
        update=outgoing.earlier is not None,
        title=document.heading.title,
        files=sorted({edit.path for edit in edits}),
        lines=sum(x != SEAM for edit in edits for hunk in edit.hunks for x in hunk.added),
        commits=sorted(
            {run.sha for edit in edits for run in edit.runs}
            | {made.sha for made in document.commits if made.sha}
        ),
        size=len(outgoing.data),
        quotes=[_quote(each) for each in _spoken(document) if each not in known and each.text],
    )


def _spoken(document: SharedDocument) -> list[SharedPassage | SharedStep]:
    return [*document.steps, *sorted(document.used_passages(), key=lambda each: each.turn)]


def _quote(said: SharedPassage | SharedStep) -> Quote:
    if isinstance(said, SharedPassage):
        return Quote(said.turn, said.role, said.kind, said.text)
    if said.role is None:
        return Quote(said.turn, "command", "command", f"{said.text}\n{said.output}".strip())
    by_agent = said.role in ("reply", "plan", "task", "summary")
    return Quote(said.turn, "assistant" if by_agent else "user", str(said.role), said.text)


def sharing(workspace: Workspace, remote: Remote) -> Sharing:
    """As of the last push or pull."""
    state, (shares, problems) = load_state(workspace.private_folder), remote.shares()
    found = []
    for share in shares:
        size = sum(blob.size for blob in share.documents.values())
        facts = share.ref, len(share.documents), size, share.clone == state.clone
        found.append(Sharer(share.author, share.manifest.email, *facts))
    return Sharing(remote.name, found, sorted(state.withheld), list(problems.values()))


def was_shared(workspace: Workspace, session_id: str) -> bool:
    """Whether a remote had the session at the last push or pull."""
    tips = ref_tips(workspace.repo, FETCHED).values()
    return bool(probe(workspace.repo, [f"{tip}:sessions/{slug(session_id)}.jsonl" for tip in tips]))
