"""What a shell command did to files and repositories, told from its text and output alone.

`grammar` parses the command and `interpreter` follows it on paper, with the programs that
matter modelled over partly known `text` in a `simulation`. Nothing is ever run.
"""

import re
from collections.abc import Iterable

from lore_parsers.events import Command, Edit, Event, Execution
from lore_parsers.paths import is_windows
from lore_parsers.records import trim_output

_WRITING_WORDS = (
    "<<",
    "tee ",
    "perl ",
    "patch ",
    "apply_patch",
    "write",
    "dump",
    "append",
    "-Content",
    "Out-File",
    "New-Item",
    "Tee-Object",
    "IO.File]",
)
_POWERSHELL_WRITES = re.compile(r"(?i)-content|out-file|new-item|tee|io\.file|\b(?:sc|ac|ni) ")
_IN_PLACE = re.compile(r" -[Enrsz]*i| --in-place")
_FILE_REDIRECT = re.compile(r">(?<!2>)(?!&|>? ?/dev/null)")
_TELLING_GIT = re.compile(r" (?:commit|worktree|apply|remote|push)\b")
_TELLING_JJ = re.compile(r" (?:commit|ci|desc|describe|workspace)\b")
_LISTING_GIT = re.compile(r" (?:log|show|rev-parse)\b")
_NEVER_RAN = re.compile(
    r"\s*(?:The user (?:doesn't want|rejected)|Permission (?:to use|for this)|<tool_use_error>"
    r"|PreToolUse:|exec(?:_command)? failed|exec command rejected|\[Request interrupted"
    r"|(?:Exit code \d+\n)?\S*(?:sh|\(eval\)):.{0,30}(?:parse error|unmatched |unexpected EOF))"
)


def shell_events(
    command: str,
    directory: str,
    output: str,
    failed: bool,
    *,
    started: float = 0.0,
    powershell: bool = False,
    recorded: Iterable[Edit] = (),
) -> list[Event]:
    """One `Command`, then the edits, commits and places that it shows.

    Without `powershell`, the command's own syntax tells which shell it is for. `recorded` is what
    the agent saw change on disk meanwhile. The caller stamps all with a time, a key and a thread.
    """
    told = Command(text=command, output=trim_output(output), failed=failed, whole_output=output)
    if _NEVER_RAN.match(output):
        return [told]
    told.execution = execution = Execution(
        directory=directory, started=started, powershell=powershell, recorded=list(recorded)
    )
    may_write = (powershell or is_windows(directory)) and _POWERSHELL_WRITES.search(command)
    if not (execution.recorded or may_write or _may_matter(command, output)):
        return [told]
    from lore_parsers.syntax.shell.effects import effects_of

    effects = effects_of(told, execution)
    execution.edits, execution.written = effects.edits, effects.written
    return [told, *effects.edits, *effects.in_git]


def _may_matter(command: str, output: str) -> bool:
    """Most commands only read, build or test, and are not worth parsing."""
    return bool(
        ("git" in command and _git_may_tell(command, output))
        or ("jj " in command and _TELLING_JJ.search(command))
        or ("lore" in command and " commit" in command)
        or any(map(command.__contains__, _WRITING_WORDS))
        or ("sed " in command and _IN_PLACE.search(command))
        or (">" in command and _FILE_REDIRECT.search(command))
    )


def _git_may_tell(command: str, output: str) -> bool:
    return bool(
        _TELLING_GIT.search(command)
        or (output and _LISTING_GIT.search(command))
        or (" status" in command and ("On branch " in output or "## " in output))
    )
