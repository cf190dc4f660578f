"""Messages typed while the agent works.

Older versions write no row for one. All that shows is the queue: `enqueue` holds the text, `remove`
hands it to the running turn, `dequeue` makes it the next prompt, and `popAll` takes it back.
"""

from collections import deque

from lore_parsers.agent import Record
from lore_parsers.claude_code import words
from lore_parsers.events import Message, Role
from lore_parsers.records import timestamp


class Queue:
    def __init__(self) -> None:
        self._waiting: deque[str] = deque()
        self._handed_over: list[Message] = []
        self._queued: set[str] = set()
        self._told: set[str] = set()

    def follow(self, row: Record) -> None:
        operation = row["operation"]
        if operation == "enqueue":
            text = words.typed(row.get("content") or "")
            self._waiting.append(text)
            self._queued.add(text)
            self._told.discard(text)
        elif operation == "popAll":
            self._waiting.clear()
        elif self._waiting:
            text = words.typed(row["content"]) if row.get("content") else self._waiting[0]
            if text in self._waiting:
                self._waiting.remove(text)
            # Commands for the program and notices in JSON pass through the same queue.
            if operation == "remove" and text and not text.startswith(("/", "<", '{"')):
                time = timestamp(row["timestamp"])
                self._handed_over.append(Message(role=Role.QUEUED, text=text, time=time))

    def mark_told(self, text: str) -> None:
        self._told.add(text)

    def is_news(self, text: str) -> bool:
        """True once for each message, though both the queue and a row of its own may hold it."""
        first = text not in self._queued or text not in self._told
        self.mark_told(text)
        return first

    def unwritten(self) -> list[Message]:
        """Call when the agent speaks again: by then most messages have their row, if any."""
        if not self._handed_over:
            return []
        messages = [message for message in self._handed_over if self.is_news(message.text)]
        self._handed_over.clear()
        return messages
