"""The cmdlets and .NET methods that read, write and name files."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from lore_parsers.syntax.shell.powershell.values import (
    as_lines,
    items,
    split_lines,
    text_of,
)
from lore_parsers.syntax.shell.script_library import Value
from lore_parsers.syntax.shell.simulation import Call, FailedError
from lore_parsers.syntax.shell.text import GAP, KEPT, UNKNOWN, Text

ALIASES = {
    alias: name
    for name, aliases in {
        "add-content": "ac",
        "copy-item": "cp copy cpi",
        "foreach-object": "% foreach",
        "get-childitem": "ls dir gci",
        "get-content": "cat type gc",
        "get-item": "gi",
        "get-location": "pwd gl",
        "move-item": "mv move mi",
        "new-item": "ni",
        "pop-location": "popd",
        "push-location": "pushd",
        "remove-item": "rm del ri",
        "select-object": "select",
        "set-content": "sc",
        "set-location": "cd sl chdir",
        "sort-object": "sort",
        "tee-object": "tee",
        "where-object": "? where",
        "write-output": "echo write",
    }.items()
    for alias in aliases.split()
}
_SWITCHES = (
    *("append", "force", "nonewline", "noclobber", "passthru", "raw", "recurse", "whatif"),
    *("verbose", "confirm", "file", "directory", "parent", "leaf", "resolve", "unique"),
)
# Any unambiguous start of a parameter's name will do.
_PARAMETERS = {
    **dict.fromkeys(("path", "literalpath", "lp", "filepath"), "path"),
    **dict.fromkeys(("value", "inputobject"), "value"),
    **dict.fromkeys(("itemtype", "type"), "type"),
    **{name: name for name in ("name", "destination", "childpath", *_SWITCHES)},
}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ERROR = re.compile(
    r'^(?:(\w+-\w+|\S+\.ps1) ?:(?= |$)|.{0,40}?Exception calling "(\w+)")', re.MULTILINE
)
_QUOTED_PATH = re.compile(r"'((?:[A-Za-z]:)?[/\\][^']*)'")
_ERROR_CHARS = 1000
_MAX_ERRORS = 50


class Errors:
    """What the output says went wrong, in the words of PowerShell 5 or 7."""

    def __init__(self, output: str) -> None:
        self._output = output

    @cached_property
    def output(self) -> str:
        return _COLOUR.sub("", self._output).replace("\r", "")

    @cached_property
    def reports(self) -> list[tuple[str, str]]:
        """Who failed, and the message without the breaks that wrap it."""
        starts = list(_ERROR.finditer(self.output))[:_MAX_ERRORS]
        ends = [*(found.start() for found in starts[1:]), len(self.output)]
        return [
            (
                (found[1] or found[2]).lower(),
                re.sub(r"[\s|]", "", self.output[found.end() : end][:_ERROR_CHARS]),
            )
            for found, end in zip(starts, ends, strict=False)
        ]

    def check(self, name: str, path: str) -> None:
        """Raise if this cmdlet or method failed, unless that was on some other path."""
        base = re.sub(r"\s", "", posixpath.basename(path.rstrip("/")))
        for speaker, message in self.reports:
            named = [re.split(r"[/\\]", x)[-1] for x in _QUOTED_PATH.findall(message)]
            if speaker == name and (base in named or GAP in base or not (named and base)):
                raise FailedError


@dataclass(slots=True)
class Invocation:
    """One run of a cmdlet."""

    call: Call
    errors: Errors
    home: str
    named: dict[str, Value]
    operands: list[Value]
    piped: list[Value] | None

    def take(self, name: str) -> Value:
        """A parameter by its name, or else the next that has none."""
        if name not in self.named:
            self.named[name] = self.operands.pop(0) if self.operands else None
        return self.named[name]

    def paths(self, name: str = "path") -> list[str]:
        found = [text_of(x).body.replace("\\", "/") for x in items(self.take(name))]
        for path in found:
            self.errors.check(self.call.name, path)
        return [self.home + x[1:] if x[:2] in ("~", "~/") else x for x in found]

    def content(self) -> list[Value]:
        value = self.take("value")
        return self.piped or [] if value is None else items(value)


def parameter(option: str) -> tuple[str, bool]:
    """Its name as the cmdlets here know it, and whether it takes no value."""
    start = option[1:].lower()
    known = (name for full, name in _PARAMETERS.items() if full.startswith(start))
    name = _PARAMETERS.get(start) or next(known, start)
    return name, name in _SWITCHES


def _write(cmdlet: Invocation) -> list[Value]:
    paths, content, name = cmdlet.paths(), cmdlet.content(), cmdlet.call.name
    named = cmdlet.named
    text = text_of(content, "") if named.get("nonewline") else as_lines(content)
    for path in () if named.get("whatif") else paths:
        cmdlet.call.write(path, text, append=name == "add-content" or bool(named.get("append")))
    return content if name == "tee-object" else []


def _new_item(cmdlet: Invocation) -> list[Value]:
    named = cmdlet.named
    if "name" in named:
        named["path"] = Text(f"{(cmdlet.paths() or ['.'])[0]}/{text_of(named['name']).body}")
    paths = cmdlet.paths()
    if text_of(named.get("type")).body[:1].lower() in ("", "f") and not named.get("whatif"):
        for path in paths:
            cmdlet.call.write(path, text_of(cmdlet.content()))
    return [Text(cmdlet.call.path(path)) for path in paths]


def _get_content(cmdlet: Invocation) -> list[Value]:
    cmdlet.operands += [cmdlet.piped] if cmdlet.piped else []
    texts = [cmdlet.call.read(path) for path in cmdlet.paths()]
    if cmdlet.named.keys() & {"totalcount", "head", "first", "tail", "last"}:
        texts = [text.carried() for text in texts]
    return [*texts] if cmdlet.named.get("raw") else [x for y in texts for x in split_lines(y)]


def _some_of(cmdlet: Invocation) -> list[Value]:
    piped = cmdlet.piped or []
    return split_lines(as_lines(piped).carried()) if KEPT in text_of(piped).body else piped


def _join_path(cmdlet: Invocation) -> list[Value]:
    parts = [*cmdlet.paths(), *cmdlet.paths("childpath"), *cmdlet.paths("more")]
    return [Text("/".join(parts))]


def _split_path(cmdlet: Invocation) -> list[Value]:
    part = posixpath.basename if cmdlet.named.get("leaf") else posixpath.dirname
    return [Text(part(path)) for path in cmdlet.paths()]


def _children(cmdlet: Invocation) -> list[Value]:
    paths = map(cmdlet.call.path, cmdlet.paths() or ["."])
    return [Text(path if "*" in path else f"{path}/{GAP}") for path in paths]


def _resolved(cmdlet: Invocation) -> list[Value]:
    return [Text(cmdlet.call.path(path)) for path in cmdlet.paths() or ["."]]


CMDLETS: dict[str, Callable[[Invocation], list[Value]]] = {
    **dict.fromkeys(("set-content", "add-content", "out-file", "tee-object"), _write),
    **dict.fromkeys(("where-object", "select-object", "sort-object"), _some_of),
    **dict.fromkeys(("resolve-path", "convert-path", "get-item", "get-location"), _resolved),
    **dict.fromkeys(("out-null", "write-host", "write-error", "write-warning"), lambda _: []),
    "test-path": lambda _: [UNKNOWN],
    "get-childitem": _children,
    "get-content": _get_content,
    "join-path": _join_path,
    "new-item": _new_item,
    "new-object": lambda cmdlet: [
        [] if "List" in text_of(cmdlet.take("typename")).body else UNKNOWN
    ],
    "out-string": lambda cmdlet: [as_lines(cmdlet.piped)],
    "split-path": _split_path,
    "write-output": lambda cmdlet: [*cmdlet.content(), *cmdlet.operands],
}
# These do what a POSIX program does, given their paths in this order.
EQUIVALENTS = {
    "set-location": "cd",
    "push-location": "pushd",
    "pop-location": "popd",
    "copy-item": "cp",
    "move-item": "mv",
    "remove-item": "rm",
}


def file_method(call: Call, errors: Errors, arguments: list[Value]) -> Value:
    """A method of `[IO.File]`."""
    path, content, *_ = [*arguments, None, None]
    name = text_of(path).body.replace("\\", "/")
    errors.check(call.name, name)
    if call.name in ("readalltext", "readalllines", "readlines"):
        return call.read(name) if call.name == "readalltext" else split_lines(call.read(name))
    if call.name in ("writealltext", "writealllines", "appendalltext", "appendalllines"):
        text = text_of(content) if call.name.endswith("text") else as_lines(content)
        call.write(name, text, append=call.name.startswith("append"))
        return None
    return UNKNOWN
