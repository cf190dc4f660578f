"""Before a tool call: the constraints and deliberate lines that this session has not been shown.

It refuses a call only if `[guard]` in a config.toml turns that on.
"""

from __future__ import annotations

import os
import re

from lore_why.agents.hooks.call import is_on, workspace_around
from lore_why.agents.hooks.touched import Touched
from lore_why.errors import LoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lore_why.agents.hooks.call import HookCall
    from lore_why.notes.rows import Record
    from lore_why.notes.tables import NoteTables
    from lore_why.store.workspace import Workspace

_EVENT = "PreToolUse"
_BUDGET = 900  # tokens
_STOPPED = (
    "lore stopped this edit because you had not been shown these constraints. Nothing was "
    "changed. If the edit respects them, make it again; if not, adapt it or ask the user."
)
_STOPPED_BY_HISTORY = (
    "lore stopped this edit because it undoes something that was done on purpose. Nothing was "
    "changed. If the user asked for that, or the reason no longer holds, make it again; if not, "
    "adapt it or ask the user."
)
_HISTORY_SECONDS = 3.5
_ADVICE = "If your change conflicts with one of these, stop and tell the user."
_READ_REFUSED = (
    "This project's notes are not read directly, since the files include superseded ones. Use "
    "`lore-why note list`, `lore-why note show ID`, `lore-why ask QUESTION` or lore's MCP tools."
)
_NOTES = r"(?<![\w.-])\.lore[/\\]+notes(?![\w.-])"
_READER = (
    r"(?:^|[;&|(\n])\s*(?:cat|bat|tac|nl|head|tail|less|more|sed|awk|[ef]?grep|rg|type|Get-Content)"
    r"\s[^;&|>\n]{0,1000}?"
)


class _File:
    def __init__(self, path: str, workspace: Workspace) -> None:
        self.path = path
        self.workspace = workspace
        self.name = workspace.relative_path(path)
        self.notes: list[Record] = []


class _Said:
    """One part of an answer."""

    def __init__(self, blocks: list[str], advice: str, *, stops: bool) -> None:
        self.blocks, self.advice, self.stops = blocks, advice, stops


def respond(call: HookCall) -> str:
    if not (call.dialect.hears_before_tool or call.is_at(_EVENT)):
        from lore_why.agents.hooks.held import release

        return call.context("PostToolUse", release(call))
    arguments = call.fields.get("tool_input")
    touched = Touched(call.text("tool_name"), arguments, call.directory)
    if _refuses_read(call, touched):
        return call.denial(_EVENT, _READ_REFUSED)
    files = _files(call, touched.paths)
    for root in dict.fromkeys(file.workspace.root for file in files):
        _find_notes([file for file in files if file.workspace.root == root])
    bound = [file for file in files if file.notes]
    notes = _deliver(call, touched, bound) if bound else None
    parts = [x for x in (notes, _warn(call, touched, files) if files else None) if x]
    if not parts:
        return ""
    from lore_why.agents.evidence import present

    blocks, advice = [x for part in parts for x in part.blocks], [x.advice for x in parts]
    text = f"{present(*blocks)}\n{' '.join(advice)}"
    if any(part.stops for part in parts):
        why = _STOPPED if notes and notes.stops else _STOPPED_BY_HISTORY
        return call.denial(_EVENT, f"{why}\n{text}")
    if call.dialect.hears_before_tool:
        return call.context(_EVENT, text)
    from lore_why.agents.hooks.held import hold

    hold(call, text)
    return ""


def _enforces(workspace: Workspace, key: str, default: bool = False) -> bool:
    """Settings that cannot be read refuse nothing."""
    try:
        return is_on(workspace, f"guard.{key}", default)
    except LoreError as error:
        from lore_why.agents.hooks.failures import record

        record("guard", str(workspace.root), error)
        return False


def _refuses_read(call: HookCall, touched: Touched) -> bool:
    if touched.is_editor or ".lore" not in f"{touched.path} {touched.script}":
        return False
    script = touched.script[:100_000]
    reads = re.search(_NOTES, touched.path) or re.search(_READER + _NOTES, script)
    workspace = call.workspace() if reads else None
    return bool(workspace and _enforces(workspace, "deny_note_reads"))


def _files(call: HookCall, paths: list[str]) -> list[_File]:
    """Each in its own worktree. Another repository counts only if it uses lore."""
    own = call.workspace() if paths else None
    files = []
    for path in paths:
        folder = os.path.dirname(path)
        while not os.path.isdir(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        if not (workspace := workspace_around(folder)):
            continue
        ours = own and own.repo.common_dir == workspace.repo.common_dir
        if ours or workspace.project_folder.is_dir():
            files.append(_File(path, workspace))
            # Reading through a link reads its target.
            if os.path.islink(path) and not os.path.islink(target := os.path.realpath(path)):
                files += _files(call, [target])
    return [file for file in files if not file.name.startswith((".git/", ".lore/"))]


def _find_notes(files: list[_File]) -> None:
    from lore_why.agents.hooks.lookup import look_up
    from lore_why.notes.binding import in_force

    def query(tables: NoteTables) -> list[list[Record]]:
        return [in_force(tables, file.name) for file in files]

    for file, notes in zip(files, look_up("guard", files[0].workspace.root, query), strict=True):
        notes = [note for note in notes if note["kind"] != "decision"]
        file.notes = sorted(notes, key=lambda note: _rank(note, file.name))


def _rank(note: Record, name: str) -> tuple[bool, bool, bool]:
    """What was written for this very file goes before the rules of its folder."""
    exact = any(anchor.partition("::")[0] == name for anchor in note["anchors"])
    return note["kind"] != "constraint", not note["reviewed"], not exact


def _deliver(call: HookCall, touched: Touched, files: list[_File]) -> _Said | None:
    from lore_why.agents.hooks.already_said import AlreadySaid
    from lore_why.agents.hooks.note_lines import in_detail, key_of, without_old_trailers

    said = AlreadySaid(call)
    told = said.current()
    stops, unread = _stops(call, touched, files, told)
    unseen: dict[str, tuple[_File, Record]] = {}
    for file in files:
        for note in without_old_trailers(file.notes):
            if (key := key_of(note)) not in told or key in unread:
                unseen.setdefault(key, (file, note))
    if not unseen:
        return None
    keys = sorted(unseen, key=lambda key: unseen[key][1]["kind"] != "constraint")
    lines = dict(zip(keys, in_detail([unseen[key][1] for key in keys], _BUDGET), strict=False))
    won = said.claim([*lines, *stops])
    # If nothing can be remembered, repeat the notes, but never block: it would not end.
    blocked = bool(won and won.intersection(stops))
    shown = [key for key in lines if won is None or blocked or key in won]
    if not shown:
        return None
    left_out = len(keys) - len(lines)
    more = f" {left_out:,} more apply: `lore-why note list --file FILE`." if left_out else ""
    blocks = _blocks([(unseen[key][0], lines[key]) for key in shown])
    return _Said(blocks, _ADVICE + more, stops=blocked)


def _warn(call: HookCall, touched: Touched, files: list[_File]) -> _Said | None:
    """Whatever goes wrong here must not keep the notes back."""
    from lore_why.agents.hooks.runner import with_deadline

    if not _enforces(files[0].workspace, "deliberate", default=True):
        return None
    try:
        return with_deadline(_HISTORY_SECONDS, lambda: _from_history(call, touched, files))
    except Exception as error:
        from lore_why.agents.hooks.background import start_scan
        from lore_why.agents.hooks.failures import record

        record("guard", call.directory, error)
        if isinstance(error, TimeoutError):  # or every later call would begin anew, and fail alike
            start_scan(files[0].workspace.root)
        return None


def _from_history(call: HookCall, touched: Touched, files: list[_File]) -> _Said | None:
    from lore_why.agents.hooks import deliberate

    found = []
    for file in files:
        with file.workspace:
            found += deliberate.cautions(
                file.workspace, touched, file.path, call.text("session_id")
            )
    if not found:
        return None
    from lore_why.agents.hooks.already_said import AlreadySaid

    memory = AlreadySaid(call)
    told = memory.current()
    urgent = [x for x in found if x.occasion != deliberate.READ and f"stop {x.key}" not in told]
    # To have read of a line does not spare its first edit the stop.
    stopping = deliberate.chosen(urgent, ()) if urgent and _blocks_edits(call, files) else []
    if not (said := stopping or deliberate.chosen(found, told)):
        return None
    stops = [f"stop {x.key}" for x in urgent] if stopping else []
    won = memory.claim([*deliberate.keys_of(said, told), *stops])
    is_stopped = bool(won and won.intersection(stops))
    if not (said := [x for x in said if won is None or is_stopped or x.key in won]):
        return None
    advice = deliberate.advice_on(said, is_stopped=is_stopped)
    return _Said([deliberate.block_of(said, told)], advice, stops=is_stopped)


def _blocks_edits(call: HookCall, files: list[_File]) -> bool:
    is_before = call.is_at(_EVENT)
    return is_before and ("--block" in call.options or _enforces(files[0].workspace, "block"))


def _stops(
    call: HookCall, touched: Touched, files: list[_File], told: dict[str, str]
) -> tuple[list[str], set[str]]:
    """The keys to claim for stopping this edit, and those of constraints told but not yet read.

    An edit is stopped once, and so is a file, but for further edits in the same reply.
    """
    if not ((touched.edited or touched.script) and _blocks_edits(call, files)):
        return [], set()
    from functools import cache
    from zlib import crc32

    from lore_why.agents.hooks.already_said import position_of
    from lore_why.agents.hooks.held import positions_held
    from lore_why.agents.hooks.note_lines import key_of, without_old_trailers

    this_edit = f"stop edit {crc32(ascii(call.fields.get('tool_input')).encode()):x}"
    if this_edit in told:
        return [], set()
    held = positions_held(call)
    is_unread = cache(lambda position: position in held or call.shares_reply_with(position))
    changed = {os.path.realpath(path) for path in touched.changed()}
    stops, unread = [], set()
    for file in (file for file in files if os.path.realpath(file.path) in changed):
        keys = {key_of(x) for x in without_old_trailers(file.notes) if x["kind"] == "constraint"}
        unread |= {key for key in keys if key in told and is_unread(position_of(told[key]))}
        if keys - told.keys() and (stop := f"stop {file.name!a}") not in told:
            stops.append(stop)
    return [*stops, this_edit] if stops or unread else [], unread


def _blocks(lines: list[tuple[_File, str]]) -> list[str]:
    from lore_why.agents.evidence import quote
    from lore_why.agents.hooks.note_lines import clip

    return [
        quote("\n".join(x for its, x in lines if its is file), f"notes on {clip(file.name, 25)}")
        for file in dict.fromkeys(file for file, _ in lines)
    ]
