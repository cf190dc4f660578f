"""Fits the rows of an answer to a terminal."""

from collections.abc import Iterator
from dataclasses import replace

from lore_why.cli.layout import LABEL_WIDTH, Item, lay_out
from lore_why.cli.output import line, styled, terminal_size
from lore_why.cli.wrapping import clip
from lore_why.explain.excerpts import GROUNDS
from lore_why.notes.model import Note
from lore_why.queries.credit import Credit, SessionCredit
from lore_why.queries.rows import Row, note_rows, source_rows, story_rows, why_rows
from lore_why.queries.why import Why
from lore_why.store.sessions import short_id
from lore_why.store.workspace import Workspace
from lore_why.text import count, line_ranges

_USUAL_LINES, _SLACK, _MOST_LINES = 19, 3, 30
_CODE_LINES = 3
_NOTES = 3
_ORIGINS = 5
# When not all excerpts fit, they are left out from the end of this.
_SPARE = (
    *("detail", "review", "failure", "thought", "report", "said", "reasoning", "document"),
    *("writeup", "closing", "choice", "context", "earlier"),
)
_NOT_IN_BRIEF = ("assent", "no-reason", "as-asked")
# How each other kind of row is drawn.
_LOOKS = {
    "because": Item(colour="magenta", style="bold", most=6, least=6),
    "as-asked": Item(colour="magenta", style="bold"),
    **{f"deliberate-{ground}": Item(colour="red", style="bold", most=2) for ground in GROUNDS},
    "no-reason": Item(colour="magenta", style="dim"),
    "request": Item(colour="green", most=6, least=3, keeps_end=True),
    "no-request": Item(style="dim"),
    "lost-request": Item(style="dim"),
    "unknown": Item(colour="yellow", most=3),
    "probable": Item(colour="yellow", most=3, least=3),
    "before": Item(colour="yellow"),
    "before-why": Item(most=4, least=2),
    "commit": Item(colour="yellow", most=3, least=2),
    "uncommitted": Item(colour="yellow"),
    "message": Item(most=2, least=2),
    "trailers": Item(most=2),
    "maker": Item(),
    "cited": Item(colour="magenta", most=3, least=1),
    "since": Item(colour="yellow", most=2),
    "git-ai": Item(most=4, least=2),
    "writer": Item(most=2, least=2),
    "evidence": Item(most=2, least=2),
}


def why_lines(workspace: Workspace, answer: Why) -> Iterator[str]:
    width, place = _width(), answer.place + " (removed)" * answer.removed
    yield styled(place if len(place) <= width else f"…{place[1 - width :]}", "bold")
    origins = _origins(answer)
    if len(origins) > 1:
        more = Item("More", "`lore why` on one of these lines, or `lore blame`", style="dim")
        items = [None, *_range(workspace, origins, width), *_notes(note_rows(answer)), more]
        yield from lay_out(items, width, _MOST_LINES - 1)[: _MOST_LINES - 1]
        return
    code = _code_lines(answer.text, width)
    yield from code
    part = replace(_longest(origins[0]), notes=answer.notes, documents=answer.documents)
    rows = why_rows(workspace.db, part)
    items = [None, *_items(rows, part.credit), *_more(workspace, part.credit)]
    # Notes, trailers and steps add lines, instead of taking them from the conversation.
    context = sum(row.section == "commit" for row in rows) + min(len(part.notes), _NOTES + 1)
    height = min(_USUAL_LINES + max(context - 2, 0) + len(code) - 1, _MOST_LINES - _SLACK)
    room = height - 1 - len(code)
    yield from lay_out(items, width, room, _SLACK)[: _MOST_LINES - 1 - len(code)]


def credit_lines(workspace: Workspace, code: str, credit: Credit) -> Iterator[str]:
    yield from _code_lines(code, _width())
    rows = [*story_rows(credit), *source_rows(workspace.db, credit)]
    items = [*_items(rows, credit), *_more(workspace, credit)]
    yield from lay_out(items, _width(), _USUAL_LINES - 4, _SLACK)


def note_lines(notes: list[Note]) -> Iterator[str]:
    for note in notes:
        yield line(styled(note.kind, "magenta"), f"  {note.title} ", styled(note.id, "dim"))


def _width() -> int:
    return min(terminal_size().columns, 110)


def _code_lines(text: str, width: int) -> list[str]:
    lines = [each.rstrip() for each in text.split("\n") if each.strip()]
    margin = min((len(each) - len(each.lstrip()) for each in lines[:_CODE_LINES]), default=0)
    shown = [line("  ", clip(each[margin:], width - 2)) for each in lines[:_CODE_LINES]]
    if len(lines) > _CODE_LINES:
        shown[-1] = styled("  …", "dim")
    return [*shown]


def _items(rows: list[Row], credit: Credit | None) -> Iterator[Item]:
    yield from (_item(row, credit) for row in rows if row.section in ("story", "commit"))
    yield from _notes([row for row in rows if row.section == "notes"])
    yield from (_item(row, credit) for row in rows if row.section == "source")


def _item(row: Row, credit: Credit | None) -> Item:
    item = replace(_LOOKS.get(row.kind) or _excerpt_look(row), label=row.label, text=row.text)
    if not isinstance(credit, SessionCredit):  # with no conversation, the commit has the room
        if row.kind == "commit":
            item.text += f" ({row.detail})"
        elif row.kind == "message":
            item.most = 8
    elif row.kind == "because":
        item.text += f" ({row.detail})"
    elif row.kind == "evidence" and credit.tier == "weak":
        item.style = "yellow"
    return item


def _excerpt_look(row: Row) -> Item:
    colour = "green" if row.speaker == "user" else "cyan"
    if row.kind in _SPARE:
        return Item(
            colour=colour, most=4, least=4, spare=_SPARE.index(row.kind) + 1, keeps_end=True
        )
    return Item(colour=colour, most=4, least=3, keeps_end=True)


def _notes(rows: list[Row]) -> Iterator[Item]:
    for row in rows[:_NOTES]:
        yield Item(row.label, f"{row.text} [{row.link}]", "magenta", most=2)
    if len(rows) > _NOTES:
        yield Item("", f"and {len(rows) - _NOTES} more; --json lists them all", style="dim")


def _more(workspace: Workspace, credit: Credit | None) -> list[Item]:
    if not isinstance(credit, SessionCredit):
        return []
    return [Item("More", _show_command(workspace, credit), most=2, least=2)]


def _show_command(workspace: Workspace, credit: SessionCredit) -> str:
    return f"lore show {short_id(workspace.db, credit.session_id)}:{credit.turn}"


def _origins(answer: Why) -> list[list[Why]]:
    """The stretches of a range, grouped by commit and request."""
    groups: dict[object, list[Why]] = {}
    for part in answer.parts or [answer]:
        credit = part.credit
        writer = credit and (credit.source, credit.session_id, credit.author, credit.prompt)
        groups.setdefault(
            (part.commit and part.commit.sha, writer, part.blind_spot == "filtered"), []
        ).append(part)
    return list(groups.values())


def _longest(parts: list[Why]) -> Why:
    return max(parts, key=lambda part: part.last_line - part.line)


def _size(parts: list[Why]) -> int:
    return sum(part.last_line - part.line + 1 for part in parts)


def _range(workspace: Workspace, origins: list[list[Why]], width: int) -> Iterator[Item | None]:
    """The best explained origins with the most lines, in the file's order."""
    ranked = sorted(origins, key=lambda x: (not x[0].attributions, not x[0].git_ai, -_size(x)))
    for parts in sorted(ranked[:_ORIGINS], key=lambda parts: parts[0].line):
        part = _longest(parts)
        rows = why_rows(workspace.db, part)
        yield _heading(parts, next(row for row in rows if row.section == "commit"), width)
        yield from _in_brief(workspace, rows, part.credit)
    yield None
    if rest := ranked[_ORIGINS:]:
        lines = count(sum(map(_size, rest)), "line")
        yield Item("Not shown", f"{lines} from {count(len(rest), 'other origin')}")


def _heading(parts: list[Why], commit: Row, width: int) -> Item:
    ranges = line_ranges([(part.line, part.last_line) for part in parts])
    span, *others = (f"{first}-{last}" if last > first else str(first) for first, last in ranges)
    also = f" · also {', '.join(others)}" if others else ""
    room = width - LABEL_WIDTH - 2
    return Item(span, clip(commit.text, room - min(len(also), room // 2)) + also, "bold", "yellow")


def _in_brief(workspace: Workspace, rows: list[Row], credit: Credit | None) -> Iterator[Item]:
    """The request, the reason or else the best other quotation, and the writer."""
    shown = [row for row in rows if row.section == "story" and row.kind not in _NOT_IN_BRIEF]
    story = list(_items(shown, credit))
    reason = [replace(x, most=2, least=2, spare=1) for x in story if x.label == "Because"]
    yield from (x for x in story if x.label == "On purpose")
    yield from reason
    yield from (replace(x, most=3, least=2) for x in story if x.label == "Asked")
    yield from (replace(x, colour="dim", most=2) for x in story if x.label == "Unknown")
    quotations = [x for x in story if x.label not in ("Asked", "Unknown", "On purpose")]
    if quotations and not reason:
        best = min(quotations, key=lambda item: item.spare)
        yield replace(best, most=2, least=2, spare=best.spare + 1)
    if isinstance(credit, SessionCredit):
        writer = f"{credit.agent}, {credit.tier} {credit.confidence:.2f}"
        yield Item("Written by", f"{writer} · {_show_command(workspace, credit)}", style="dim")
    else:
        yield from (_item(row, credit) for row in rows if row.section == "source")
