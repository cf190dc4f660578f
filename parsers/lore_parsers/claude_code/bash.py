"""A Bash or PowerShell call: what its command says, bettered by what Claude Code saw it do."""

import re

from lore_parsers.agent import Record
from lore_parsers.claude_code.calls import ToolCall, ToolResult
from lore_parsers.claude_code.edits import patch_hunks
from lore_parsers.claude_code.words import REJECTION
from lore_parsers.events import CommitMade, Edit, Event
from lore_parsers.paths import resolve
from lore_parsers.records import timestamp
from lore_parsers.syntax.shell import shell_events

_REFUSAL = re.compile(
    r"<tool_use_error>|Permission (?:to|for) |Claude requested permissions|PreToolUse:|Hook "
    r"|\[Request interrupted|Cancelled: |User rejected"
    r"|(?!Exit code).{0,300}(?:requires? (?:manual )?approval|was blocked|blocked by hook)"
)


def bash_events(call: ToolCall, result: ToolResult) -> list[Event]:
    if result.failed and (result.text.startswith(REJECTION) or _REFUSAL.match(result.text)):
        return []  # it never ran
    details = result.details
    started = timestamp(call.row["timestamp"]) if "timestamp" in call.row else 0.0
    events = shell_events(
        call.input["command"].strip(),
        call.directory,
        result.text,
        result.failed or bool(details.get("interrupted")),
        started=started,
        powershell=call.tool == "PowerShell",
        recorded=_recorded_edits(details.get("bashEditDiff") or {}, call),
    )
    commit = (details.get("gitOperation") or {}).get("commit")
    if commit and commit.get("kind") in ("committed", "amended"):
        _add_commit(events, commit["sha"].strip(), call.directory, started)
    return events


def _recorded_edits(diff: Record, call: ToolCall) -> list[Edit]:
    """A file that changed, but whose diff was left out, has no hunks."""
    hunks: dict[str, list[Record]] = {name: [] for name in diff.get("changedFiles") or []}
    hunks |= {file["filePath"]: file.get("hunks") or [] for file in diff.get("files") or []}
    if diff.get("moreFiles") and all(hunks.values()):
        hunks["."] = []
    return [
        Edit(
            path=resolve(name, call.directory),
            tool=call.tool,
            hunks=patch_hunks(parts),
            substitutions=[],
        )
        for name, parts in hunks.items()
    ]


def _add_commit(events: list[Event], sha: str, directory: str, started: float) -> None:
    commits = [event for event in events if isinstance(event, CommitMade)]
    if any(c.sha and (c.sha.startswith(sha) or sha.startswith(c.sha)) for c in commits):
        return
    if len(commits) == 1 and not commits[0].sha:
        commits[0].sha = sha
    else:
        events.append(CommitMade(directory=directory, sha=sha, subject="", started=started))
