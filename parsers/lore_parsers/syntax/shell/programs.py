"""Programs that write, move or pass on text. Each takes a call and returns what it prints."""

import posixpath
import re
from collections.abc import Callable

from lore_parsers.events import Edit
from lore_parsers.syntax.patch import patched_files
from lore_parsers.syntax.shell import stream_editors
from lore_parsers.syntax.shell.grammar import unescape
from lore_parsers.syntax.shell.simulation import Call, FailedError
from lore_parsers.syntax.shell.text import EMPTY, GAP, Text, concatenate, is_known, join

UNKNOWN_LINES = Text(GAP + "\n")
_CONVERSION = re.compile(r"(%[-+ #\d.]*+[a-zA-Z%])")
_PATCH_ERROR = re.compile(
    r"^error: (?:patch failed|corrupt patch|No valid patches|unrecognized input|patch with only"
    r"|patch fragment|.*(?:does not apply|already exists in working|No such file))"
    r"|^patch: \*\*\*\*|[Hh]unks? (?:#\d+ )?(?:FAILED|failed|ignored)|^can't find file to patch"
    r"|^error: can't open patch|^Patch (?:failed at|format detection failed)|^Reversed \(or prev"
    r"|apply_patch verification failed|^Invalid patch|^Failed to (?:find|read file|write file)",
    re.MULTILINE,
)
_PYTHON_WRITES = re.compile(r"write|dump|file=|inplace")
# A script with one of these that wrote no file on paper wrote in a way that is not modelled.
_MAY_WRITE = re.compile(
    r"(?<!std(?:out|err)\.)write|dump\(|save|\.to_\w+\(['\"]"
    r"|inplace|generate|subprocess|system\(|exec\w*Sync"
)
_RUNS_TESTS = re.compile(r"""['"][^'"\n]{0,40}(?:\b|py|vi|unit)test\b|\bjest\b""")


def cat(call: Call) -> Text:
    return join(map(call.read, call.options()[1] or ["-"]))


def excerpt(call: Call) -> Text:
    """`head` and its like print lines that exist already."""
    return call.stdin.carried()


def echo(call: Call) -> Text:
    words, flags = call.arguments, ""
    if words and re.fullmatch(r"-[neE]+", words[0]):
        flags, *words = words
    line = " ".join(words) + ("" if "n" in flags else "\n")
    return Text(unescape(line) if "e" in flags else line)


def printf(call: Call) -> Text:
    words = call.arguments[1:] if call.arguments[:1] == ["--"] else call.arguments
    template, *values = words or [""]
    pieces = _CONVERSION.split(unescape(template))
    printed: list[str] = []
    values.reverse()
    while True:  # the template is used again until the values run out
        call.simulation.spend(10 * len(template))
        waiting = len(values)
        for index, piece in enumerate(pieces):
            if index % 2 == 0 or piece == "%%":
                printed.append("%" if index % 2 else piece)
            else:
                value = values.pop() if values else ""
                printed.append({"%s": value, "%d": value, "%b": unescape(value)}.get(piece, GAP))
        if len(values) in (0, waiting):
            return Text(concatenate(printed))


def tee(call: Call) -> Text:
    options, names = call.options()
    for name in names:
        if not call.simulation.complains(call.name, name):
            call.write(name, call.stdin, append=bool(options.keys() & {"a", "append"}))
    return call.stdin


def copy(call: Call) -> Text:
    """`cp`, `install` and `mv`."""
    *sources, target = call.options("mog")[1] or [""]
    if any(call.simulation.complains(call.name, name) for name in (*sources, target)):
        raise FailedError
    for source in sources:
        base, text = posixpath.basename(source), call.read(source)
        loses_extension = "." in base and "." not in posixpath.basename(target)
        into_folder = (
            len(sources) > 1
            or posixpath.basename(target) in ("", ".", "..")
            or (loses_extension and not base.endswith((".tmp", ".new", ".bak")) and is_known(base))
        )
        if call.name == "mv":
            call.simulation.discard(call.path(source))
        call.write(posixpath.join(target, base) if into_folder else target, text)
    return EMPTY


def remove(call: Call) -> Text:
    for name in call.options()[1]:
        call.simulation.discard(call.path(name))
    return EMPTY


def find(call: Call) -> Text:
    root = call.arguments[0] if call.arguments and call.arguments[0][:1] not in "-(!" else "."
    return Text(f"{root}/{GAP}\n")


def patch(call: Call) -> Text:
    """`patch`, `git apply`, `git am` and `apply_patch`."""
    options, operands = call.options("pid", "directory", "input")
    if options.keys() & {"dry-run", "check", "stat", "numstat", "summary", "R", "reverse"}:
        return UNKNOWN_LINES
    if _PATCH_ERROR.search(call.simulation.output):
        raise FailedError
    target = ""
    if call.name == "apply_patch":
        text = operands[0] if operands else call.source("-")
    elif call.name == "patch":
        target = operands[0] if operands else ""
        text = call.source(
            [*options.get("i", []), *options.get("input", []), *operands[1:], "-"][0]
        )
    else:
        text = concatenate([call.source(name) for name in operands or ["-"]])
    level = options.get("p", [""])[0]
    folder = [*options.get("d", []), *options.get("directory", []), ""][0]
    for name, hunks, overwrite in patched_files(text, int(level) if level.isdecimal() else None):
        if is_known(path := call.path(posixpath.join(folder, target or name))):
            for hunk in hunks:
                hunk.added = list(filter(is_known, hunk.added))
            call.simulation.edits.append(
                Edit(path=path, tool=call.name, hunks=hunks, substitutions=[], overwrite=overwrite)
            )
    return UNKNOWN_LINES


def python(call: Call) -> Text:
    source, origin, argv = _script(call, ("-c",))
    writes = call.simulation.writes
    if _PYTHON_WRITES.search(source):
        from lore_parsers.syntax.shell.scripts import run_python

        run_python(call, source, {"-c": "<string>", "-": "<stdin>"}.get(origin, origin), argv)
    return _after_script(call, source, writes)


def node(call: Call) -> Text:
    if call.name in ("bun", "deno") and call.arguments[:1] == ["run"]:
        call.arguments = call.arguments[1:]
    source, origin, argv = _script(call, ("-e", "--eval", "-p"))
    writes = call.simulation.writes
    if "writeFile" in source or "appendFile" in source:
        from lore_parsers.syntax.shell.scripts import run_javascript

        run_javascript(call, source, origin, argv)
    return _after_script(call, source, writes)


def _script(call: Call, inline_flags: tuple[str, ...]) -> tuple[str, str, list[str]]:
    """An interpreter's program, the word that named it, and the program's arguments."""
    for index, word in enumerate(call.arguments):
        rest = call.arguments[index + 1 :]
        if word in inline_flags and rest:
            return rest[0], word, rest[1:]
        if word in ("-m", "-c", "--check", "--test", "--version", "-V"):
            return "", word, rest
        if word == "-" or not word.startswith("-"):
            source = call.run_script(word, rest)
            if f"can't open file '{call.path(word)}'" in call.simulation.output:
                raise FailedError
            return source, word, rest
    return call.run_script("-", []), "-", []


def _after_script(call: Call, source: str, writes_before: int) -> Text:
    if source:
        call.was_read = True
        idle = call.simulation.writes == writes_before
        if idle and _MAY_WRITE.search(source) and not _RUNS_TESTS.search(source):
            call.unread_script = "-"
    return UNKNOWN_LINES


PROGRAMS: dict[str, Callable[[Call], Text]] = {
    **dict.fromkeys(("head", "tail", "grep", "awk", "sort", "uniq"), excerpt),
    **dict.fromkeys(("cp", "mv", "install"), copy),
    **dict.fromkeys(("patch", "apply_patch"), patch),
    **dict.fromkeys(("node", "bun", "deno", "tsx", "ts-node"), node),
    **dict.fromkeys(("python", "py"), python),
    **dict.fromkeys(("sed", "gsed"), stream_editors.sed),
    **dict.fromkeys(("tee", "sponge"), tee),
    "cat": cat,
    "dirname": lambda call: Text(posixpath.dirname("".join(call.options()[1])) or "."),
    "echo": echo,
    "find": find,
    "mktemp": lambda call: Text(call.simulation.temporary_path()),
    "perl": stream_editors.perl,
    "printf": printf,
    "pwd": lambda call: Text(call.directory + "\n"),
    "rm": remove,
}
