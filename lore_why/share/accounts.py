"""Records what `why` says of each shared line, so that the conversation itself can stay behind."""

from collections.abc import Callable, Iterator
from sqlite3 import Connection

from lore_why.queries.explain.explanation import Excerpt, explain, request_for
from lore_why.queries.runs import line_ranges
from lore_why.share.code import SEAM
from lore_why.share.document import Account, Document, Lines, Passage, digest

NEARBY_LINES = 6


class Narrator:
    def __init__(self, db: Connection, document: Document, clean: Callable[[str], str]) -> None:
        self._db, self._document, self._clean = db, document, clean

    def tell(
        self, edit_id: str, turn: int, path: str, hunks: list[Lines]
    ) -> tuple[str, list[Account]]:
        """The edit's request and its accounts. The passages that they name join the document."""
        lines: dict[tuple[str, ...], list[tuple[int, int]]] = {}
        for number, code in _questions(hunks):
            told = explain(self._db, edit_id, path, code)
            excerpts = (Excerpt("user", told.prompt, "request", turn), *told.excerpts)
            lines.setdefault(tuple(map(self._keep, excerpts)), []).append((number, number))
        accounts = [
            Account(prompt, excerpts, [(first, last) for first, last in line_ranges(numbers)])
            for (prompt, *excerpts), numbers in sorted(lines.items(), key=lambda x: -len(x[1]))
        ]
        request = Excerpt("user", request_for(self._db, edit_id), "request", turn)
        return self._keep(request), accounts

    def _keep(self, excerpt: Excerpt) -> str:
        text = self._clean(excerpt.text)
        name = digest(f"{excerpt.turn} {excerpt.kind} {text}".encode("utf-8", "replace"))
        role = "user" if excerpt.role == "user" else "assistant"
        self._document.add(Passage(name, excerpt.turn, role, excerpt.kind, text))
        return name


def _questions(hunks: list[Lines]) -> Iterator[tuple[int, list[str]]]:
    lines = [line for hunk in hunks for line in hunk.added]
    for number in range(len(lines)):
        if lines[number] != SEAM:
            yield number, [lines[number]]


def step_role(passage: Passage) -> str:
    return "prompt" if passage.role == "user" else "reply"
