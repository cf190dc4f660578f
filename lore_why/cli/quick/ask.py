"""Searches, and prints the answer of `lore ask`."""

import os
import textwrap
from collections.abc import Iterator
from functools import partial
from typing import Any

from lore_why.cli.output import (
    KIND_COLOURS,
    line,
    say_result,
    some,
    styled,
    terminal_size,
    warn,
)
from lore_why.cli.running import Work
from lore_why.search.ask import ask
from lore_why.search.results import SPEAKERS, TYPES, Answer, Result
from lore_why.store.workspace import Workspace
from lore_why.text import local_time, shorten

FILTERS = ("file", "anchor", "entity", "kind", "as_of", "types")


def bare(words: list[str], as_json: bool) -> Work | None:
    question = " ".join(words).strip()
    return partial(say_answer, question=question, as_json=as_json) if question else None


def say_answer(workspace: Workspace, question: str, as_json: bool, **options: Any) -> None:
    answer = find_answer(workspace, question, **options)
    warn(*answer.warnings)
    text = answer_lines(answer) if answer.results else _nothing(workspace, answer, options)
    say_result(answer, as_json, text)
    if question and not answer.results:
        from lore_why.queries.blind_spots import without_sessions

        warn(*without_sessions(workspace))


def find_answer(
    workspace: Workspace, question: str, embeddings: bool | None = None, **options: Any
) -> Answer:
    """`options` are those of `search.ask.ask`."""
    mode = {None: "auto", True: "on", False: "off"}[embeddings]
    wanted: dict[str, Any] = {**options, "types": options.get("types") or TYPES, "embeddings": mode}
    return ask(workspace, question, announce=warn, **wanted)


def _nothing(workspace: Workspace, answer: Answer, options: dict[str, Any]) -> str:
    file, filters = options.get("file"), [name for name in FILTERS if options.get(name)]
    if file and not os.path.lexists(workspace.repo.root / file):
        return f"Nothing found, and the working tree has no {file}. Check the path."
    if not answer.question:
        if file and filters == ["file"]:
            return f"Nothing found: no note binds {file}. `lore history` shows its past."
        return "Nothing found: no note passes these filters."
    advice = "fewer filters" if filters else "`lore scan` if it is recent"
    if answer.mode == "text" and not answer.question.isascii() and answer.unknown_words:
        advice = "the project's own language; lore-why[embeddings] searches across languages"
    weak = "" if options.get("include_weak") else "--include-weak, "
    unknown = [word for word in answer.unknown_words if word.isascii() or answer.mode == "text"]
    absent = f" No text has {', '.join(unknown)}." if unknown else ""
    return f"Nothing found.{absent} Try other words, {weak}or {advice}."


def answer_lines(answer: Answer) -> Iterator[str]:
    width = min(terminal_size().columns, 110)
    for number, result in enumerate(answer.results):
        if number:
            yield ""
        label = result.note.kind if result.note else result.type
        marks = "".join(f" [{mark}]" for mark in _marks(result))
        title = result.title
        if result.excerpt and result.type in ("conversation", "commit"):
            title = shorten(title, max(width - len(label + marks) - 2, 30))
        colour = KIND_COLOURS.get(label, "cyan")
        yield line(styled(label, colour), "  ", styled(title, "bold"), styled(marks, "yellow"))
        speaker = f"{SPEAKERS.get(result.role, 'user')}: " if result.role else ""
        if result.excerpt:
            yield from (f"  {row}" for row in textwrap.wrap(speaker + result.excerpt, width - 2))
        anchors = some(result.note.anchors, 2) if result.note else ""
        repo = result.repo and os.path.basename(result.repo)
        facts = (repo, result.source, anchors, result.date and local_time(result.date))
        yield styled("  " + " · ".join(filter(None, (*facts, result.command))), "dim")
    if answer.more:
        yield from ("", styled("More fit: raise --limit to see them.", "dim"))


def _marks(result: Result) -> Iterator[str]:
    if result.note and result.note.status != "active":
        yield result.note.status
    if result.note and not result.note.reviewed:
        yield "unreviewed"
    if result.status:
        yield result.status
    if result.gone:
        yield "code gone from HEAD"
