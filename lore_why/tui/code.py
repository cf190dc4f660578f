"""A file's lines, with a cursor and a gutter coloured by session."""

from typing import ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from lore_why.browse.syntax import Tokens, highlight
from lore_why.queries.files import BlamedLine
from lore_why.queries.gate import shown_lines
from lore_why.queries.tracing import open_file
from lore_why.store.workspace import Workspace
from lore_why.text import printable
from lore_why.tui import look

_HIGHLIGHTED_LINES = 10_000
_MARGIN = 3


def read_code(workspace: Workspace, path: str) -> list[Tokens]:
    shown = shown_lines(workspace, open_file(workspace, path))
    lines = [printable(line).expandtabs(4) for line in shown]
    plain = [[("", line)] for line in lines[_HIGHLIGHTED_LINES:]]
    return highlight(path, lines[:_HIGHLIGHTED_LINES]) + plain


class CodeView(ScrollView, can_focus=True):
    """Draws only the lines in sight, so a long file opens as quickly as a short one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("pagedown,space", "turn_page(1)", show=False),
        Binding("pageup", "turn_page(-1)", show=False),
        Binding("home,g", "move(-1000000000)", show=False),
        Binding("end,G", "move(1000000000)", show=False),
        Binding("n", "next_request(1)", "Next request"),
        Binding("p", "next_request(-1)", "Previous"),
    ]

    class Moved(Message):
        pass

    def __init__(self, rows: list[Tokens], line: int) -> None:
        super().__init__()
        self.rows = rows
        self.line = min(max(line, 1), len(rows))
        self._digits = len(str(len(rows)))
        self._origins: dict[int, tuple[str, str | None]] = {}
        self._colours: dict[str, str] = {}
        widest = max((sum(cell_len(piece) for _, piece in row) for row in rows), default=0)
        self.virtual_size = Size(widest + self._digits + 4, len(rows))

    def show_origins(self, lines: list[BlamedLine]) -> None:
        writers = {line.line: line.git_ai or line for line in lines}
        self._origins = {n: (x.session_id, x.prompt) for n, x in writers.items() if x.session_id}
        sessions = dict.fromkeys(session for session, _ in self._origins.values())
        self._colours = {x: look.SESSIONS[n % len(look.SESSIONS)] for n, x in enumerate(sessions)}
        self.refresh()

    def render_line(self, y: int) -> Strip:
        number, width = self.scroll_offset.y + y + 1, self.scrollable_content_region.width
        base = self.rich_style
        if number > len(self.rows):
            return Strip.blank(width, base)
        current = number == self.line
        base += Style(bgcolor=look.SELECTED if current else None)
        origin = self._origins.get(number)
        related = origin is not None and origin == self._origins.get(self.line)
        gutter = [
            Segment("▸" if current else " ", base),
            Segment(
                f"{number:>{self._digits}} ",
                base + Style(color=look.PLAIN if current or related else look.FAINT),
            ),
            Segment(
                "▌ " if origin else "  ", base + Style(color=origin and self._colours[origin[0]])
            ),
        ]
        code = Strip(
            Segment(piece, base + Style(color=look.SYNTAX.get(kind)))
            for kind, piece in self.rows[number - 1]
        )
        left, room = self.scroll_offset.x, max(width - self._digits - 4, 0)
        return Strip([*gutter, *code.crop_extend(left, left + room, base)])

    def on_resize(self) -> None:
        if not 0 < self.line - self.scroll_offset.y <= self.size.height:
            self.scroll_to(y=self.line - self.size.height // 3, animate=False)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.go_to(self.scroll_offset.y + offset.y + 1)

    def go_to(self, line: int) -> None:
        line = min(max(line, 1), len(self.rows))
        if line != self.line:
            self.line = line
            around = Region(self.scroll_offset.x, max(line - 1 - _MARGIN, 0), 1, 2 * _MARGIN + 1)
            self.scroll_to_region(around, animate=False, immediate=True)
            self.refresh()
            self.post_message(self.Moved())

    def action_move(self, lines: int) -> None:
        self.go_to(self.line + lines)

    def action_turn_page(self, direction: int) -> None:
        self.go_to(self.line + direction * max(self.size.height - _MARGIN, 1))

    def action_next_request(self, direction: int) -> None:
        here = self._origins.get(self.line)
        ahead = range(self.line, len(self.rows) + 1 if direction > 0 else 0, direction)
        self.go_to(next((n for n in ahead if self._origins.get(n, here) != here), self.line))
