"""Models of the values and library calls with which a script reads, changes and writes files.

Strings and paths are `Text`. So is anything unknown, and anything cut or parsed from a file.
Node's names are here too, since JavaScript is followed by translating it.
"""

import ast
import json
import posixpath
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from lore_parsers.syntax.shell import regexes
from lore_parsers.syntax.shell.simulation import Call
from lore_parsers.syntax.shell.text import (
    EMPTY,
    GAP,
    KEPT,
    UNKNOWN,
    Rewrite,
    Text,
    check_size,
    is_known,
    join,
)

Value = object
INSERTING_METHODS = ("append", "extend", "insert", "push", "splice", "unshift")
_PASSING_FUNCTIONS = {
    *("str", "Path", "list", "tuple", "sorted", "reversed", "abspath", "realpath", "expanduser"),
    *("resolve", "absolute", "encode", "decode", "toString", "copy", "as_posix"),
}
_PATH_CHARS = 1000
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-\d.]*+[a-z%]")
_FIELD = re.compile(r"\{\{|\}\}|\{(\w*)\}|\{[^{}\n]*\}")


@dataclass(slots=True)
class Name:
    """A module, a builtin or something else that the script did not define."""

    dotted: str


@dataclass(slots=True)
class File:
    name: str


@dataclass(slots=True)
class Regex:
    pattern: str


def literal(constant: object) -> Value:
    if isinstance(constant, bytes):
        constant = constant.decode(errors="replace")
    return Text(constant) if isinstance(constant, str) else constant


def as_text(value: Value) -> Text:
    if isinstance(value, Text):
        return value
    return Text(str(value)) if isinstance(value, int) else UNKNOWN


def items_of(value: Value) -> list[Value]:
    if isinstance(value, dict):
        return [Text(key) for key in value]
    return list(value) if isinstance(value, list) else [derived(value)]


def derived(*sources: Value) -> Text:
    """The result of an unknown operation: from a file's text comes more of that file's text."""
    kept = [x for x in sources if isinstance(x, Text) and KEPT in x.body]
    return join(kept).carried() if kept else UNKNOWN


def either(first: Value, second: Value) -> Value:
    """One of two values. With a file's line as one of them, the other is what replaces it."""
    if derived(first, second) is UNKNOWN:
        return UNKNOWN
    return (as_text(first).carried() + as_text(second)).carried()


def attribute(owner: Value, name: str) -> Value:
    if isinstance(owner, Name):
        return Name(f"{owner.dotted}.{name}")
    if isinstance(owner, dict):
        return owner.get(name, UNKNOWN)
    if name == "parent" and isinstance(owner, Text):
        return Text(posixpath.dirname(owner.body) or ".")
    if name == "parents" and isinstance(owner, Text) and KEPT not in owner.body:
        return [Text(str(folder)) for folder in PurePosixPath(owner.body[:_PATH_CHARS]).parents]
    return derived(owner)


def select(container: Value, key: Value) -> Value:
    if isinstance(container, dict):
        return container.get(as_text(key).body, UNKNOWN)
    bounds = (key.start, key.stop) if isinstance(key, slice) else (key,)
    if isinstance(container, list):
        if isinstance(key, int):
            return container[key] if key < len(container) else UNKNOWN
        if isinstance(key, slice) and all(x is None or isinstance(x, int) for x in bounds):
            return container[key]
        return container if isinstance(key, slice) else derived(*container)
    return derived(container)


def store(container: Value, key: Value, value: Value) -> Value:
    """`container[key] = value`, where text stands for a file's lines or its parsed JSON."""
    if isinstance(container, dict):
        container[as_text(key).body] = value
    elif isinstance(container, list):
        container += value if isinstance(value, list) else [value]
    elif isinstance(key, Text) and is_known(key.body):
        member = _json({key.body: value}, 1).body.strip("{}\n").split("\n")
        return as_text(container).changed(Rewrite("", line.strip() + GAP) for line in member)
    else:
        return _inserted(as_text(container), [value])
    return container


def operate(left: Value, operator: ast.operator, right: Value) -> Value:
    if isinstance(operator, ast.Add):
        if isinstance(left, list) or isinstance(right, list):
            return items_of(left) + items_of(right)
        if isinstance(left, Text) and isinstance(right, Text):
            return left + right
    elif isinstance(operator, ast.Div) and isinstance(right, Text):
        return Text(posixpath.join(as_text(left).body, right.body))
    elif isinstance(operator, ast.Mod) and isinstance(left, Text):
        values = iter(right if isinstance(right, list) else [right])
        return _fill(left, _PLACEHOLDER, lambda x: "%" if x[0] == "%%" else next(values, UNKNOWN))
    elif isinstance(operator, ast.Mult) and isinstance(left, Text) and isinstance(right, int):
        check_size(len(left.body) * right)
        return Text(left.body * right, left.changes)
    return derived(left, right)


def invoke(
    call: Call, owner: Value, name: str, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    """`owner.name(…)`, or `owner(…)` if there is no name."""
    if isinstance(owner, Name):
        return _function(call, f"{owner.dotted}.{name}".rstrip("."), arguments, keywords)
    match owner, name, arguments:
        case File(file), _, _:
            return _file_method(call, file, name, arguments)
        case Regex(), "sub" | "subn", _:
            return _function(call, f"re.{name}", [owner, *arguments], keywords)
        case list(items), _, _:
            return _list_method(items, name, arguments)
        case dict(mapping), _, _:
            return _dict_method(mapping, name, arguments)
        case Text() as text, _, _:
            found = _path_method(call, text, name, arguments, keywords)
            return found or _string_method(text, name, arguments, keywords)
    return derived(*arguments)


def _function(call: Call, dotted: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    name = dotted.rpartition(".")[2]
    if (result := _file_function(call, dotted, arguments, keywords)) is not None:
        return result
    match name, arguments:
        case "sub" | "subn", [pattern, template, Text() as text, *_]:
            source = pattern.pattern if isinstance(pattern, Regex) else as_text(pattern).body
            changed = regexes.substitute(text, source, as_text(template), regexes.PYTHON)
            return changed if name == "sub" else [changed, UNKNOWN]
        case "compile" | "RegExp", [pattern, *_]:
            return Regex(as_text(pattern).body)
        case "escape", [Text(body)]:
            return Text(re.escape(body))
        case "dedent", [Text(body, changes)]:
            return Text(textwrap.dedent(body), changes)
        case "dumps" | "stringify", [value, *_]:
            return _json(value, keywords.get("indent", arguments[-1]))
        case "join", _:
            return Text(posixpath.join("", *(as_text(part).body for part in arguments)))
        case "enumerate", [items, *_]:
            return [[UNKNOWN, item] for item in items_of(items)]
        case "zip", _:
            return [list(row) for row in zip(*map(items_of, arguments), strict=False)]
    return _other_function(call, name, arguments)


def _other_function(call: Call, name: str, arguments: list[Value]) -> Value:
    if name == "require":
        return Name("module")
    if name in ("glob", "iglob") and arguments:
        return arguments[:1]
    if name in ("getcwd", "cwd") or (name == "Path" and not arguments):
        return Text(call.directory)
    if name == "dirname" and arguments:
        return attribute(arguments[0], "parent")
    if name == "chdir" and arguments:
        call.directory = call.path(as_text(arguments[0]).body)
    if name.startswith(("mkdtemp", "Temporary", "gettempdir", "tmpdir")):
        return Text(call.simulation.temporary_path())
    if name in _PASSING_FUNCTIONS and arguments:
        return arguments[0] if len(arguments) == 1 else _function(call, "join", arguments, {})
    return UNKNOWN if name in ("len", "range", "int") else derived(*arguments)


def _file_function(
    call: Call, dotted: str, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    """The result of a function that touches a file, or None for any other."""
    match dotted.rpartition(".")[2].removesuffix("Sync"), arguments:
        case "open", [path, *rest]:
            return _open(call, _file_name(path), rest, keywords)
        case "readFile", [path, *_]:
            return call.read(_file_name(path))
        case ("writeFile" | "appendFile") as name, [path, content, *_]:
            call.write(_file_name(path), as_text(content), append=name == "appendFile")
        case "load" | "safe_load", [File(file)]:
            return call.read(file).carried()
        case "dump", [value, File(file)] if dotted.startswith("json"):
            call.write(file, _json(value, keywords.get("indent")), append=True)
        case "print", _ if isinstance(target := keywords.get("file"), File):
            line = _joined(Text(" "), arguments) + as_text(keywords.get("end", Text("\n")))
            call.write(target.name, line, append=True)
        case "read", [] if dotted == "sys.stdin.read":
            return call.stdin
        case _:
            return None
    return UNKNOWN


def _file_name(value: Value) -> str:
    name = as_text(value).body
    # Only the shell's `~` is known, and a path below the working folder would be wrong.
    return "/" + name if name.startswith("~/") else name


def _open(call: Call, name: str, rest: list[Value], keywords: dict[str, Value]) -> File:
    if "w" in as_text(keywords.get("mode", rest[0] if rest else EMPTY)).body:
        if not is_known(name):  # another unknown file may have had the same spelling
            name += call.simulation.temporary_path().lstrip("/")
        call.write(name, EMPTY)
    return File(name)


def _file_method(call: Call, file: str, name: str, arguments: list[Value]) -> Text:
    if name in ("write", "writelines") and arguments:
        parts = arguments[0] if isinstance(arguments[0], list) else arguments
        call.write(file, join(map(as_text, parts)), append=True)
    elif name == "seek":  # what follows replaces the text that was read
        call.write(file, EMPTY)
    return call.read(file) if name.startswith("read") else UNKNOWN


def _path_method(
    call: Call, path: Text, name: str, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    match name, arguments:
        case "read_text" | "read_bytes", _:
            return call.read(_file_name(path))
        case "write_text" | "write_bytes", [content, *_]:
            call.write(_open(call, _file_name(path), [Text("w")], {}).name, as_text(content))
            return UNKNOWN
        case "open", _:
            return _open(call, _file_name(path), arguments, keywords)
        case "glob" | "rglob" | "iterdir", _:
            return [Text(f"{path.body}/{GAP}")]
        case "joinpath", _:
            return _function(call, "join", [path, *arguments], {})
    return None


def _string_method(
    text: Text, name: str, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    match name, arguments:
        case "replace" | "replaceAll", [Regex(pattern), template]:
            return regexes.substitute(text, pattern, as_text(template), regexes.JAVASCRIPT)
        case "replace" | "replaceAll", [old, new, *rest]:
            count = rest[0] if rest and isinstance(rest[0], int) else -1
            return text.replace(as_text(old).body, as_text(new), count)
        case "join", [items]:
            return derived(text) if KEPT in text.body else _joined(text, items_of(items))
        case "strip" | "lstrip" | "rstrip", [] | [Text()]:
            stripped = getattr(text.body, name)(*(as_text(x).body for x in arguments))
            return Text(stripped, text.changes)
        case "splitlines", _ if KEPT not in text.body:
            return [Text(line) for line in text.body.splitlines(bool(arguments or keywords))]
        case "split", [Text(separator)] if separator and is_known(text.body):
            return [Text(part) for part in text.body.split(separator)]
        case "format", _:
            return formatted(text, arguments, keywords)
        case _ if name in INSERTING_METHODS:
            return _inserted(text, arguments[{"insert": 1, "splice": 2}.get(name, 0) :])
        case "index" | "rindex" | "find" | "rfind" | "count" | "indexOf", _:
            return UNKNOWN
    return text if name in _PASSING_FUNCTIONS else derived(text)


def _list_method(items: list[Value], name: str, arguments: list[Value]) -> Value:
    if name == "join":
        return _joined(as_text(arguments[0]) if arguments else Text(","), items)
    if name in INSERTING_METHODS and arguments:
        items += items_of(arguments[-1]) if name == "extend" else arguments[-1:]
    return items if name == "copy" else UNKNOWN


def _dict_method(mapping: dict[str, Value], name: str, arguments: list[Value]) -> Value:
    if name == "items":
        return [[Text(key), value] for key, value in mapping.items()]
    if name == "get" and arguments:
        return select(mapping, arguments[0])
    return {"keys": items_of(mapping), "values": list(mapping.values())}.get(name, UNKNOWN)


def _joined(separator: Text, items: list[Value]) -> Text:
    return join([part for item in items for part in (separator, as_text(item))][1:])


def _inserted(lines: Text, values: list[Value]) -> Text:
    """A file's lines with new ones among them."""
    items = [item for x in values for item in (x if isinstance(x, list) else [x])]
    new = (Text(x.body.removesuffix("\n") + "\n", x.changes) for x in map(as_text, items))
    return lines.changed(join(new).carried().changes)


def formatted(template: Text, arguments: list[Value], keywords: dict[str, Value]) -> Text:
    values = iter(arguments)
    named = keywords | {str(number): value for number, value in enumerate(arguments)}

    def field(found: re.Match[str]) -> Value:
        if found[0] in ("{{", "}}"):
            return found[0][0]
        return next(values, UNKNOWN) if found[1] == "" else named.get(found[1], UNKNOWN)

    return _fill(template, _FIELD, field)


def _fill(
    template: Text, placeholder: re.Pattern[str], choose: Callable[[re.Match[str]], Value]
) -> Text:
    parts, position = [Text("", template.changes)], 0
    for found in placeholder.finditer(template.body):
        value = choose(found)
        parts.append(Text(template.body[position : found.start()]))
        parts.append(Text(value) if isinstance(value, str) else as_text(value))
        position = found.end()
    return join([*parts, Text(template.body[position:])])


def _json(value: Value, indent: Value) -> Text:
    if isinstance(value, Text) and KEPT in value.body:
        return value
    encoder = json.JSONEncoder(
        ensure_ascii=False,
        indent=min(indent, 8) if isinstance(indent, int) else None,
        default=lambda item: as_text(item).body.replace(KEPT, GAP),
    )
    chunks, size = [], 0
    for chunk in encoder.iterencode(value):  # lists that share lists can be exponentially long
        chunks.append(chunk)
        check_size(size := size + len(chunk) + 100)
    return Text("".join(chunks))
