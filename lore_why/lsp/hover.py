"""Draws an answer for a hover, and for the end of a line."""

from collections.abc import Callable, Iterator
from itertools import groupby

from lore_why.privacy.markdown import prose
from lore_why.queries.rows import Row, why_rows
from lore_why.queries.why import Why
from lore_why.store.workspace import Workspace
from lore_why.text import printable, shorten

_QUOTATION, _OTHER_ROW, _LINE_END = 500, 240, 72  # characters
_MOST_NOTES = 3
# A hover is read at a glance. The rest is in the whole turn, or git has it.
_SHOWN = (
    *("because", "as-asked", "no-reason", "earlier", "request", "no-request", "lost-request"),
    *("task", "probable", "before", "before-why", "commit", "uncommitted", "writer", "git-ai"),
)
_WITH_DETAIL = ("because", "writer")


def hover_text(workspace: Workspace, answer: Why, *, markdown: bool) -> str | None:
    """None if lore knows no more of the line than git does."""
    before = answer.before and answer.before.attribution
    if not (answer.credit or answer.notes or answer.deliberate or answer.probable or before):
        return None
    text: Callable[[str, int], str] = prose if markdown else _plain
    paragraphs = []
    for row in _rows(why_rows(workspace.db, answer)):
        label = f"**{row.label}**" if markdown else f"{row.label}:"
        words = text(row.text, _QUOTATION if row.speaker else _OTHER_ROW)
        if row.detail and row.kind in _WITH_DETAIL:
            words += f" ({text(row.detail, _OTHER_ROW)})"
        paragraphs.append(f"{label} {words}" if row.label else f"… {words}")
    return "\n\n".join(paragraphs)


def line_end_text(_: Workspace, answer: Why) -> str | None:
    credit = answer.credit
    if not (credit and credit.agent and credit.prompt):
        return None
    return f"{printable(credit.agent)}: {_plain(credit.prompt, _LINE_END)}"


def _rows(rows: list[Row]) -> Iterator[Row]:
    for section, group in groupby(rows, lambda row: row.section):
        if section == "notes":
            notes = list(group)
            yield from notes[:_MOST_NOTES]
            if rest := len(notes[_MOST_NOTES:]):
                yield Row("notes", "more", "", f"and {rest} more notes")
        else:
            yield from (x for x in group if x.kind in _SHOWN or x.kind.startswith("deliberate-"))


def _plain(text: str, limit: int) -> str:
    return shorten(printable(text), limit)
