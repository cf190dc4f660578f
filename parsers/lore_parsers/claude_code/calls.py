"""Pairs each tool call with its result."""

from dataclasses import dataclass

from lore_parsers.agent import Record
from lore_parsers.records import is_blank


@dataclass(slots=True)
class ToolCall:
    id: str
    key: str
    tool: str
    input: Record
    row: Record  # the assistant row that made it
    directory: str


@dataclass(slots=True)
class ToolResult:
    text: str
    details: Record  # `toolUseResult`; empty in subagents and after a failure
    failed: bool
    row: Record  # the user row that carried it


class OpenCalls:
    """The calls of one thread that have no result yet."""

    def __init__(self) -> None:
        self._by_id: dict[str, ToolCall] = {}
        self._blank: list[ToolCall] = []
        self._early: dict[str, ToolResult] = {}

    def add(self, call: ToolCall) -> ToolResult | None:
        """Returns the result if it is here already: a quick tool's can be written first."""
        if not is_blank(call.id):
            result = self._early.pop(call.id, None)
            if result is None:
                self._by_id[call.id] = call
            return result
        # Calls left over from an earlier reply will never be answered.
        if self._blank and _reply_id(self._blank[-1]) != _reply_id(call):
            self._blank.clear()
        self._blank.append(call)
        return None

    def get(self, call_id: str) -> ToolCall | None:
        return self._by_id.get(call_id)

    def answer(self, call_id: str, result: ToolResult) -> ToolCall | None:
        """Take the call that a result belongs to."""
        if not is_blank(call_id):
            if call_id not in self._by_id:
                self._early[call_id] = result
            return self._by_id.pop(call_id, None)
        caller = result.row.get("sourceToolAssistantUUID", "")
        path = result.details.get("filePath")

        def fit(call: ToolCall) -> tuple[bool, bool]:
            return (
                bool(path) and call.input.get("file_path") == path,
                not is_blank(caller) and call.row.get("uuid") == caller,
            )

        # Without other evidence, results come in the order of the calls.
        call = max(self._blank, key=fit, default=None)
        if call is not None:
            self._blank.remove(call)
        return call

    def end_turn(self) -> None:
        self._blank.clear()


def _reply_id(call: ToolCall) -> object:
    return call.row["message"].get("id")
