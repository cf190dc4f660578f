"""The edits, commits and places of a command that is worth following."""

import re
from contextlib import suppress

from lore_parsers import paths
from lore_parsers.events import Event
from lore_parsers.records import SHAPE_ERRORS
from lore_parsers.syntax.shell.git import GitRecorder
from lore_parsers.syntax.shell.interpreter import Interpreter, Scope
from lore_parsers.syntax.shell.workspace import Workspace

# Stands for the home folder where no path reveals it. `Place` events still tie it to a repository.
UNKNOWN_HOME = "/~"
_HOME = re.compile(r"(?:[a-z]:)?/(?:Users|home)/[^/]+|/root(?![^/])")


def effects_of(
    command: str, directory: str, output: str, failed: bool, started: float
) -> list[Event]:
    directory = paths.resolve(directory)
    home = _HOME.match(directory)
    scope = Scope(directory, {"HOME": home[0] if home else UNKNOWN_HOME, "TMPDIR": "/tmp"})
    workspace = Workspace(output, failed)
    git = GitRecorder(workspace)
    # A command that is too large or too odd to follow keeps what was understood until then.
    with suppress(*SHAPE_ERRORS):
        Interpreter(workspace, git, scope).run_source(command)
    with suppress(*SHAPE_ERRORS):
        workspace.settle()
    return [*workspace.edits, *git.events(started)]
