"""A rewind leaves no record of its own: the next prompt names an earlier row as its parent."""

from lore_parsers.events import Event, Message, Role
from lore_parsers.records import is_blank


class Rewinds:
    def __init__(self, *, is_strict_tree: bool = False) -> None:
        """In a strict tree, any row that hangs from an earlier one starts a branch."""
        self._is_strict_tree = is_strict_tree
        self._prompts = 0
        self._prompts_up_to: dict[str, int] = {}  # by a row's id

    def follow(self, row: object, parent: object, events: list[Event]) -> None:
        """For each row of the main conversation, with the events that came of it."""
        known = self._prompts_up_to.get(str(parent)) if self._is_strict_tree else None
        for event in events:
            if isinstance(event, Message) and event.role in (Role.PROMPT, Role.SLASH):
                if isinstance(parent, str) and not is_blank(parent):
                    # A parent that was not archived is known by the first prompt that followed it.
                    before = self._prompts_up_to.setdefault(parent, self._prompts)
                    event.rewinds = self._prompts - before
                self._prompts, known = self._prompts + 1, None
        if isinstance(row, str):
            self._prompts_up_to[row] = self._prompts if known is None else known
