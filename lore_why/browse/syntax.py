"""Splits code into classed pieces. They stay text: no markup is made here."""

from functools import cache, lru_cache
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token

Tokens = list[tuple[str, str]]  # (class, text); the class is empty for plain text

_LONGEST_LINE = 2000
_LONGEST_LEXED = 600  # some lexers take quadratic time on minified code
_CLASSES = (
    (Token.Comment.Preproc, "keyword"),
    (Token.Comment, "comment"),
    (Token.Keyword.Type, "type"),
    (Token.Keyword.Constant, "number"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.String, "string"),
    (Token.Number, "number"),
    (Token.Name.Function, "function"),
    (Token.Name.Decorator, "function"),
    (Token.Name.Attribute, "function"),
    (Token.Name.Class, "type"),
    (Token.Name.Builtin, "type"),
    (Token.Name.Tag, "type"),
    (Token.Generic.Heading, "keyword"),
    (Token.Generic.Subheading, "keyword"),
)


def highlight(path: str, lines: list[str]) -> list[Tokens]:
    """One list of pieces for each line. A very long line is cut."""
    lines = [x if len(x) <= _LONGEST_LINE else x[:_LONGEST_LINE] + "…" for x in lines]
    rows: list[Tokens] = [[]]
    if lexer := _lexer(path.rpartition("/")[2]):
        source = "".join(f"{line if len(line) <= _LONGEST_LEXED else ''}\n" for line in lines)
        for _, kind, text in lexer.get_tokens_unprocessed(source):
            name = _class_of(kind)
            if name == "" and text == "(" and rows[-1]:
                _mark_call(rows[-1])
            for number, piece in enumerate(text.split("\n")):
                if number:
                    rows.append([])
                if piece:
                    _append(rows[-1], name, piece)
    rows += [[]] * (len(lines) - len(rows))
    # Whatever a lexer does, the text shown is the file's.
    return [
        row if "".join(piece for _, piece in row) == line else [("", line)]
        for row, line in zip(rows, lines, strict=False)
    ]


def _append(row: Tokens, name: str, piece: str) -> None:
    if row and row[-1][0] == name:
        piece = row.pop()[1] + piece
    row.append((name, piece))


def _mark_call(row: Tokens) -> None:
    """Most lexers leave the name before a bracket plain."""
    name, text = row[-1]
    start = len(text)
    while start and (text[start - 1].isalnum() or text[start - 1] == "_"):
        start -= 1
    if not name and start < len(text):
        row[-1:] = [piece for piece in (("", text[:start]), ("function", text[start:])) if piece[1]]


@lru_cache(512)
def _lexer(name: str) -> Lexer | None:
    found = find_lexer_class_for_filename(name)
    return found() if found else None


@cache
def _class_of(kind: Any) -> str:
    return next((name for parent, name in _CLASSES if kind in parent), "")
