"""What the browser shows and where it can go, apart from any widget."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rich.console import RenderableType
from rich.style import Style
from rich.text import Text

from lore_why.notes.model import Note
from lore_why.text import shorten
from lore_why.tui import look


class Target(NamedTuple):
    kind: Literal["note", "anchor", "file", "turn", "commit"]
    name: str
    number: int = 0  # a line or a turn


class PageLink(NamedTuple):
    label: Text
    target: Target


@dataclass(slots=True)
class Page:
    title: str
    parts: list[RenderableType] = field(default_factory=list)
    links: list[PageLink] = field(default_factory=list)

    def add(self, *parts: RenderableType) -> None:
        self.parts += [*parts, Text()]

    def link(self, relation: Text | str, label: Text | str, target: Target) -> Style:
        """List a link once. The style makes a piece of text lead there on a click."""
        targets = [link.target for link in self.links]
        if target not in targets:
            lead = look.text(relation, look.MUTED) if isinstance(relation, str) else relation.copy()
            lead.align("left", 12)
            self.links.append(PageLink(look.line(lead, label), target))
        return Style(meta={"@click": f"follow({[*targets, target].index(target)})"})

    def link_note(self, note: Note, relation: str = "") -> Style:
        target = Target("note", note.id)
        return self.link(relation or look.kind_of(note), look.title_of(note), target)

    def link_commit(self, sha: str, subject: str) -> Style:
        label = look.line(look.text(sha[:7], look.YELLOW), " ", shorten(subject, 200))
        return self.link("commit", label, Target("commit", sha))


def failure(message: str) -> Page:
    return Page("Cannot show this", [look.text(message, look.YELLOW)])
