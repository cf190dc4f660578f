"""Follows a Node script by rewriting it, statement by statement, as Python of the same meaning.

The scripts that edit files are mostly strings, calls and simple loops, which differ only in
spelling. A statement that has no translation is left out.
"""

import re
from collections.abc import Iterator

from lore_parsers.syntax.shell.python import Evaluator, parse
from lore_parsers.syntax.shell.text import GAP, Text
from lore_parsers.syntax.shell.workspace import Call, FailedError

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))
      | (?P<string>'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|`(?:[^`\\]|\\.)*+`?)
      | (?<=[(,=:[])\ ?/(?P<regex>(?:[^/\\\n]|\\.){1,2000}+)/[a-z]*
      | \n\s{0,80}+(?=[.+])|[\w$]+|.""",
    re.DOTALL | re.VERBOSE,
)
_STRING_PART = re.compile(r"(\\u[0-9a-fA-F]{4}|\\.|\$\{[^{}]*\})", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_WORDS = dict.fromkeys(("const", "let", "var", "await", "async", "new"), "")
_WORDS |= {"true": "True", "false": "False", "null": "None"}
_FUNCTION = re.compile(r"function (\w+) ?\(([\w, ]*)\)|(\w+) ?= *\(?([\w, ]*+)\)? ?=>")
_LOOP = re.compile(r"for ?\( *+(\w+|\[[\w, ]*\]) of (.*)\)")
_CRASH = re.compile(r"^Node\.js v\d|^ +at .*\[(?:eval|stdin)\]", re.MULTILINE)


def run_javascript(call: Call, source: str, argv: list[str]) -> None:
    if _CRASH.search(call.workspace.output):
        raise FailedError
    lines, depth = [], 0
    for statement, end in _statements(source):
        call.workspace.spend(1000 * depth)
        indent = " " * depth
        if end == "{":
            lines += [indent + _block_header(statement), indent + " pass"]
            depth += 1
            continue
        if statement and parse(statement):
            lines.append(indent + statement)
        depth = max(depth - (end == "}"), 0)
    arguments = [Text(word) for word in ("node", *argv)]
    Evaluator(call, {"process.argv": arguments}).run(parse("\n".join(lines)) or [])


def _block_header(statement: str) -> str:
    header = ""
    if function := _FUNCTION.fullmatch(statement):
        header = f"def {function[1] or function[3]}({function[2] or function[4] or ''}):"
    elif loop := _LOOP.fullmatch(statement):
        header = f"for {loop[1]} in {loop[2]}:"
    return header if header and parse(header + " pass") else "if True:"


def _statements(source: str) -> Iterator[tuple[str, str]]:
    """Each statement in Python's spelling, with the `;`, `{`, `}` or line end that follows it."""
    parts: list[str] = []
    nesting, previous = 0, ""
    for token in _TOKEN.finditer(source + ";"):
        text = token[0]
        continues = previous in ("=", "+", ",") and text in ("\n", "{")
        if not nesting and text in (";", "\n", "{", "}") and not continues:
            yield "".join(parts).strip(), text
            parts, previous = [], ""
        elif not token["comment"]:
            nesting = max(nesting + (text in ("(", "[", "{")) - (text in (")", "]", "}")), 0)
            previous = text.strip() or previous
            parts.append(_translate(token))


def _translate(token: re.Match[str]) -> str:
    text = token[0]
    if token["regex"]:
        return f"RegExp({token['regex']!r})"
    if not token["string"]:
        return " " if text.isspace() else _WORDS.get(text, text.replace("$", "_"))
    terms, literal = [], []
    for index, part in enumerate(_STRING_PART.split(text[1:-1])):
        if index % 2 and part[0] == "\\":
            literal.append(chr(int(part[2:], 16)) if part[2:] else _ESCAPED.get(part[1], part[1]))
        elif index % 2 and text[0] == "`":
            terms += [
                repr("".join(literal)),
                part[2:-1] if part[2:-1].isidentifier() else repr(GAP),
            ]
            literal = []
        else:
            literal.append(part)
    return f"({' + '.join([*terms, repr(''.join(literal))])})"
