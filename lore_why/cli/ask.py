"""`lore ask`."""

import os
import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from lore_why.cli.options import AsJson, Repo, UsageError, at_most, one_of, option_values
from lore_why.cli.output import say_result, warn
from lore_why.cli.quick.ask import FILTERS, answer_lines, find_answer, say_answer
from lore_why.cli.running import in_each_repository, in_workspace
from lore_why.notes.model import KINDS
from lore_why.search.ask import merged
from lore_why.search.results import TYPES
from lore_why.store.workspace import Workspace

_SELECTORS = (*FILTERS, "context", "drafts", "archived", "include_superseded")


def ask(
    command: Context,
    words: Annotated[list[str], Argument(metavar="QUESTION")] = [],
    everywhere: Annotated[
        bool, Option("--all", help="In every repository scanned before.")
    ] = False,
    file: Annotated[
        str | None, Option(metavar="PATH", help="Only what concerns this file or folder.")
    ] = None,
    anchor: Annotated[
        str | None, Option(metavar="ANCHOR", help="Only notes on this path or path::Symbol.")
    ] = None,
    context: Annotated[
        list[str], Option(metavar="A,B", help="Favour what is near these files or symbols.")
    ] = [],
    entity: Annotated[str | None, Option(metavar="NAME", help="Only notes on this entity.")] = None,
    kind: Annotated[str | None, one_of(KINDS, any_case=True, help="Only such notes.")] = None,
    types: Annotated[list[str], one_of(TYPES, "--type", help="Only such results.")] = [],
    drafts: Annotated[bool, Option(help="Also draft notes.")] = False,
    archived: Annotated[bool, Option(help="Also archived notes.")] = False,
    include_superseded: Annotated[bool, Option(help="Also superseded notes.")] = False,
    include_weak: Annotated[bool, Option(help="Show the closest even if none fits well.")] = False,
    as_of: Annotated[
        str | None, Option(metavar="DATE", help="What held, or had been said, by this day.")
    ] = None,
    limit: Annotated[int | None, at_most("Default: 5; in a list, 50.")] = None,
    embeddings: Annotated[
        bool | None,
        Option(help="Compare meaning too. Default: if lore-why[embeddings] is installed."),
    ] = None,
    as_json: AsJson = False,
    repo: Repo = "",
) -> int | None:
    """Search notes, the team's documents, conversations and commits together.

    Without a question, it lists the notes that the filters select. `lore search` is the same.

    Examples:
      lore ask "why do we fetch with the git CLI?"
      lore ask --file src/cart.py
      lore ask rounding --kind constraint --as-of 2026-03-31
      lore ask retries --context src/http.py::Client.send
      lore ask --all "how did we rotate the signing key?"
    """
    question = " ".join(words).strip()
    options = option_values(command, but=("words", "everywhere"))
    if everywhere:
        _check_usage(question, options)
        return _ask_everywhere(question, **options)

    def answer(workspace: Workspace) -> None:
        _check_usage(question, options)
        say_answer(workspace, question, **_spelled_from_root(workspace, options))

    return in_workspace(repo, answer)


def _ask_everywhere(question: str, as_json: bool, **options: Any) -> int:
    for name in ("file", "anchor", "context", "entity"):
        if options[name]:
            raise UsageError(f"--{name} is about one repository; leave out --all.")
    asked = list(in_each_repository(partial(find_answer, question=question, **options)))
    answers = {str(path): answer for path, answer in asked if answer}
    whole = merged(question, answers, options["limit"])
    warn(*whole.warnings)
    searched = "1 repository" if len(answers) == 1 else f"{len(answers):,} repositories"
    nothing = f"Nothing found in {searched}. `lore scan` in another adds it."
    say_result(whole, as_json, answer_lines(whole) if whole.results else nothing)
    return int(bool(asked) and not answers)


def _check_usage(question: str, options: dict[str, Any]) -> None:
    if not question and all(options[name] in (None, False, []) for name in _SELECTORS):
        raise UsageError("Give a question, or --file PATH for the notes that bind a file.")
    if options["types"] and "note" not in options["types"]:
        if not question:
            raise UsageError("Give a question: without one, only notes are listed.")
        for name in ("anchor", "entity", "kind"):
            if options[name]:
                raise UsageError(f"--{name} selects among notes, which --type leaves out.")


def _spelled_from_root(workspace: Workspace, typed: dict[str, Any]) -> dict[str, Any]:
    options = dict(typed)
    if options["file"] is not None:
        path = workspace.relative_path(options["file"], Path.cwd())
        if not os.path.lexists(workspace.root / path):  # a line or a symbol stands for its file
            path = re.sub(r"::.+|:\d+([-:,]\d+)?$", "", path)
        options["file"] = path
    if options["anchor"] is not None or options["context"]:
        from lore_why.cli.notes.options import anchors_from_here, one_anchor

        options["context"] = anchors_from_here(workspace, options["context"])
        if options["anchor"] is not None:
            options["anchor"] = one_anchor(workspace, options["anchor"])
    return options
