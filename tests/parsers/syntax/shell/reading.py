"""Short ways to ask what a command, run in /repo, did."""

from lore_parsers.events import Edit
from lore_parsers.syntax.shell import shell_events


def events_of(kind, command, output="", failed=False, directory="/repo"):
    events = shell_events(command, directory, output, failed, started=5.0)
    return [event for event in events if isinstance(event, kind)]


def edits(command, output="", failed=False, directory="/repo"):
    return events_of(Edit, command, output, failed, directory)


def added(command, output="", failed=False, directory="/repo"):
    """The lines added to each file, whose name is relative if it is in /repo."""
    lines = {}
    for edit in edits(command, output, failed, directory):
        name = edit.path.removeprefix("/repo/")
        lines.setdefault(name, []).extend(line for hunk in edit.hunks for line in hunk.added)
    return lines
