"""What `share push` shows before it asks: one screen, or with --full every word."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import zip_longest

from lore_why.cli.output import line, size_text, styled, terminal_size, unstyled
from lore_why.share.overview import Leaving, Preview
from lore_why.share.screening import KINDS, Finding
from lore_why.text import count, local_time, shorten

_SCREEN = 23  # lines, with the question on the 24th
_LEAST_SESSIONS = 3
_Short = Callable[[str], str]  # shortens a session's id


def preview_lines(
    shown: Preview, short: _Short, *, full: bool, include_unpushed: bool
) -> list[str]:
    """The whole text comes unasked only if it fits."""
    head, tail = list(_head(shown, short)), list(_tail(shown, include_unpushed))
    findings = _finding_lines(shown.findings, short, len(shown.findings))
    text = [x for session in shown.sessions for x in _session_lines(session)]
    whole = [*head, *findings, *text, *tail]
    if full or _height(whole) <= _SCREEN:
        return whole
    tail.insert(0, "--full shows every word, and `lore share withhold SESSION` keeps one back.")
    room = _SCREEN - _height([*head, *tail])
    findings = _finding_lines(shown.findings, short, max(room - _LEAST_SESSIONS - 4, len(KINDS)))
    return [*head, *findings, *_brief_lines(shown.sessions, short, room - len(findings) - 2), *tail]


def _height(lines: list[str]) -> int:
    width = terminal_size().columns
    return sum(len(row) // width + 1 for text in lines for row in unstyled(text).split("\n"))


def _head(shown: Preview, short: _Short) -> Iterator[str]:
    if not (sessions := shown.sessions):
        return
    what = f"{count(len(sessions), 'session')} ({size_text(sum(x.size for x in sessions))})"
    yield styled(f"To {shown.remote}, as {shown.author}: {what}.", "bold")
    files = count(len({path for x in sessions for path in x.files}), "file")
    commits = count(len({sha for x in sessions for sha in x.commits}), "commit")
    lines = count(sum(x.lines for x in sessions), "committed line")
    yield f"{count(shown.words, 'word')}, with {lines} of {files} in {commits}."
    if whole := [short(x.session_id) for x in sessions if x.whole]:
        yield styled(f"Every turn goes of {shorten(', '.join(whole), 50)}.", "red", "bold")
    yield ""


def _finding_lines(findings: list[Finding], short: _Short, most: int) -> list[str]:
    """Each kind gets its share of the room."""
    if not findings:
        return []
    by_kind = ([x for x in findings if x.kind == kind] for kind in KINDS)
    in_turn = [x for group in zip_longest(*by_kind) for x in group if x][:most]
    tally = ", ".join(f"{n:,} {k}" for k, n in Counter(x.kind for x in findings).items())
    part = f", the first {len(in_turn)}" * (len(in_turn) < len(findings))
    lines: list[str] = [styled(f"Worth a look ({tally}){part}:", "yellow", "bold")]
    for each in sorted(in_turn, key=lambda x: KINDS.index(x.kind)):
        place = f"{short(each.session_id)}:{each.turn}"
        label = f"  {each.kind:<7} {place:<11} "
        room = max(terminal_size().columns - len(label) - 1, 30)
        lines.append(line(styled(label, "dim"), _around(each, room)))
    return [*lines, ""]


def _around(finding: Finding, room: int) -> str:
    """The excerpt, cut so that what was found stays in view."""
    start = finding.excerpt.find(finding.match)
    excess = min(start + len(finding.match) + 8 - room, start)
    return shorten("…" + finding.excerpt[excess:] if excess > 0 else finding.excerpt, room)


def _brief_lines(sessions: list[Leaving], short: _Short, most: int) -> Iterator[str]:
    latest = sorted(sessions, key=lambda x: (x.whole, x.date), reverse=True)
    for each in (listed := latest[: max(most, _LEAST_SESSIONS)]):
        facts = f"  {short(each.session_id)}  {local_time(each.date)}  "
        asked = next((quote.text for quote in each.quotes if quote.role == "user"), "")
        about = each.title or asked or ", ".join(each.files) or "its commits"
        yield line(styled(facts, "cyan"), shorten(about, terminal_size().columns - len(facts) - 1))
    if len(listed) < len(sessions):
        yield f"  and {count(len(sessions) - len(listed), 'earlier session')}"
    yield ""


def _tail(shown: Preview, include_unpushed: bool) -> Iterator[str]:
    if shown.sessions:
        yield "Anyone who can read the repository can read it, and git cannot unpublish."
    for name in shown.withdrawn:
        yield styled(f"To withdraw from {shown.remote}: session {name}.", "bold")
    if not shown.sessions and not shown.withdrawn:
        already = f"; {shown.remote} has {count(shown.unchanged, 'session')} from this clone"
        yield f"Nothing to share{already if shown.unchanged else ''}."
    if shas := shown.unpushed_commits:
        some = ", ".join(sha[:7] for sha in shas[:5]) + ", …" * (len(shas) > 5)
        commits = f"{count(len(shas), 'commit')} that {shown.remote} lacks ({some})"
        stays = f"What explains {commits} stays here; `git push` first, or pass --include-unpushed."
        yield styled(f"This includes code from {commits}." if include_unpushed else stays, "yellow")


def _session_lines(session: Leaving) -> Iterator[str]:
    facts = [session.agent, local_time(session.date), count(session.lines, "line")]
    facts += ["changes what was shared"] * session.update
    whole = styled(" · WHOLE SESSION", "red", "bold") if session.whole else ""
    yield line(styled(session.session_id, "cyan"), f" · {' · '.join(facts)}", whole)
    if session.title:
        yield f"  {session.title}"
    yield styled(f"  {', '.join(session.files) or 'no file'}", "dim")
    for turn, role, text in dict.fromkeys((x.turn, x.role, x.text) for x in session.quotes):
        speaker = {"user": "You", "assistant": "Agent"}.get(role, "$")
        label = styled(f"  {turn:>3} {speaker:<5} ", "green" if role == "user" else "dim")
        yield line(label, text.replace("\n", "\n" + " " * 12))
    yield ""
