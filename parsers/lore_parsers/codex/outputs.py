"""What a tool's result says: its text, and whether the command ran, failed or still runs."""

import re
from dataclasses import dataclass
from typing import Any

import orjson

from lore_parsers.agent import Record
from lore_parsers.records import string

_PREAMBLE_END = re.compile(r"^Wall time.*\n(?:.+\n){0,4}?Output:(?:\n|\Z)", re.MULTILINE)
_PREAMBLE_STARTS = ("Chunk ID:", "Command:", "Exit code:", "Wall time", "Script ")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)
_RUNNING = re.compile(r"^(?:Process|Script) running with (?:session|cell) ID (\S+)$", re.MULTILINE)
_PRINTED_EXIT_CODE = re.compile(r"exit(?:[_ ]code)?[=:] ?(-?\d+)\s*", re.IGNORECASE)


@dataclass(slots=True)
class CallOutcome:
    text: str
    failed: bool = False
    ran: bool = True  # false if it was rejected or could not start
    handle: str = ""  # the process or script under which later output arrives


def json_object(text: str) -> Record:
    """Empty unless `text` is a JSON object."""
    try:
        value: Record = orjson.loads(text) if text.startswith("{") else {}
    except orjson.JSONDecodeError:
        return {}
    return value


def split_preamble(text: str) -> tuple[str, str]:
    end = _PREAMBLE_END.search(text) if text.startswith(_PREAMBLE_STARTS) else None
    return (text[: end.end()], text[end.end() :]) if end else ("", text)


def pieces(output: Any) -> list[str]:
    if isinstance(output, list):
        return [string(block["text"]) for block in output if "text" in block]
    return [string(output["content"] if isinstance(output, dict) else output)]


def outcome_of(text: str) -> CallOutcome:
    """Read a direct call's result. Bare text is Codex's account of why nothing ran."""
    if outcome := _structured(text):
        return outcome
    preamble, rest = split_preamble(text)
    if not preamble:
        ran = text.startswith("Success.")
        return CallOutcome(text, failed=not ran, ran=ran)
    code, running = _EXIT_CODE.search(preamble), _RUNNING.search(preamble)
    stopped = preamble.startswith(("Script failed", "Script terminated"))
    failed = stopped or bool(code and int(code[1]))
    return CallOutcome(rest, failed, handle=running[1] if running else "")


def share_out(printed: list[str], calls: int, failed: bool) -> list[CallOutcome]:
    """Give each of a script's commands its part of what was printed, or else all of it."""
    outcomes: list[CallOutcome] = []
    for piece in printed:
        if outcomes and (code := _PRINTED_EXIT_CODE.fullmatch(piece)):
            outcomes[-1].failed = int(code[1]) != 0
        else:
            outcomes.append(_structured(piece) or CallOutcome(piece, failed, ran=not failed))
    if len(outcomes) == calls:
        return outcomes
    text = "\n".join(outcome.text for outcome in outcomes)
    any_failed = failed or any(outcome.failed for outcome in outcomes)
    handle = next((outcome.handle for outcome in outcomes if outcome.handle), "")
    return [CallOutcome(text, any_failed, not failed, handle if calls == 1 else "")] * calls


def _structured(text: str) -> CallOutcome | None:
    result = json_object(text)
    if not isinstance(result.get("output"), str):
        return None
    metadata = result.get("metadata")
    code = (metadata if isinstance(metadata, dict) else result).get("exit_code")
    handle = result.get("session_id") if code is None else None
    return CallOutcome(result["output"], bool(code), handle=str(handle or ""))
