"""The requests of a period, each with its commits and files."""

from operator import attrgetter

from lore_why.queries.crediting import Credits
from lore_why.queries.line_map.fates import Fate
from lore_why.report.model import DigestCommit, DigestRequest
from lore_why.store.commits import subjects
from lore_why.store.edits import EditSummary
from lore_why.store.sessions import SessionRow
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time


def digest(
    workspace: Workspace,
    sessions: dict[str, SessionRow],
    edits: list[EditSummary],
    fates: dict[str, Fate],
) -> list[DigestRequest]:
    """The latest first."""
    prompts = Credits(workspace).requests_for([edit.id for edit in edits])
    groups: dict[tuple[str, str], list[EditSummary]] = {}
    for edit in sorted(edits, key=attrgetter("time", "turn")):
        groups.setdefault((edit.session_id, prompts[edit.id]), []).append(edit)
    requests = []
    for (session_id, prompt), own in reversed(groups.items()):
        committed = [fates[edit.id] for edit in own if edit.id in fates]
        shas = list(dict.fromkeys(sha for fate in committed for sha in fate.commits))
        request = DigestRequest(
            session_id=session_id,
            agent=sessions[session_id].agent,
            turn=own[0].turn,
            date=iso_time(own[0].time),
            prompt=prompt,
            lines=sum(fate.committed for fate in committed),
            commits=[DigestCommit(*commit) for commit in subjects(workspace.db, shas).items()],
            files=sorted({edit.path or "." for edit in own}),
        )
        requests.append(request)
    return requests
