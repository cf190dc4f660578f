"""How pushes and pulls are put into words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lore_why.cli.output import line, styled
from lore_why.text import count, local_time, shorten

if TYPE_CHECKING:
    from lore_why.share.overview import Leaving, Preview
    from lore_why.share.pull import Pulled


def preview_lines(shown: "Preview", include_unpushed: bool) -> Iterator[str]:
    for session in shown.sessions:
        yield from _session_lines(session)
    if shown.sessions:
        size = size_text(sum(session.size for session in shown.sessions))
        what = f"{count(len(shown.sessions), 'session')} ({size})"
        yield styled(f"To {shown.remote}, as {shown.author}: {what}.", "bold")
        yield "With the text above go its times, and the committed lines and subjects it explains."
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


def _session_lines(session: "Leaving") -> Iterator[str]:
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


def size_text(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"


def pull_summary(pulled: "Pulled") -> str:
    if not pulled.sessions and not pulled.withdrawn:
        return f"{pulled.remote} has no teammate's sessions; they share with `lore share push`."
    people = f", shared by {shorten(', '.join(pulled.people), 200)}" if pulled.people else ""
    changes = f"{pulled.added:,} new, {pulled.updated:,} updated, {pulled.withdrawn:,} withdrawn"
    return f"{count(pulled.sessions, 'session')} from {pulled.remote}{people} ({changes})."
