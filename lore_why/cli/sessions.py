"""`lore sessions`, `lore show` and `lore forget`."""

import sys
from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from lore_parsers.registry import AGENTS
from lore_why.cli.code import commit_lines, request_lines
from lore_why.cli.options import AsJson, IncludeWeak, Since, Yes, at_most, one_of, with_workspace
from lore_why.cli.output import (
    folded,
    line,
    page,
    page_result,
    say,
    say_json,
    styled,
    table,
    terminal_size,
    unstyled,
    warn,
)
from lore_why.cli.prompts import require_consent
from lore_why.cli.wrapping import wrap
from lore_why.queries import sessions as queries
from lore_why.queries.commits import is_merge
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time, shorten

_COLOURS = {
    **dict.fromkeys(("prompt", "slash", "queued", "feedback", "answer"), "green"),
    **dict.fromkeys(("reply", "plan", "writeup"), "cyan"),
    **dict.fromkeys(("task", "summary", "report"), "magenta"),
    "thought": "dim",
    "review": "yellow",
    "document": "yellow",
    "failure": "red",
}
_NONE_AT_ALL = (
    "No sessions. `lore share pull` fetches your team's, and `lore status` shows what was scanned."
)
_TITLE_ROOM = 24


@with_workspace
def sessions(
    workspace: Workspace,
    agent: Annotated[str | None, one_of(AGENTS, help="Only this agent's sessions.")] = None,
    since: Since = None,
    file: Annotated[
        str | None, Option(metavar="PATH", help="Only those that edited this file or folder.")
    ] = None,
    limit: Annotated[int | None, at_most("Only the latest sessions.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the sessions that worked in this repository, latest first.

    Examples:
      lore sessions
      lore sessions --agent codex -n 10
      lore sessions --since yesterday --file src/cart.py
    """
    path = None if file is None else workspace.relative_path(file)
    found = queries.list_sessions(workspace, agent=agent, limit=limit, since=since, path=path)
    if as_json:
        say_json({"sessions": found})
        return
    if not found:
        is_narrowed = since is not None or file is not None
        say("No session fits." if is_narrowed else _NONE_AT_ALL)
        return
    rows: list[list[str]] = [
        [styled(x, "dim") for x in ("session", "agent", "date", "turns", "lines", "title")]
    ]
    for each in found:
        title = each.title or ("(untitled)" if each.turns else "(no prompt)")
        title = f"[{each.shared_by}] {title}" if each.shared_by else title
        facts = each.agent, local_time(each.ended), f"{each.turns:>5}", f"{each.lines:>5}"
        rows.append([styled(each.short_id, "cyan"), *facts, " ".join(title.split())])
    page(table(_fitted(rows) if sys.stdout.isatty() else rows))


def _fitted(rows: list[list[str]]) -> list[list[str]]:
    """A line for each session: columns give way to the title, and then the title is cut."""
    for kept in ((0, 1, 2, 3, 4), (0, 1, 2), (0, 2), (0,)):
        taken = sum(max(len(unstyled(row[at])) for row in rows) + 2 for at in kept)
        if (room := terminal_size().columns - taken) >= _TITLE_ROOM:
            break
    titles = [rows[0][-1], *("".join(wrap(row[-1], max(room, 10), 1)) for row in rows[1:])]
    return [[*(row[at] for at in kept), title] for row, title in zip(rows, titles, strict=True)]


@with_workspace
def show(
    workspace: Workspace,
    name: Annotated[str, Argument(metavar="SESSION[:TURN]|COMMIT")],
    include_weak: IncludeWeak = False,
    as_json: AsJson = False,
) -> None:
    """Read a conversation, one of its turns, or the turns behind a commit.

    The start of a session's id is enough.

    Examples:
      lore show 6a1c2c0f
      lore show 6a1c2c0f:3
      lore show HEAD
    """
    answer = queries.story_named(workspace, name, include_weak=include_weak)
    if isinstance(answer, queries.Conversation):
        page_result(answer, as_json, _conversation_lines(answer))
    else:
        page_result(answer, as_json, _story_lines(workspace, answer))


def _story_lines(workspace: Workspace, story: queries.CommitStory) -> Iterator[str]:
    commit = story.commit
    byline = f"({commit.author}, {local_time(commit.date)})"
    yield from commit_lines(commit.sha, commit.subject, byline)
    yield from request_lines(workspace, story.requests)
    if not story.requests and is_merge(workspace, commit.sha):
        sha = commit.sha[:7]
        yield f"This is a merge; for what it brought in, run `lore review {sha}~..{sha}`."
    elif not story.requests:
        yield "No session's edits explain this commit's lines."
    for conversation in story.conversations:
        yield ""
        yield from _conversation_lines(conversation)


def _conversation_lines(conversation: queries.Conversation) -> Iterator[str]:
    session = conversation.session
    yield styled(session.title or "Untitled session", "bold")
    shared = session.shared_by and f"shared by {session.shared_by}"
    facts = (session.agent, session.session_id, session.model, count(session.turns, "turn"), shared)
    width = terminal_size().columns
    yield from (styled(text, "dim") for text in folded(" · ".join(filter(None, facts)), width))
    for turn in conversation.turns:
        yield ""
        when = local_time(turn.entries[0].date, clock=True)
        yield styled(f"── Turn {turn.number} · {when} ".ljust(min(width, 60), "─"), "yellow")
        for entry in turn.entries:
            yield from _entry_lines(entry)


def _entry_lines(entry: queries.TurnEntry) -> Iterator[str]:
    margin = styled("  │ " if entry.subagent else "", "magenta")
    room = terminal_size().columns - (6 if entry.subagent else 2)
    if entry.role in queries.ACTIONS:
        action, outcome = queries.ACTIONS[entry.role], " (failed)" * entry.failed
        text = shorten(entry.text, room - len(action + outcome) - 1)
        yield line(margin, styled(f"  {action} {text}{outcome}", "dim"))
        return
    yield margin
    yield line(margin, styled(queries.HEADINGS[entry.role], _COLOURS[entry.role], "bold"))
    for paragraph in entry.text.strip().split("\n"):
        yield from (line(margin, f"  {text}".rstrip()) for text in folded(paragraph, room))


@with_workspace
def forget(workspace: Workspace, session: str, yes: Yes = False, as_json: AsJson = False) -> None:
    """Erase a session from every file of lore's, for good.

    No scan brings it back, in any clone on this machine. The agent's own transcript is left alone.

    Examples:
      lore forget 6a1c2c0f
      lore forget 6a1c2c0f --yes
    """
    from lore_why.corrections import forget as erase
    from lore_why.share.overview import was_shared

    session_id = queries.require_session(workspace, session, excluded_too=True)
    found = queries.find_session(workspace, session_id) == session_id and queries.get_session(
        workspace.db, session_id
    )
    if not yes:
        what = f'{found.agent} session {session_id}, "{found.title}"' if found else ""
        question = f"Erase {what or f'the excluded session {session_id}'}?"
        require_consent(question, undone="Nothing was erased")
    forgotten = erase(workspace, session_id)
    warn(*forgotten.warnings)
    if not (found and found.shared_by) and was_shared(workspace, session_id):
        warn("It was shared; your next `lore share push` withdraws it from the remote.")
    if as_json:
        say_json(forgotten)
        return
    notes = f", with {count(len(forgotten.notes), 'private note')}" if forgotten.notes else ""
    say(f"Forgot session {session_id}{notes}.")
    for copy in forgotten.copies:
        warn(f"Session {copy} is a fork that holds some of its history; it was kept.")
