"""A Bash call: what its command says, bettered by what Claude Code saw it do."""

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
# Commands that fill files with text from elsewhere, or only lay it out anew.
_NOT_WRITING = re.compile(
    r"\bgit\b[^\n;&|]* (?:am|apply|checkout|cherry-pick|clone|merge|mv|pull|rebase|reset|restore"
    r"|revert|show|stash|submodule|switch|worktree|commit)(?![\w./-])"
    r"|(?<![\w.-])(?:\w*fmt|[\w-]*format|[\w-]*lint|prettier|black|isort|ruff|biome|rubocop|gofumpt"
    r"|goimports|autopep8|yapf|dprint|pre-commit|--fix|fix|tidy|install|checkout"
    r"|cp|mv|rsync|curl|wget|tar|unzip|patch|jj|hg|svn)(?![\w./-])"
)


def bash_events(call: ToolCall, result: ToolResult) -> list[Event]:
    if result.failed and (result.text.startswith(REJECTION) or _REFUSAL.match(result.text)):
        return []  # it never ran
    command, details = call.input["command"].strip(), result.details
    started = timestamp(call.row["timestamp"]) if "timestamp" in call.row else 0.0
    failed = result.failed or bool(details.get("interrupted"))
    events = shell_events(command, call.directory, result.text, failed, started=started)
    if (diff := details.get("bashEditDiff")) and _only_writes(command):
        events = _with_recorded_edits(events, diff, call)
    commit = (details.get("gitOperation") or {}).get("commit")
    if commit and commit.get("kind") in ("committed", "amended"):
        _add_commit(events, commit["sha"].strip(), call.directory, started)
    return events


def _only_writes(command: str) -> bool:
    """Whether all that changed on disk is the command's own writing."""
    from lore_parsers.syntax.shell.grammar import without_quoted  # slow to import

    return not _NOT_WRITING.search(without_quoted(command))


def _with_recorded_edits(events: list[Event], diff: Record, call: ToolCall) -> list[Event]:
    """The recorded diff replaces what was read from the command, for the files that it covers."""
    files = diff.get("files") or []
    recorded = [
        Edit(
            path=resolve(file["filePath"], call.directory),
            tool=call.tool,
            hunks=patch_hunks(file["hunks"]),
            substitutions=[],
        )
        for file in files
        if file.get("hunks")
    ]
    covered = {edit.path for edit in recorded}
    complete = bool(recorded) and len(recorded) == len(files) and not diff.get("moreFiles")

    def is_replaced(event: Event) -> bool:
        return isinstance(event, Edit) and (complete if event.anywhere else event.path in covered)

    return [*(event for event in events if not is_replaced(event)), *recorded]


def _add_commit(events: list[Event], sha: str, directory: str, started: float) -> None:
    commits = [event for event in events if isinstance(event, CommitMade)]
    if any(c.sha and (c.sha.startswith(sha) or sha.startswith(c.sha)) for c in commits):
        return
    if len(commits) == 1 and not commits[0].sha:
        commits[0].sha = sha
    else:
        events.append(CommitMade(directory=directory, sha=sha, subject="", started=started))
