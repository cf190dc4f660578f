"""The events of a chat's requests. An edit counts if the editor applied it, and nobody undid it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from lore_parsers import tools
from lore_parsers.agent import Record
from lore_parsers.dialogue import Call, Dialogue, Outcome
from lore_parsers.editors import Listing, is_absolute
from lore_parsers.events import (
    Command,
    CommitMade,
    Details,
    Edit,
    Event,
    Refusal,
    Role,
)
from lore_parsers.file_edits import proposed_lines
from lore_parsers.records import parse_each, string, unknown
from lore_parsers.syntax import diffs

_UNDONE = 2
_SKIPPED, _CANCELLED = "The user chose to skip", "The user cancelled"
_FAILED = re.compile(
    r"ERROR\b|Applying patch failed|String replacement failed|Tool execution denied"
)
_EXIT_CODE = re.compile(r"^Command exited with code [1-9]", re.MULTILINE)
_GROUPS = ("textEditGroup", "notebookEditGroup")


def chat_events(records: list[Record], session_id: str) -> Iterator[Event]:
    chat = _Chat(session_id)
    for event in list(parse_each(records, chat.events)):  # a later request may undo an edit
        if isinstance(event, Edit) and id(event) in chat.undone:
            lines = proposed_lines([event])
            yield Refusal(path=event.path, lines=lines, time=event.time, key=event.key)
        else:
            yield event


class _Chat(Dialogue):
    def __init__(self, session_id: str) -> None:
        super().__init__(session_id)
        self.undone: set[int] = set()
        # By file, the edits that the user has yet to keep or undo, each with its request.
        self._pending: dict[str, list[tuple[str, Edit]]] = defaultdict(list)
        self._listed = Listing()
        # These are of the request in hand.
        self._request: Record = {}
        self._is_taken_back = False
        self._applied: dict[str, str] = {}  # by file, all the text that the editor put there
        self._called: set[str] = set()  # the files that a call accounts for

    def read(self, record: Record) -> Iterator[Event]:
        self.thread = ""
        if record["type"] == "request":
            yield from self._prompt(record)
            yield from self._response(record)
        elif record["type"] == "chat":
            self.at(record.get("creationDate"))
            self._listed = Listing(record)
            yield from self.enter(record["cwd"])
            yield Details(title=string(record.get("customTitle")))
        elif record["type"] == "undo":
            pending = self._pending[record["path"]]
            if pending and pending[-1][0] == record["requestId"]:
                self.undone.update(id(edit) for _, edit in pending)
        else:
            yield unknown(record["type"])

    def _prompt(self, request: Record) -> Iterator[Event]:
        self.at(request.get("timestamp"), request["id"])
        for review in request.get("editedFileEvents", ()):
            reviewed = self._pending.pop(review["path"], [])
            self.undone.update(id(edit) for _, edit in reviewed if review["eventKind"] == _UNDONE)
        self._is_taken_back = "shouldBeRemovedOnSend" in request
        self._is_taken_back |= self._listed.took_back(self.key, self.time)
        # A confirmation is a button, such as Continue, and goes on with the same turn.
        said = [] if request.get("confirmation") else self.prompt(string(request.get("text")))
        yield from self._listed.counted(said, self._is_taken_back)
        model = string(request.get("resolvedModel") or request.get("modelId"))
        yield from self.use(model.removeprefix("copilot/"))

    def _response(self, request: Record) -> Iterator[Event]:
        self._request, self._called = request, set()
        texts = defaultdict[str, list[str]](list)
        for part in request["parts"]:
            if part["kind"] in _GROUPS and part["applied"]:
                texts[part["path"]] += part["inserted"], part["replaced"]
        self._applied = {path: "\n".join(pieces) for path, pieces in texts.items()}
        for each in request["rounds"]:
            self.at(each.get("timestamp"), each.get("id"))
            yield from self._parts(each["parts"])
            yield from self.say(Role.SUMMARY, each.get("summary"))
        self.at(request.get("timestamp"), request["id"])
        yield from self._parts(request["parts"])
        self.thread, usage = "", request.get("usage") or {}
        output = "completionTokens" if "completionTokens" in usage else "outputTokens"
        yield from self.spent(usage, f"promptTokens {output} - -")

    def _parts(self, parts: list[Record]) -> Iterator[Event]:
        for kind, run in groupby(parts, key=lambda part: part["kind"]):
            if kind in ("markdown", "thinking"):
                self.thread, text = "", "".join(part["text"] for part in run)
                yield from self.say(Role.REPLY if kind == "markdown" else Role.THOUGHT, text)
                continue
            for part in run:
                self.thread = string(part.get("subAgentInvocationId"))
                if kind == "terminal":
                    yield from self._terminal(part)
                elif kind == "call":
                    yield from self._call(part)
                elif kind == "textEditGroup":
                    yield from self._insertion(part)
                elif kind == "subagent":
                    yield from self.use(part.get("modelName"))
                    yield from self.prompt(string(part.get("prompt")))

    def _outcome(self, part: Record) -> Outcome:
        """Stopping a request cancels its call too, and that is no verdict on the call."""
        text = string(part["result"])
        is_denied = text.startswith(_CANCELLED) and {"kind": "denial"} in self._request["parts"]
        rejected = bool(is_denied or text.startswith(_SKIPPED) or part.get("denied"))
        ran = not (rejected or text.startswith(_CANCELLED) or _FAILED.match(text))
        failed = not ran or bool(part.get("exitCode") or _EXIT_CODE.search(text))
        return Outcome(text, failed, ran, rejected, before="")  # no tool replaces a whole file

    def _terminal(self, part: Record) -> Iterator[Event]:
        outcome = self._outcome(part)
        if not (outcome.text or "exitCode" in part):
            return  # still waiting for the user's consent
        started = part["timestamp"] / 1000 if "timestamp" in part else self.time
        ended = started + part["duration"] / 1000 if "duration" in part else self._end()
        call = Call(string(part["toolCallId"]), "shell", part["arguments"], self.directory, started)
        for event in self.finish(call, outcome):
            if isinstance(event, CommitMade | Command):
                event.time = max(ended, started) if isinstance(event, CommitMade) else started
            if not (isinstance(event, Edit) and part.get("reworked")):
                yield event

    def _end(self) -> float:
        return float((self._request.get("modelState") or {}).get("completedAt", 0) / 1000)

    def _call(self, part: Record) -> Iterator[Event]:
        tool, given, outcome = string(part["name"]), part["arguments"], self._outcome(part)
        kind = tools.kind_of(tool)
        if kind == tools.SHELL:
            yield from self._terminal(part)
            return
        if kind == tools.CELL:
            mode = given.get("editType", "").replace("edit", "replace")
            given = given | {"edit_mode": mode, "new_source": "".join(given.get("newCode", ""))}
        is_served = tool.startswith("mcp_")
        if is_served:
            outcome = Outcome(outcome.text, outcome.failed, outcome.ran, outcome.rejected)
        call = Call(string(part["toolCallId"]), tool, given, self.directory, self.time)
        for event in self.finish(call, outcome):
            if not isinstance(event, Edit) or (is_served and outcome.text):
                yield event
            elif event.path in self._applied:
                self._called.add(event.path)
                if not event.path.endswith(".ipynb"):
                    _keep_applied(event, self._applied[event.path])
                yield from self._made(event)

    def _insertion(self, group: Record) -> Iterator[Event]:
        """Subagents, edit mode and a request that was cut short leave no calls."""
        path = string(group["path"])
        if self.thread or path not in self._called:
            hunks = diffs.whole_text(group["inserted"])
            yield from self._made(Edit(path=path, tool="textEdit", hunks=hunks, substitutions=[]))

    def _made(self, edit: Edit) -> Iterator[Event]:
        if (
            (edit.hunks or edit.substitutions)
            and is_absolute(edit.path)
            and not self._is_taken_back
        ):
            self._pending[edit.path].append((self._request["id"], edit))
            yield edit


def _keep_applied(edit: Edit, applied: str) -> None:
    """A call of several changes can fail in part, and a model may have mended what it typed."""
    lines = {line.strip() for line in applied.split("\n")}

    def arrived(text: str) -> bool:
        return text.strip() in lines or text.strip() in applied

    for hunk in edit.hunks:
        if not all(map(arrived, hunk.added)):
            hunk.added, hunk.removed = list(filter(arrived, hunk.added)), []
    edit.hunks = [hunk for hunk in edit.hunks if hunk.added or hunk.removed]
    edit.substitutions = [x for x in edit.substitutions if all(map(arrived, x.new))]
