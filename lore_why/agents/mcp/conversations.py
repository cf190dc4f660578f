"""The tool that opens a turn of a conversation."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import Field

from lore_why.agents.evidence import inert, tokens, within
from lore_why.agents.mcp.answer import Quoted, Reply
from lore_why.agents.mcp.tool import JSON_TOKENS, MARKDOWN_TOKENS, Tool
from lore_why.errors import LoreError
from lore_why.queries.freshness import lag
from lore_why.queries.sessions import TurnEntry, conversation, read_address
from lore_why.search.results import SPEAKERS
from lore_why.store.workspace import Workspace
from lore_why.text import count, json_text, shorten

_ACTIONS = {"command": "Ran", "edit": "Edited", "commit": "Committed"}
_FRAME_TOKENS = {False: 140, True: 130}  # of an answer, in Markdown and in JSON
_ENTRY_TOKENS = {False: 12, True: 30}
_LEAST_ROOM = 45


class ShowTool(Tool):
    """Read one turn of a past conversation, such as one that lore_why, lore_ask or a warning names
    as SESSION:TURN."""

    tool_name = "lore_show"

    session: str = Field(min_length=1, description="Its id, or the start of it; or SESSION:TURN.")
    turn: int | None = Field(None, ge=0, description="Default: 1.")
    page: int = Field(1, ge=1)

    def answer(self, workspace: Workspace) -> Reply:
        name, spelled = read_address(self.session) or (self.session, 1)
        number = spelled if self.turn is None else self.turn
        found = conversation(workspace, name, [number])
        pages = self._pages([entry for turn in found.turns for entry in turn.entries])
        place = f"Turn {number} of {found.session.turns}"
        if self.page > len(pages):
            raise LoreError(f"{place} has {count(len(pages), 'page')}; name one.", "not-found")
        entries, following = pages[self.page - 1], self.page + 1 if self.page < len(pages) else None
        data = {
            "session_id": found.session.session_id,
            "turn": number,
            "turns": found.session.turns,
        }
        data |= {"page": self.page, "pages": len(pages), "next_page": following}
        more = f" Call again with page {following} for more." if following else ""
        summary = f"{place}, page {self.page} of {len(pages)}.{more}"
        quoted = Quoted(f"session {found.session.short_id}", list(map(_line, entries)))
        return Reply({**data, "entries": entries}, summary, [quoted], lag(workspace))

    def _pages(self, entries: list[TurnEntry]) -> list[list[TurnEntry]]:
        """Nothing is left out: a long message goes on in the next page."""
        budget = self.max_tokens or (JSON_TOKENS if self.as_json else MARKDOWN_TOKENS)
        room = max(budget - _FRAME_TOKENS[self.as_json], _LEAST_ROOM)
        pages: list[list[TurnEntry]] = [[]]
        left = room
        for entry in entries:
            text = shorten(entry.text, 300) if entry.role in _ACTIONS else entry.text
            for piece in self._pieces(text, room - _ENTRY_TOKENS[self.as_json]):
                size = self._size(piece) + _ENTRY_TOKENS[self.as_json]
                if size > left and pages[-1]:
                    pages.append([])
                    left = room
                pages[-1].append(replace(entry, text=piece))
                left -= size
        return pages

    def _pieces(self, text: str, room: int) -> Iterator[str]:
        while text:
            piece = within(text[: 4 * room + 4], room)
            end = len(text) if piece == text else max(len(piece) - 1, 1)
            while end > 1 and self._size(text[:end]) > room:
                end = end * 4 // 5
            if end < len(text):
                end = max(text.rfind(mark, end // 2, end) for mark in " \n") + 1 or end
            yield text[:end]
            text = text[end:]

    def _size(self, text: str) -> int:
        """As the answer will spell it."""
        return tokens(json_text(text).replace("<", "\\u003c") if self.as_json else inert(text))


def _line(entry: TurnEntry) -> str:
    speaker = _ACTIONS.get(entry.role) or SPEAKERS.get(entry.role, "user").capitalize()
    return f"- {speaker}{' (subagent)' * entry.subagent}{' (failed)' * entry.failed}: {entry.text}"
