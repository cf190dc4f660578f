"""The events of a chat in the editor's database."""

from collections.abc import Iterator

from lore_parsers import evidence, tools
from lore_parsers.agent import Record
from lore_parsers.dialogue import Call, Dialogue, Outcome
from lore_parsers.editors import Listing, is_absolute
from lore_parsers.events import CommitMade, Details, Edit, Event, Refusal, Role
from lore_parsers.file_edits import proposed_lines
from lore_parsers.paths import resolve
from lore_parsers.records import parse_each, string, unknown
from lore_parsers.syntax import diffs

_TOKENS = "inputTokens outputTokens - -"
# These name no old text, so only their recorded change tells what they did.
_REWRITING = ("edit_file", "edit_file_v2")


def bubble_events(records: list[Record], session_id: str) -> Iterator[Event]:
    changes = {str(x.get("id")): x for x in records if x.get("type") == "diff"}
    timed, moment = [], 0.0
    for record in (x for x in records if x.get("type") != "diff"):
        if record.get("type") == "bubble" and isinstance(record.get("createdAt"), int | float):
            moment = record["createdAt"] or moment
        timed.append((moment, record))
    timed.sort(key=lambda pair: pair[0])  # a message that was taken back has lost its place
    return iter(list(parse_each((x for _, x in timed), _Bubbles(session_id, changes).events)))


class _Bubbles(Dialogue):
    def __init__(self, session_id: str, changes: dict[str, Record]) -> None:
        super().__init__(session_id)
        self._changes, self._listed = changes, Listing()
        self._commits: list[Event] = []

    def read(self, record: Record) -> Iterator[Event]:
        self.at(record.get("createdAt"), record.get("id"))
        if record["type"] == "bubble":
            yield from self._bubble(record)
        elif record["type"] == "chat":
            self.key, self.thread, self._listed = "", string(record["thread"]), Listing(record)
            yield from self.enter(record["cwd"])
            yield Details(title=string(record.get("name")))
            yield from self._model(record["model"])
        else:
            yield unknown(record["type"])

    def _model(self, name: object) -> list[Event]:
        return self.use(name) if name != "default" else []  # Auto, which does not say its choice

    def _bubble(self, bubble: Record) -> Iterator[Event]:
        # A command's time is when it was proposed. It has ended once the model goes on.
        while self._commits and not bubble["isUser"]:
            self._commits.pop().time = self.time
        self._commits.clear()
        is_taken_back = self._listed.took_back(self.key, self.time)
        yield from self._model(bubble.get("modelName"))
        if bubble["isUser"]:
            yield from self._listed.counted(self.prompt(string(bubble.get("text"))), is_taken_back)
            return
        yield from self.say(Role.THOUGHT, bubble.get("thinking"))
        yield from self.say(Role.REPLY, bubble.get("text"))
        yield from self.spent(bubble.get("tokenCount"), _TOKENS)
        if call := bubble.get("toolFormerData"):
            for event in self._call(call):
                self._commits += [event] * isinstance(event, CommitMade)
                if not isinstance(event, Edit) or (is_absolute(event.path) and not is_taken_back):
                    yield event

    def _call(self, call: Record) -> list[Event]:
        tool, text = string(call["name"]), string(call["result"])
        kind, key = tools.kind_of(tool), string(call.get("toolCallId")) or self.key
        path = resolve(string(call["path"]), self.directory)
        rejected = bool(call.get("rejected")) or call.get("userDecision") == "rejected"
        is_complete = call.get("status") == "completed" and not call.get("applyFailed")
        failed = (
            call["hasError"] or call.get("exitCode") or call.get("exitCodeV2") or not is_complete
        )
        if kind == tools.READ:
            return [*evidence.document(path, text * (not failed))]
        if change := self._changes.get(f"{self.key} diff"):
            hunks = diffs.from_unified(change["diff"])
            edit = Edit(path=path, tool=tool, hunks=hunks, substitutions=[], key=key)
            refusal = Refusal(path=path, lines=proposed_lines([edit]), key=key)
            return [refusal] if rejected else [] if failed else [edit]
        if tool in _REWRITING:
            return []
        ran = is_complete or (call.get("status") == "error" and kind == tools.SHELL and bool(text))
        outcome = Outcome(text, bool(failed), ran, rejected)
        return self.finish(Call(key, tool, call["arguments"], self.directory, self.time), outcome)
