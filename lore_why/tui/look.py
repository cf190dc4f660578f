"""Colours, and the one way in which text reaches the screen."""

from collections.abc import Iterable

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from textual.theme import Theme

from lore_why.notes.model import Note
from lore_why.text import printable

BLUE, CYAN, GREEN, YELLOW = "#7aa2f7", "#7dcfff", "#9ece6a", "#e0af68"
RED, PURPLE, ORANGE, TEAL = "#f7768e", "#bb9af7", "#ff9e64", "#73daca"
PLAIN, MUTED, FAINT = "#c8d0f0", "#8890b8", "#565f89"
BACKGROUND, SELECTED = "#16161e", "#283457"

THEME = Theme(
    name="lore",
    primary=BLUE,
    secondary=PURPLE,
    accent=ORANGE,
    warning=YELLOW,
    error=RED,
    success=GREEN,
    foreground=PLAIN,
    background=BACKGROUND,
    surface=BACKGROUND,
    panel="#24283b",
    variables={
        "block-cursor-background": SELECTED,
        "block-cursor-foreground": PLAIN,
        "block-cursor-text-style": "none",
        "block-cursor-blurred-background": "#1f2335",
        "footer-key-foreground": BLUE,
        "footer-background": BACKGROUND,
        "link-color": CYAN,
        "scrollbar": "#3b4261",
        "scrollbar-background": BACKGROUND,
    },
)
SESSIONS = (BLUE, GREEN, PURPLE, ORANGE, TEAL, RED, YELLOW, CYAN)
SYNTAX = {
    "keyword": PURPLE,
    "comment": MUTED,
    "type": TEAL,
    "number": ORANGE,
    "string": GREEN,
    "function": BLUE,
}
KINDS = {"constraint": RED, "decision": GREEN, "rejected-approach": YELLOW}


def text(words: str, style: str = "") -> Text:
    return Text(printable(words).expandtabs(4), style)


def line(*parts: Text | str) -> Text:
    return Text.assemble(*(text(part) if isinstance(part, str) else part for part in parts))


def prose(words: str, style: str = "") -> Text:
    """As it was typed, with its `code` in colour."""
    found = text(words, style)
    found.highlight_regex(r"`[^`\n]{1,200}`", TEAL)
    return found


def kind_of(note: Note) -> Text:
    return text(note.kind.removesuffix("-approach"), KINDS[note.kind])


def title_of(note: Note, style: str = "") -> Text:
    former = note.status in ("superseded", "archived")
    return line(text(note.title, f"strike {MUTED}" if former else style))


def sheet(rows: Iterable[tuple[Text | str, RenderableType]], *, airy: bool = False) -> Table:
    """Labels on the left, and what they label wrapped beside them."""
    grid = Table.grid(padding=(0, 2, 0, 0), expand=True)
    grid.add_column(width=10, no_wrap=True)
    grid.add_column(ratio=1, overflow="fold")
    for label, value in rows:
        if airy and grid.row_count:
            grid.add_row()
        shown = text(value) if isinstance(value, str) else value
        grid.add_row(text(label, MUTED) if isinstance(label, str) else label, shown)
    return grid
