"""One command's run on paper, from its text to its edits and commits."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from lore_parsers import paths
from lore_parsers.events import Command, Edit, Event, Execution
from lore_parsers.records import SHAPE_ERRORS
from lore_parsers.syntax.shell.git import GitRecorder
from lore_parsers.syntax.shell.interpreter import Interpreter
from lore_parsers.syntax.shell.simulation import Call, FailedError, Scope, Simulation
from lore_parsers.syntax.shell.text import KEPT

# Stands for the home folder where no path reveals it. `Place` events still tie it to a repository.
UNKNOWN_HOME = "/~"
_HOME = re.compile(r"(?:[a-z]:)?/(?:Users|home)/[^/]+|/root(?![^/])")
_SELDOM_FAILING = {"echo", "printf", "rm", "ls", "cat", "head", "tail", "wc", "true", "sed", "tee"}
_SELDOM_FAILING_GIT = {"status", "diff", "add", "log", "show"}


class Effects(NamedTuple):
    edits: list[Edit]
    in_git: list[Event]  # commits and places
    written: dict[str, str]  # as in `Execution`
    ran_earlier_file: bool  # and was not the step that failed


def effects_of(
    command: Command, execution: Execution, earlier: Callable[[str], str] = lambda path: ""
) -> Effects:
    """`earlier` gives the text that earlier calls left at a path, or nothing."""
    directory = paths.resolve(execution.directory)
    home = _HOME.match(directory)
    scope = Scope(directory, {"HOME": home[0] if home else UNKNOWN_HOME, "TMPDIR": "/tmp"})
    simulation = Simulation(command.whole_output, command.failed, earlier)
    git = GitRecorder(simulation)
    # A command that is too large or too odd to follow keeps what was understood until then.
    with suppress(FailedError, *SHAPE_ERRORS):
        interpreter = Interpreter(simulation, git, scope)
        interpreter.run_source(command.text, is_powershell=execution.powershell)
    with suppress(*SHAPE_ERRORS):
        simulation.settle()
    edits = simulation.edits
    if execution.recorded:
        from lore_parsers.syntax.shell.recorded import with_recorded  # slow to import

        edits = with_recorded(command.text, simulation, execution.recorded)
    changed = {edit.path for edit in edits}
    written = {
        path: "" if KEPT in text.body else text.body
        for path, text in simulation.files.items()
        if KEPT not in text.body or path not in changed
    }
    later = simulation.calls[simulation.calls_until_recall :]
    ran = bool(simulation.recalls) and (not command.failed or any(map(_could_fail, later)))
    return Effects(edits, git.events(execution.started), written, ran)


def _could_fail(call: Call) -> bool:
    if call.name == "git":
        return _SELDOM_FAILING_GIT.isdisjoint(call.arguments)
    return call.name not in _SELDOM_FAILING
