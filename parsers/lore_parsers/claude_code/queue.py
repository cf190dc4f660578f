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
        self._written: set[str] = set()

    def follow(self, row: Record) -> None:
        operation = row["operation"]
        if operation == "enqueue":
            self._waiting.append(words.typed(row.get("content") or ""))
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

    def written(self, text: str) -> None:
        """Note a message that has a row of its own."""
        self._written.add(text)

    def unwritten(self) -> list[Message]:
        """Call when the agent speaks again: by then any row for a message has been written."""
        if not self._handed_over:
            return []
        messages = [message for message in self._handed_over if message.text not in self._written]
        self._handed_over.clear()
        return messages
