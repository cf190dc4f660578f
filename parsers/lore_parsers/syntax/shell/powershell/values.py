"""PowerShell's operators and the methods of its strings and lists, over partly known text."""

import posixpath
import re

from lore_parsers.syntax.shell import regexes, script_library
from lore_parsers.syntax.shell.script_library import Value, derived, select
from lore_parsers.syntax.shell.text import EMPTY, KEPT, UNKNOWN, Text, check_size, is_known, join

_ITEM_CHARS = 200  # what one item of a list counts as
_SAME_TEXT = {"tostring", "normalize", "path", "fullname", "providerpath", "toarray", "tolist"}
_TRIMMING = {"trim": str.strip, "trimstart": str.lstrip, "trimend": str.rstrip}
_LINE_BREAK = re.compile(r"(?:\\r|\r)?\??(?:\\n|\n)")


def items(value: Value) -> list[Value]:
    """What a value sends down a pipeline."""
    return list(value) if isinstance(value, list) else [] if value is None else [value]


def collected(found: list[Value]) -> Value:
    """What a variable gets from a pipeline. The lines of a file stay a list."""
    if len(found) != 1:
        check_size(len(found) * _ITEM_CHARS)
        return found or None
    return found if isinstance(found[0], Lines) else found[0]


class Lines(Text):
    """Any number of a file's lines."""


def text_of(value: Value, separator: str = " ") -> Text:
    if isinstance(value, list):
        parts = (x if isinstance(x, Text | int) else None for x in value)
        return join([y for x in parts for y in (Text(separator), text_of(x))][1:] or [EMPTY])
    if isinstance(value, Lines):
        return Text(value.body, value.changes, value.recalled)
    return EMPTY if value is None else script_library.as_text(value)


def as_lines(value: Value) -> Text:
    """Each item on a line of its own, as it is written to a file or given to a program."""
    lines = [text_of(item) for item in _flat(value)]
    return join([x if x.recalled else x + Text("\n") for x in lines] or [EMPTY])


def split_lines(text: Text) -> list[Value]:
    if KEPT in text.body:
        return [Lines(text.body.removesuffix("\n"), text.changes, text.recalled)]
    lines = text.body.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return [Text(line, text.changes * (not at)) for at, line in enumerate(lines)]


def _flat(value: Value) -> list[Value]:
    return [x for item in items(value) for x in items(item)]


def operate(left: Value, operator: str, right: Value) -> Value:
    match operator:
        case "+":
            return _add(left, right)
        case "-replace" | "-creplace" | "-ireplace":
            pattern, template, *_ = [*items(right), EMPTY, EMPTY]
            if isinstance(left, list):
                return [replace_matches(item, pattern, template) for item in left]
            return replace_matches(left, pattern, template)
        case "-join":
            return text_of(left, text_of(right).body)
        case "-split" if _LINE_BREAK.fullmatch(text_of(right).body):
            return split_lines(text_of(left) + Text("\n"))
        case "-f":
            return script_library.formatted(text_of(left), items(right), {})
        case "[char]" if isinstance(left, int) and left < 0xD800:
            return Text(chr(left))
        case "[regex]":
            return script_library.Regex(text_of(left).body)
        case "[void]":
            return None
    return derived(*items(left))


def _add(left: Value, right: Value) -> Value:
    if isinstance(left, list):
        check_size(len(whole := left + items(right)) * _ITEM_CHARS)
        return whole
    if isinstance(left, int):
        return left + right if isinstance(right, int) else UNKNOWN
    return right if left is None else text_of(left) + text_of(right)


def replace_matches(text: Value, pattern: Value, template: Value) -> Text:
    source = pattern.pattern if isinstance(pattern, script_library.Regex) else text_of(pattern).body
    subject = text_of(text)
    if is_known(subject.body) and _LINE_BREAK.fullmatch(source):  # only its line ends change
        return Text(_line_ends(subject.body, text_of(template).body), subject.changes)
    return regexes.substitute(subject, source, text_of(template), regexes.DOTNET)


def _line_ends(text: str, ending: str) -> str:
    check_size(text.count("\n") * len(ending))
    return text.replace("\r\n", "\n").replace("\n", ending)


def member(owner: Value, name: str) -> Value:
    if isinstance(owner, dict):
        found = (value for key, value in owner.items() if key.lower() == name)
        return next(found, [Text(key) for key in owner] if name == "keys" else UNKNOWN)
    if isinstance(owner, script_library.Name):
        return Text("\n") if name == "newline" else UNKNOWN
    return owner if name in _SAME_TEXT else UNKNOWN


def element(owner: Value, key: Value) -> Value:
    if isinstance(owner, list) and any(KEPT in text_of(x).body for x in owner):
        return [*split_lines(as_lines(owner).carried())]
    return select(owner, key)


def method(owner: Value, name: str, arguments: list[Value]) -> Value:
    if isinstance(owner, list):
        if name in ("add", "addrange", "insert", "insertrange") and arguments:
            check_size(len(owner) * _ITEM_CHARS)
            owner += items(arguments[-1])
            return None
        return (
            owner if name in _SAME_TEXT else [_of_text(text_of(x), name, arguments) for x in owner]
        )
    if isinstance(owner, script_library.Regex) and name == "replace" and len(arguments) > 1:
        return replace_matches(arguments[0], owner, arguments[1])
    if isinstance(owner, dict) and name == "getenumerator":
        return [{"key": Text(key), "value": value} for key, value in owner.items()]
    return _of_text(text_of(owner), name, arguments)


def _of_text(text: Text, name: str, arguments: list[Value]) -> Value:
    match name, arguments:
        case "replace", [old, new, *_]:
            return text.replace(text_of(old).body, text_of(new))
        case "insert", [_, new] if KEPT in text.body:
            return (text + text_of(new)).carried()
        case (("trim" | "trimstart" | "trimend"), _):
            characters = text_of(arguments, "").body or None
            return Text(_TRIMMING[name](text.body, characters), text.changes)
        case (("substring" | "remove" | "split"), _):
            return derived(text)
    return text if name in _SAME_TEXT else UNKNOWN


def static_method(kind: str, name: str, arguments: list[Value]) -> Value:
    """Of a .NET type, other than those that touch files."""
    match kind.rpartition(".")[2], name, arguments:
        case "regex", "replace", [text, pattern, template, *_]:
            return replace_matches(text, pattern, template)
        case "regex", "escape", [text]:
            return Text(re.escape(text_of(text).body))
        case "regex", "new", [pattern, *_]:
            return script_library.Regex(text_of(pattern).body)
        case "string", "join", [separator, *rest]:
            return text_of(_flat(rest), text_of(separator).body)
        case "path", "combine", _:
            return Text(posixpath.join("", *(text_of(x).body for x in arguments)))
        case "path", "getfullpath", [path]:
            return path
        case (("list" | "arraylist"), "new", _):
            return _flat(arguments)
    return UNKNOWN
