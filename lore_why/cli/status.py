"""`lore status`."""

import shlex
from collections.abc import Iterator

from lore_why.cli.options import AsJson, with_workspace
from lore_why.cli.output import say_result, styled, table
from lore_why.queries.status import BLIND_SPOTS, Status
from lore_why.queries.status import status as ask_status
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time

_NO_SESSIONS = [
    "none; `lore share pull` fetches those that your team shares",
    "`lore scan --transcripts FOLDER` reads your own from another folder",
]


@with_workspace
def status(workspace: Workspace, as_json: AsJson = False) -> None:
    """Show how fresh the index is, what it explains, and what it cannot.

    Examples:
      lore status
      lore status --json
    """
    say_status(workspace, as_json)


def say_status(workspace: Workspace, as_json: bool) -> None:
    answer = ask_status(workspace)
    rows = [
        [styled(label if number == 0 else "", "bold"), text]
        for label, texts in _status_sections(answer)
        for number, text in enumerate(texts)
    ]
    say_result(answer, as_json, table(rows))


def _status_sections(answer: Status) -> Iterator[tuple[str, list[str]]]:
    yield "Repository", [answer.repo]
    yield "Scanned", [_freshness(answer)]
    if answer.scanned:
        agents = ", ".join(f"{number:,} {agent}" for agent, number in answer.sessions.items())
        yield "Sessions", [agents] if agents else _NO_SESSIONS
        found = answer.coverage
        commits = _share(found.commits_explained, found.commits, "commits on this branch")
        added = (
            "by the commits compared"
            if answer.blind_spots.get("deferred")
            else "since the first transcript"
        )
        lines = _share(found.lines_explained, found.lines, f"lines added {added}")
        yield "Coverage", [commits, lines]
        spots = answer.blind_spots.items()
        yield "Blind spots", [f"{count(n, 'commit')}: {BLIND_SPOTS[name]}" for name, n in spots]
    skipped = [f"{number:,} × {cause}" for cause, number in answer.skipped.items()]
    skipped += [f"{path}: {cause}" for path, cause in answer.unreadable.items()]
    skipped += map(str, answer.unread_stores)
    if answer.other_projects:
        skipped.append(f"{count(answer.other_projects, 'transcript')} of other projects")
    skipped += [
        f"sessions in a folder that is gone; if it was this one, run `lore scan --moved-from {x}`"
        for x in map(shlex.quote, answer.possible_earlier_paths[:3])
    ]
    if answer.withheld:
        skipped.append(f"{count(answer.withheld, 'session')} forgotten or excluded")
    yield "Skipped", skipped
    kinds = ", ".join(f"{number:,} {kind}" for kind, number in answer.notes.items())
    yield "Notes", [kinds or "none", *answer.broken_notes]
    if answer.scanned:
        yield "Copy", [answer.copy or "none, so the archive ends with this clone"]
    waiting = f"{count(answer.unconfirmed_rules, 'rule')} of the repository"
    hiding = [f"{waiting}, hiding but not erasing; see `lore rules`"] * bool(
        answer.unconfirmed_rules
    )
    yield "Privacy", [*hiding, *answer.mistakes]


def _freshness(answer: Status) -> str:
    if not answer.scanned:
        return "never; run `lore scan`"
    when = local_time(answer.scanned, clock=True)
    if answer.fresh:
        return f"{when}, up to date"
    commits = count(answer.new_commits, "commit")
    transcripts = count(answer.changed_transcripts, "transcript")
    return f"{when}; {commits} and {transcripts} are newer, so run `lore scan`"


def _share(part: int, whole: int, what: str) -> str:
    return f"{part:,} of {whole:,} {what}" + (f" ({part / whole:.0%})" if whole else "")
