"""The application: jumps from screen to screen, and back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen

from lore_why.store.workspace import Workspace
from lore_why.text import printable
from lore_why.tui import look
from lore_why.tui.code import read_code
from lore_why.tui.loading import Loader, page_of
from lore_why.tui.note_pages import follow_anchor
from lore_why.tui.page import Page, Target
from lore_why.tui.page_view import Follow
from lore_why.tui.screens import CodeScreen, HomeScreen, PageScreen

_WIDE = 100  # columns; below it, the panes lie above one another


class Browser(App[None]):
    TITLE = "lore"
    CSS_PATH = "browser.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Search"),
        Binding("escape,backspace", "back", "Back"),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", show=False),
    ]

    def __init__(self, root: Path, words: str = "", start: Target | None = None) -> None:
        super().__init__()
        self._repo, self._start = str(root), start
        self._loader = Loader(self, self._repo)
        self.home = HomeScreen(self._repo, root.name, words)
        self.register_theme(look.THEME)
        self.theme = look.THEME.name

    def get_default_screen(self) -> Screen[None]:
        return self.home

    def on_mount(self) -> None:
        if self._start:
            self.on_follow(Follow(self._start))

    def on_follow(self, message: Follow) -> None:
        work = partial(self._prepare, target=message.target)
        self._loader.load("jump", work, lambda screen: self.push_screen(screen()), self._complain)

    def _prepare(self, workspace: Workspace, target: Target) -> Callable[[], Screen[None]]:
        found = follow_anchor(workspace, target.name) if target.kind == "anchor" else target
        if isinstance(found, Page):
            return partial(PageScreen, found)
        if found.kind == "file":
            rows = read_code(workspace, found.name)
            return partial(CodeScreen, self._repo, found.name, rows, found.number)
        return partial(PageScreen, page_of(workspace, found))

    def _complain(self, message: str) -> None:
        self.notify(printable(message), severity="warning", markup=False)

    async def action_back(self) -> None:
        self._loader.cancel("jump")
        if self.screen is not self.home:
            self.pop_screen()
        else:
            self.home.box.value = ""
            self.home.list.focus()

    def action_search(self) -> None:
        self._loader.cancel("jump")
        while self.screen is not self.home:
            self.pop_screen()
        self.home.set_focus(self.home.box)
