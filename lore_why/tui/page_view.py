"""A page on the screen: its text above, its links below."""

from typing import ClassVar

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList, Static

from lore_why.text import printable
from lore_why.tui.page import Page, Target


class Follow(Message):
    def __init__(self, target: Target) -> None:
        super().__init__()
        self.target = target


class Choices(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", "Open"),
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]


class _Body(Static):
    page = Page("")

    def action_follow(self, index: int) -> None:
        self.post_message(Follow(self.page.links[index].target))


class PageView(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="pane")
        self._body = _Body(markup=False)
        self.reader = VerticalScroll(self._body)
        self.links = Choices(markup=False, classes="links")
        self.links.display = False

    @property
    def page(self) -> Page:
        return self._body.page

    def compose(self) -> ComposeResult:
        yield self.reader
        yield self.links

    def show(self, page: Page) -> None:
        self._body.page = page
        self._body.update(Group(*page.parts))
        self.border_title = Content(printable(page.title))
        self.reader.scroll_home(animate=False)
        self.links.set_options([link.label for link in page.links])
        self.links.display = bool(page.links)
        self.links.highlighted = 0 if page.links else None

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        event.stop()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.post_message(Follow(self.page.links[event.option_index].target))
