"""The three screens. Each jump puts one on top, so going back finds the last as it was left."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Input, OptionList
from textual.widgets.option_list import Option

from lore_why.browse.syntax import Tokens
from lore_why.queries.files import Blame, blame_file
from lore_why.text import count, printable
from lore_why.tui import listing, look
from lore_why.tui.code import CodeView
from lore_why.tui.loading import Loader, page_of
from lore_why.tui.page import Page, Target, failure
from lore_why.tui.page_view import Choices, Follow, PageView
from lore_why.tui.story_pages import why_page

_TYPING_SECONDS = 0.2
_MOVING_SECONDS = 0.05


class _Split(Screen[None]):
    """Something to choose from, and beside it a page about the choice."""

    def __init__(self, repo: str) -> None:
        super().__init__()
        self.loader, self.view = Loader(self, repo), PageView()

    def show_failure(self, message: str) -> None:
        self.view.show(failure(message))


class HomeScreen(_Split):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "to_list", show=False),
        Binding("r", "reload", "Reload"),
    ]

    def __init__(self, repo: str, title: str, words: str) -> None:
        super().__init__(repo)
        hint = "Search notes, conversations, commits and files, or give FILE:LINE"
        self.box = Input(words, placeholder=hint, classes="pane")
        self.box.border_title = Content(f"lore · {printable(title)}")
        self.list = Choices(markup=False, classes="pane")
        self.targets: list[Target | None] = []

    def compose(self) -> ComposeResult:
        yield self.box
        yield Container(self.list, self.view, classes="split")
        yield Footer()

    def on_mount(self) -> None:
        self.list.focus()
        self.action_reload()

    def on_input_changed(self) -> None:
        self.action_reload(_TYPING_SECONDS)

    def on_input_submitted(self) -> None:
        self.list.focus()

    def action_to_list(self) -> None:
        if self.box.has_focus:
            self.list.focus()

    def action_reload(self, delay: float = 0) -> None:
        words = self.box.value.strip()
        work = partial(listing.search, words=words) if words else listing.overview
        self.list.border_subtitle = "searching…"
        self.loader.load("list", work, self._show_list, self._show_no_list, delay)

    def _show_list(self, items: list[listing.Item]) -> None:
        self.targets = [target for _, target in items]
        self.list.set_options([Option(label, disabled=not target) for label, target in items])
        self.list.border_subtitle = ""
        self.loader.cancel("page")
        self.view.show(Page(""))
        self.list.highlighted = next((n for n, x in enumerate(self.targets) if x), None)

    def _show_no_list(self, message: str) -> None:
        self._show_list([(look.text(message, look.YELLOW), None)])

    def on_option_list_option_highlighted(self) -> None:
        if self.list.highlighted is not None and (target := self.targets[self.list.highlighted]):
            work = partial(page_of, target=target)
            self.loader.load("page", work, self.view.show, self.show_failure, _MOVING_SECONDS)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if target := self.targets[event.option_index]:
            self.post_message(Follow(target))


class PageScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,pagedown", "read(1)", "Scroll", priority=True),
        Binding("pageup", "read(-1)", show=False, priority=True),
    ]

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page, self.view = page, PageView()

    def compose(self) -> ComposeResult:
        yield self.view
        yield Footer()

    def on_mount(self) -> None:
        self.view.show(self._page)
        (self.view.links if self._page.links else self.view.reader).focus()

    def action_read(self, direction: int) -> None:
        reader = self.view.reader
        reader.scroll_relative(y=direction * max(reader.size.height // 2, 1), animate=False)


class CodeScreen(_Split):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open"),
        Binding("w", "toggle_weak", "Weak matches"),
    ]

    def __init__(self, repo: str, path: str, rows: list[Tokens], line: int) -> None:
        super().__init__(repo)
        self.path, self.code, self._weak = path, CodeView(rows, line), False
        self.code.add_class("pane")
        self.code.border_title = Content(printable(path))

    def compose(self) -> ComposeResult:
        yield Container(self.code, self.view, classes="split")
        yield Footer()

    def on_mount(self) -> None:
        self.code.focus()
        self._load()

    def _load(self) -> None:
        self.on_code_view_moved()
        work = partial(blame_file, path=self.path, include_weak=self._weak)
        self.code.border_subtitle = "tracing lines…"
        self.loader.load("gutter", work, self._show_gutter, self._show_no_gutter)

    def _show_gutter(self, blame: Blame) -> None:
        self.code.show_origins(blame.lines)
        traced = sum(line.session_id is not None for line in blame.lines)
        weak = ", with weak matches" * self._weak
        self.code.border_subtitle = f"{traced:,} of {count(len(blame.lines), 'line')} traced{weak}"

    def _show_no_gutter(self, message: str) -> None:
        self.code.border_subtitle = Content(printable(message))

    def on_code_view_moved(self) -> None:
        if not self.code.rows:
            self.show_failure(f"{self.path} is empty.")
            return
        work = partial(why_page, path=self.path, line=self.code.line, include_weak=self._weak)
        self.loader.load("page", work, self.view.show, self.show_failure, _MOVING_SECONDS)

    def action_open(self) -> None:
        if self.view.page.links and not self.loader.busy("page"):
            self.post_message(Follow(self.view.page.links[0].target))

    def action_toggle_weak(self) -> None:
        self._weak = not self._weak
        self._load()
