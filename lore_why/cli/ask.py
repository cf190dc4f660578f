"""`lore ask`."""

import os
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from lore_why.cli.options import json_option, with_workspace
from lore_why.cli.output import line, say, say_json, say_lines, styled, terminal_size, warn
from lore_why.notes.model import KINDS
from lore_why.search import ask as search
from lore_why.search.results import TYPES, Answer, Result
from lore_why.store.workspace import Workspace
from lore_why.text import local_time, shorten

_COLOURS = {"constraint": "red", "rejected-approach": "yellow", "decision": "green"}
_SPEAKERS = {"reply": "agent", "plan": "plan", "task": "subagent's task", "summary": "summary"}
_FILTERS = ("file", "anchor", "entity", "kind", "as_of", "types")
_SELECTORS = (*_FILTERS, "context", "drafts", "archived", "include_superseded")


@click.command()
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@click.option("--file", metavar="PATH", help="Only what concerns this file or folder.")
@click.option("--anchor", metavar="ANCHOR", help="Only notes on this path or path::Symbol.")
@click.option(
    "--context", metavar="A,B", multiple=True, help="Favour what is near these files or symbols."
)
@click.option("--entity", metavar="NAME", help="Only notes on this entity.")
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="Only such notes.")
@click.option("--type", "types", type=click.Choice(TYPES), multiple=True, help="Only such results.")
@click.option("--drafts", is_flag=True, help="Also draft notes.")
@click.option("--archived", is_flag=True, help="Also archived notes.")
@click.option("--include-superseded", is_flag=True, help="Also superseded notes.")
@click.option("--include-weak", is_flag=True, help="Show the closest even if none fits well.")
@click.option("--as-of", metavar="DATE", help="What held, or had been said, by this day.")
@click.option(
    "-n", "--limit", type=click.IntRange(1), metavar="N", help="Default: 5; in a list, 50."
)
@click.option(
    "--embeddings/--no-embeddings",
    default=None,
    help="Compare meaning too. Default: if lore-why[embeddings] is installed.",
)
@json_option
@with_workspace
def ask(workspace: Workspace, words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search notes, conversations and commits together.

    Without a question, it lists the notes that the filters select. `lore search` is the same.

    \b
    Examples:
      lore ask "why do we fetch with the git CLI?"
      lore ask --file src/cart.py
      lore ask rounding --kind constraint --as-of 2026-03-31
      lore ask retries --context src/http.py::Client.send
    """
    question = " ".join(words).strip()
    _check_usage(question, options)
    _spell_from_root(workspace, options)
    options["embeddings"] = {None: "auto", True: "on", False: "off"}[options["embeddings"]]
    wanted: dict[str, Any] = {**options, "types": options["types"] or TYPES}
    answer = search.ask(workspace, question, announce=warn, **wanted)
    for warning in answer.warnings:
        warn(warning)
    if as_json:
        say_json(answer)
    elif answer.results:
        say_lines(_lines(answer))
    else:
        say(_nothing(workspace, answer, options))


def _check_usage(question: str, options: dict[str, Any]) -> None:
    if not question and all(options[name] in (None, False, ()) for name in _SELECTORS):
        raise click.UsageError("Give a question, or --file PATH for the notes that bind a file.")
    if options["types"] and "note" not in options["types"]:
        if not question:
            raise click.UsageError("Give a question: without one, only notes are listed.")
        for name in ("anchor", "entity", "kind"):
            if options[name]:
                raise click.UsageError(f"--{name} selects among notes, which --type leaves out.")


def _spell_from_root(workspace: Workspace, options: dict[str, Any]) -> None:
    if options["file"] is not None:
        path = workspace.relative_path(options["file"], Path.cwd())
        if not os.path.lexists(
            workspace.repo.root / path
        ):  # a line or a symbol stands for its file
            path = re.sub(r"::.+|:\d+([-:,]\d+)?$", "", path)
        options["file"] = path
    if options["anchor"] is not None or options["context"]:
        from lore_why.cli.notes.common import anchors_from_here, one_anchor

        options["context"] = anchors_from_here(workspace, options["context"])
        if options["anchor"] is not None:
            options["anchor"] = one_anchor(workspace, options["anchor"])


def _nothing(workspace: Workspace, answer: Answer, options: dict[str, Any]) -> str:
    file, filters = options["file"], [name for name in _FILTERS if options[name]]
    if file and not os.path.lexists(workspace.repo.root / file):
        return f"Nothing found, and the working tree has no {file}. Check the path."
    if not answer.question:
        if file and filters == ["file"]:
            return f"Nothing found: no note binds {file}. `lore history` shows its past."
        return "Nothing found: no note passes these filters."
    advice = "fewer filters" if filters else "`lore scan` if it is recent"
    if answer.mode == "text" and not answer.question.isascii() and answer.unknown_words:
        advice = "the project's own language; lore-why[embeddings] searches across languages"
    weak = "" if options["include_weak"] else "--include-weak, "
    unknown = [word for word in answer.unknown_words if word.isascii() or answer.mode == "text"]
    absent = f" No text has {', '.join(unknown)}." if unknown else ""
    return f"Nothing found.{absent} Try other words, {weak}or {advice}."


def _lines(answer: Answer) -> Iterator[str]:
    width = min(terminal_size().columns, 110)
    for number, result in enumerate(answer.results):
        if number:
            yield ""
        label = result.note.kind if result.note else result.type
        marks = "".join(f" [{mark}]" for mark in _marks(result))
        title = result.title
        if result.excerpt and not result.note:
            title = shorten(title, max(width - len(label + marks) - 2, 30))
        colour = _COLOURS.get(label, "cyan")
        yield line(styled(label, colour), "  ", styled(title, "bold"), styled(marks, "yellow"))
        speaker = f"{_SPEAKERS.get(result.role, 'user')}: " if result.role else ""
        if result.excerpt:
            yield from (f"  {row}" for row in textwrap.wrap(speaker + result.excerpt, width - 2))
        facts = (result.source, _anchors(result), result.date and local_time(result.date))
        yield styled("  " + " · ".join(filter(None, (*facts, result.command))), "dim")
    if answer.more:
        yield from ("", styled("More fit: raise --limit to see them.", "dim"))


def _anchors(result: Result) -> str:
    anchors = result.note.anchors if result.note else []
    return ", ".join(anchors[:2]) + (f" and {len(anchors) - 2:,} more" if anchors[2:] else "")


def _marks(result: Result) -> Iterator[str]:
    if result.note and result.note.status != "active":
        yield result.note.status
    if result.note and not result.note.reviewed:
        yield "unreviewed"
    if result.gone:
        yield "code gone from HEAD"
