"""The events of one tool call."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from lore_parsers import file_edits, paths
from lore_parsers.agent import Record
from lore_parsers.events import Command, Edit, Event, Hunk, Message, Refusal, Role
from lore_parsers.evidence import document
from lore_parsers.opencode.rows import moment
from lore_parsers.syntax import diffs
from lore_parsers.syntax.patch import patch_edits
from lore_parsers.syntax.shell import shell_events

_FEEDBACK = "this specific tool call with the following feedback: "
_REFUSED = ("user rejected permission", "The user declined this tool call")
# OpenCode 2 records these as it does the user's reason for a refusal.
_AUTOMATIC = ("Permission denied", "This non-interactive run cannot ask")
_WRAPPED_REPORT = re.compile(r"<subagent [^\n]*>\n(.*?)(?:</subagent>|\Z)", re.DOTALL)
_AROUND_LISTING = re.compile(r"\ARead file .*\n|\n\[Output truncated\. .*\Z")
# Below this share, the turn's diff of a file is mostly the work of something other than the write.
_SHARE_FROM_WRITE = 0.8


@dataclass(slots=True)
class KnownFiles:
    """What is known about the files during a turn."""

    directory: str = ""
    root: str = ""
    snapshot: list[Record] = field(default_factory=list)  # all that changed, whoever changed it
    written: dict[str, str] = field(default_factory=dict)  # files whose whole text is known

    def resolve(self, name: str) -> str:
        return paths.resolve(name, self.directory)


def tool_events(tool: str, state: Record, space: KnownFiles) -> list[Event]:
    status = state["status"]
    if status == "error":
        return _failure(tool, state, space)
    if status != "completed":
        return []
    given, result = state["input"], state.get("metadata") or {}
    if tool in ("bash", "shell"):
        space.written.clear()
        directory = space.resolve(given.get("workdir") or ".")
        failed = result.get("exit", 0) != 0  # null after a timeout
        failed = failed or bool(result.get("timeout") or result.get("signal"))
        output, started = str(state.get("output") or ""), moment(state, "start")
        return shell_events(given["command"].strip(), directory, output, failed, started=started)
    if tool == "question":
        return _answers(given["questions"], result.get("answers", ()))
    if tool == "read":
        listing = str(state.get("output") or "").split("<content>\n", 1)[-1]
        listing = _AROUND_LISTING.sub("", listing.partition("\n\n(End of file")[0])
        return [*document(str(given.get("filePath") or given.get("path")), listing)]
    if tool == "subagent":
        wrapped = _WRAPPED_REPORT.match(str(state.get("output")))
        return _report(wrapped[1] if wrapped else "")
    if tool == "task":
        inside = re.split(r"</?task_result>|<task_metadata>", str(state.get("output") or ""))
        return _report(inside[len(inside) > 2])
    if tool == "write":
        return [_write(given, result, str(state.get("output")).startswith("Created file"), space)]
    edits = _edits(tool, state, space)
    for edit in edits:
        space.written.pop(edit.path, None)
    return [*edits]


def _report(text: str) -> list[Event]:
    return [Message(role=Role.REPORT, text=text.strip())] if text.strip() else []


def _failure(tool: str, state: Record, space: KnownFiles) -> list[Event]:
    """The call was refused or broke off, so nothing that it meant to change can be relied on."""
    error = state.get("error") or ""
    is_rejection = isinstance(error, dict) and error.get("type") == "permission.rejected"
    error = str(error["message"] if isinstance(error, dict) else error)
    is_reason = is_rejection and not error.startswith(_AUTOMATIC)
    events: list[Event] = []
    if tool in ("bash", "shell") and (command := state["input"].get("command")):
        events.append(Command(text=command.strip(), output=error, failed=True))
    given = state.get("input") or {}
    name = tool in ("edit", "multiedit", "write") and (given.get("filePath") or given.get("path"))
    path = space.resolve(name) if name else ""
    if path and (is_reason or any(words in error for words in _REFUSED)):
        pairs = [(x.get("oldString"), x.get("newString")) for x in given.get("edits") or [given]]
        lines = diffs.new_lines([*pairs, (None, given.get("content"))])
        events.append(Refusal(path=path, lines=lines))
    if reason := (error if is_reason else error.partition(_FEEDBACK)[2]).strip():
        events.append(Message(role=Role.FEEDBACK, text=reason, refused_path=path))
    return events


def _answers(questions: list[Record], answers: list[list[str]]) -> list[Event]:
    lines = [
        " ".join(f"{question['question']} → {', '.join(chosen)}".split())
        for question, chosen in zip(questions, answers, strict=False)
        if chosen
    ]
    return [Message(role=Role.ANSWER, text="\n".join(lines))] if lines else []


def _edits(tool: str, state: Record, space: KnownFiles) -> list[Edit]:
    given, result = state["input"], state.get("metadata") or {}
    if tool == "edit":
        return [_replacement(given, result, space)]
    if tool == "multiedit":
        results = result.get("results") or [{}] * len(given["edits"])
        steps = zip(given["edits"], results, strict=False)
        return [_replacement(step | {"filePath": given["filePath"]}, r, space) for step, r in steps]
    if tool in ("apply_patch", "patch"):
        return _patch(given["patchText"], result.get("files") or [], space)
    # The rest may be an MCP server's, which OpenCode 2 calls from a script.
    inner = [x for x in result.get("toolCalls", ()) if x["status"] == "completed"]
    said = file_edits.Recorded(str(state.get("output") or ""))
    return [
        edit
        for call in inner or [{"tool": tool, "input": given}]
        for edit in file_edits.KnownFiles().edits(
            call["tool"], call["input"], space.directory, said
        )
    ]


def _path(given: Record, result: Record, space: KnownFiles) -> str:
    recorded = result.get("filepath") or result.get("target")
    return space.resolve(recorded or given.get("filePath") or given["path"])


def _recorded_diff(result: Record) -> str:
    change = result.get("filediff") or (result.get("files") or [{}])[0]
    return str(change.get("patch") or result.get("diff") or "")


def _replacement(given: Record, result: Record, space: KnownFiles) -> Edit:
    edit = Edit(path=_path(given, result, space), tool="edit", hunks=[], substitutions=[])
    old, new = given["oldString"], given["newString"]
    if diff := _recorded_diff(result):
        edit.hunks = _indented(diffs.from_unified(diff), diffs.split_lines(new))
    else:
        edit.hunks, edit.substitutions = diffs.replacement(old, new)
    return edit


def _patch(text: str, files: list[Record], space: KnownFiles) -> list[Edit]:
    if not (files and all(isinstance(file, dict) and "patch" in file for file in files)):
        return patch_edits(text, space.directory, "apply_patch")
    typed = [line[1:] for line in diffs.split_lines(text) if line.startswith("+")]
    return [
        Edit(
            path=space.resolve(file.get("movePath") or file.get("filePath") or file["file"]),
            tool="apply_patch",
            hunks=_indented(diffs.from_unified(file["patch"]), typed),
            substitutions=[],
            # It is recorded as new even where a file existed.
            overwrite=file.get("type", file.get("status")) in ("add", "added"),
        )
        for file in files
    ]


def _write(given: Record, result: Record, is_new: bool, space: KnownFiles) -> Edit:
    path, content = _path(given, result, space), given["content"]
    edit = Edit(path=path, tool="write", hunks=diffs.whole_text(content), substitutions=[])
    if result.get("exists", result.get("existed", not is_new)):
        if diff := _recorded_diff(result):
            edit.hunks = _indented(diffs.from_unified(diff), diffs.split_lines(content))
        elif path in space.written:
            edit.hunks = diffs.between(space.written[path], content)
        elif hunks := _changed_by_write(path, content, space):
            edit.hunks = hunks
        else:
            edit.overwrite = True
    space.written[path] = content
    return edit


def _changed_by_write(path: str, content: str, space: KnownFiles) -> list[Hunk]:
    """The part of the turn's diff that this write accounts for."""
    root = space.root or space.directory
    changes = (c for c in space.snapshot if paths.resolve(c["file"], root) == path)
    hunks = diffs.from_unified(next(changes, {}).get("patch", ""))
    written = {line.strip() for line in diffs.split_lines(content)}
    own = [replace(h, added=[line for line in h.added if line.strip() in written]) for h in hunks]
    if sum(len(h.added) for h in own) < _SHARE_FROM_WRITE * sum(len(h.added) for h in hunks):
        return []
    return [mine for mine, hunk in zip(own, hunks, strict=True) if mine.added or not hunk.added]


def _indented(hunks: list[Hunk], typed: list[str]) -> list[Hunk]:
    """Put back the common indentation that OpenCode takes off a diff, going by the model's text."""
    spellings = {line.lstrip(): line for line in typed}
    votes = Counter(
        spelling.removesuffix(line)
        for hunk in hunks
        for line in hunk.added
        if line.strip() and (spelling := spellings.get(line.lstrip(), "")).endswith(line)
    )
    indent = votes.most_common(1)[0][0] if votes else ""
    if indent:
        for hunk in hunks:
            for side in (hunk.added, hunk.removed, hunk.before, hunk.after):
                side[:] = [indent + line if line else line for line in side]
    return hunks
