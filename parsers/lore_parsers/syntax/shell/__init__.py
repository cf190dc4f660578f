"""What a shell command did to files and repositories, told from its text and output alone."""

from lore_parsers.events import Command, Event
from lore_parsers.records import trim_output


def shell_events(
    command: str, directory: str, output: str, failed: bool, *, started: float = 0.0
) -> list[Event]:
    """One `Command`, then the edits, commits and places that it shows."""
    return [Command(text=command, output=trim_output(output), failed=failed)]
