"""Joins tool calls, their results and Codex's own events, so that each change is told once.

An event says what really happened, so it wins. Calls are read where a version wrote no events.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from lore_parsers import paths
from lore_parsers.agent import Record
from lore_parsers.codex.dialects import call_id
from lore_parsers.codex.outputs import CallOutcome, json_object, outcome_of, pieces, share_out
from lore_parsers.codex.position import Position, is_unique
from lore_parsers.codex.script import tool_calls
from lore_parsers.events import (
    Command,
    CommitMade,
    Edit,
    Event,
    Hunk,
    Message,
    Place,
    Refusal,
    Role,
)
from lore_parsers.file_edits import KnownFiles, Recorded
from lore_parsers.records import string, trim_output
from lore_parsers.syntax import diffs
from lore_parsers.syntax.patch import patch_edits
from lore_parsers.syntax.shell import shell_events

_PATCH = "apply_patch"
_SHELL = "shell"
_SCRIPT = "exec"
_SHELL_TOOLS = frozenset({_SHELL, "exec_command", "shell_command", "container.exec"})
_OTHER_TOOLS = frozenset({"write_stdin", "wait", "request_user_input"})
_SCRIPT_FLAG = re.compile(r"-[a-z]*c|-command|/c", re.IGNORECASE)
_SHELL_PROGRAM = re.compile(r"(?:sh|powershell|cmd)(?:\.exe)?$", re.IGNORECASE)
_HIDES_FAILURE = re.compile(r"\bcatch\s*[({]|\ballSettled\(")


@dataclass(slots=True)
class _Call:
    tool: str
    text: str  # the command, patch or script
    arguments: Record
    directory: str
    started: float
    id: str = ""
    key: str = ""
    printed: list[str] = field(default_factory=list)
    patched: set[str] = field(default_factory=set)  # files that an event has accounted for
    told: bool = False


class Calls:
    def __init__(self, at: Position) -> None:
        self._at = at
        self._waiting: dict[str, list[_Call]] = {}  # a list, since blanked ids repeat
        self._processes: dict[str, _Call] = {}
        self._scripts: dict[str, _Call] = {}
        self._told: set[str] = set()  # ids of calls whose event would be a repeat
        self._from_scripts: dict[str, _Call] = {}  # by command, as their ids are not recorded
        self._has_events: set[str] = set()  # tools for which this file has events from scripts
        self._deleted: dict[str, str] = {}

    def called(self, body: Record) -> list[Event]:
        given = body.get("arguments") or body.get("input") or body.get("action") or ""
        call = self._describe(body.get("name", _SHELL), given, self._at.directory)
        call.id = call_id(body)
        call.key = self._at.key(call.id, call.text) if call.tool else ""
        self._waiting.setdefault(call.id, []).append(call)
        return []

    def returned(self, body: Record) -> Iterator[Event]:
        calls = self._waiting.get(call_id(body))
        if not calls:
            return
        call = calls.pop(0)
        if not calls:
            del self._waiting[call.id]
        if not call.tool:
            return
        first, *rest = pieces(body["output"]) or [""]
        if call.tool == "request_user_input":
            yield from self._at.stamp(_answers(call.arguments, json_object(first)), call.key)
        elif call.tool in (_SCRIPT, "wait"):
            yield from self._script_returned(call, outcome_of(first), rest)
        else:
            yield from self._tool_returned(call, outcome_of("\n".join([first, *rest])))

    def patch_ended(self, body: Record) -> Iterator[Event]:
        identifier = call_id(body)
        if identifier in self._told:
            return
        changes = {self._resolve(name): change for name, change in body["changes"].items()}
        direct = self._find(identifier, _PATCH, _SHELL)
        if direct is None:
            self._has_events.add(_PATCH)
        for call in [direct] if direct else self._open_scripts():
            call.patched.update(self._destination(*change) for change in changes.items())
        if body.get("success", True) and body.get("status", "completed") == "completed":
            edits = [self._edit(*change) for change in changes.items()]
            key = direct.key if direct else self._at.key(identifier, "\0".join(changes))
            yield from self._at.stamp(edits, key)
        elif body.get("status") == "declined":
            for edit in (self._edit(*change) for change in changes.items()):
                lines = [line for hunk in edit.hunks for line in hunk.added]
                yield from self._at.stamp([Refusal(path=edit.path, lines=lines)])

    def command_ended(self, body: Record) -> Iterator[Event]:
        identifier = call_id(body)
        if identifier in self._told or body.get("source") in ("user_shell", "userShell"):
            return
        call = self._find(identifier, _SHELL) or self._command_in_script(body)
        if call.tool != _SHELL:
            return
        call.directory = self._resolve(string(body.get("cwd"))) or call.directory
        output = string(body.get("aggregated_output") or body.get("stdout"))
        ran = body.get("status") != "declined"
        self._processes = {k: other for k, other in self._processes.items() if other is not call}
        yield from self._tell(
            call, CallOutcome(output, bool(body.get("exit_code")) or not ran, ran)
        )
        call.tool = ""  # its result has nothing to add

    def served(self, body: Record) -> Iterator[Event]:
        """A call to an MCP server."""
        call, outcome = body.get("invocation") or body, body.get("result") or {}
        result: Record = outcome.get("Ok") or outcome
        if "content" not in result or result.get("isError") or body.get("status") == "failed":
            return
        tool, given = f"mcp__{call['server']}__{call['tool']}", call.get("arguments")
        said = Recorded("".join(x.get("text") or "" for x in result["content"]))
        if edits := KnownFiles().edits(tool, given, self._at.directory, said):
            yield from self._at.stamp(edits, self._at.key(call_id(body), str(given)))

    def unfinished(self) -> Iterator[Event]:
        """Commands that outlive their turn. They belong to it, whenever they end."""
        self._deleted.clear()
        for call in self._processes.values():
            if not call.told:
                yield from self._tell(call, CallOutcome("".join(call.printed)), finished=False)

    def _describe(self, name: str, given: Any, directory: str) -> _Call:
        call = _Call("", "", {}, directory, self._at.time)
        if name == _SCRIPT or (name == _PATCH and isinstance(given, str) and given[:1] != "{"):
            call.tool, call.text = name, string(given)
        elif name == _PATCH or name in _SHELL_TOOLS or name in _OTHER_TOOLS:
            arguments = call.arguments = json_object(given) if isinstance(given, str) else given
            folder = arguments.get("workdir") or arguments.get("working_directory")
            call.directory = paths.resolve(string(folder) or ".", directory)
            call.tool, call.text = name, string(arguments.get("input"))
            if name in _SHELL_TOOLS:
                call.tool, call.text = _command(arguments.get("cmd") or arguments.get("command"))
        return call

    def _find(self, identifier: str, *tools: str) -> _Call | None:
        calls = [*self._waiting.get(identifier, ()), *self._processes.values()]
        fitting = [call for call in calls if call.id == identifier and call.tool in tools]
        return min(fitting, key=lambda call: bool(call.patched), default=None)

    def _open_scripts(self) -> list[_Call]:
        waiting = [call for calls in self._waiting.values() for call in calls]
        return [call for call in [*waiting, *self._scripts.values()] if call.tool == _SCRIPT]

    def _command_in_script(self, body: Record) -> _Call:
        self._has_events.add(_SHELL)
        tool, text = _command(body["command"])
        if call := self._from_scripts.pop(text, None):
            return call
        duration = body.get("duration")
        seconds = duration["secs"] + duration["nanos"] / 1e9 if isinstance(duration, dict) else 0
        key = self._at.key(call_id(body), text)
        return _Call(tool, text, {}, self._at.directory, self._at.time - seconds, key=key)

    def _tool_returned(self, call: _Call, outcome: CallOutcome) -> Iterator[Event]:
        if call.tool == "write_stdin":
            handle = str(call.arguments.get("session_id"))
            if not outcome.ran or handle not in self._processes:
                return
            call = self._processes.pop(handle)
        if call.tool == _PATCH:
            if not (call.patched or outcome.failed):
                self._remember(call)
                yield from self._at.stamp(patch_edits(call.text, call.directory, _PATCH), call.key)
        elif call.tool == _SHELL:
            call.printed.append(outcome.text)
            if outcome.handle:
                self._processes[outcome.handle] = call
            else:
                yield from self._tell(call, replace(outcome, text="".join(call.printed)))

    def _script_returned(
        self, call: _Call, outcome: CallOutcome, rest: list[str]
    ) -> Iterator[Event]:
        script = call
        if call.tool == "wait":
            if not outcome.ran or (cell := str(call.arguments["cell_id"])) not in self._scripts:
                return
            script = self._scripts.pop(cell)
        script.printed += [outcome.text, *rest] if outcome.text else rest
        if outcome.handle:
            self._scripts[outcome.handle] = script
        elif outcome.ran:
            yield from self._read_script(script, outcome.failed)

    def _read_script(self, script: _Call, failed: bool) -> Iterator[Event]:
        """Tell what a finished script did that no event has told."""
        # A patch that does not apply throws, and leaves no other trace.
        patches_known = _PATCH in self._has_events or failed or _HIDES_FAILURE.search(script.text)
        if patches_known and _SHELL in self._has_events:
            return
        calls = [self._describe(*found, script.directory) for found in tool_calls(script.text)]
        commands = sum(call.tool in (_SHELL, "write_stdin") for call in calls)
        printed = [piece for piece in script.printed if piece != "{}"]  # a patch's result
        outcomes = iter(share_out(printed, commands, failed))
        for number, call in enumerate(calls):
            call.started, call.patched = script.started, script.patched
            call.key = script.key and f"{script.key}/{number}"
            if call.tool == _PATCH and not patches_known:
                yield from self._tool_returned(call, CallOutcome(""))
            elif call.tool in (_SHELL, "write_stdin") and _SHELL not in self._has_events:
                self._from_scripts[call.text] = call
                yield from self._tool_returned(call, next(outcomes))

    def _tell(self, call: _Call, outcome: CallOutcome, finished: bool = True) -> Iterator[Event]:
        if not call.text:
            return
        events: list[Event] = [
            Command(text=call.text, output=trim_output(outcome.text), failed=True)
        ]
        if outcome.ran:
            events = shell_events(
                call.text, call.directory, outcome.text, outcome.failed, started=call.started
            )
        if call.told:
            events = [event for event in events if isinstance(event, CommitMade | Place)]
        elif _PATCH in call.text:
            events = [e for e in events if not (isinstance(e, Edit) and e.path in call.patched)]
        for event in events:
            if isinstance(event, Edit):
                event.time = call.started  # the command may go on to commit, and to run for long
        call.told = True
        if finished:
            self._remember(call)
        yield from self._at.stamp(events, call.key)

    def _remember(self, call: _Call) -> None:
        if is_unique(call.id):
            self._told.add(call.id)

    def _resolve(self, name: str) -> str:
        return paths.resolve(name, self._at.directory) if name else ""

    def _destination(self, path: str, change: Record) -> str:
        return self._resolve(string(change.get("move_path"))) or path

    def _edit(self, path: str, change: Record) -> Edit:
        edit = Edit(path=self._destination(path, change), tool=_PATCH, hunks=[], substitutions=[])
        if change["type"] == "update":
            edit.hunks = diffs.from_unified(change["unified_diff"].partition("\n\nMoved to: ")[0])
        elif change["type"] == "delete":
            old = self._deleted[path] = string(change.get("content"))
            edit.hunks = [Hunk([], diffs.split_lines(old), [], [])] if old else []
        elif path in self._deleted:  # how models rewrite a file
            edit.hunks = diffs.between(self._deleted.pop(path), change["content"])
        else:
            edit.hunks, edit.overwrite = diffs.whole_text(change["content"]), True
        return edit


def _command(command: Any) -> tuple[str, str]:
    """The tool that a command line amounts to, and its text."""
    if not isinstance(command, list):
        return _SHELL, string(command)
    if len(command) == 2 and command[0] in (_PATCH, "applypatch"):
        return _PATCH, string(command[1])
    wrapped = len(command) > 2 and _SHELL_PROGRAM.search(command[0])
    if wrapped and _SCRIPT_FLAG.fullmatch(command[-2]):
        return _SHELL, string(command[-1])
    return _SHELL, shlex.join(command)


def _answers(arguments: Record, result: Record) -> list[Event]:
    answers = result.get("answers", {})
    lines = []
    for question in arguments["questions"]:
        chosen = answers.get(question["id"], {}).get("answers", [])
        if text := ", ".join(choice.removeprefix("user_note: ") for choice in chosen):
            lines.append(" ".join(f"{question['question']} → {text}".split()))
    return [Message(role=Role.ANSWER, text="\n".join(lines))] if lines else []
