"""What `sed` and `perl -p` do to the files or the stream that they are given."""

import re
from collections.abc import Callable
from dataclasses import replace

from lore_parsers.syntax.shell import regexes
from lore_parsers.syntax.shell.grammar import unescape
from lore_parsers.syntax.shell.simulation import Call, FailedError
from lore_parsers.syntax.shell.text import EMPTY, GAP, Rewrite, Text, join

_ADDRESS = rf"(?:[+~]?[\d{GAP}]++(?:~\d+)?|\$|/(?:\\.|[^/\\\n])*+/I?|\\[|#][^|#\n]*+[|#])"
_SED_COMMAND = re.compile(
    rf"[\s;{{}}]*+(?P<address>{_ADDRESS})?+(?:, *{_ADDRESS})?+ *+!? *+(?P<verb>[^\s;/])"
)
_SED_TEXT = re.compile(r"[ \t]*(?:\\\n|\\(?![tn]))?((?:\\.|[^\\\n])*+)", re.DOTALL)
_SED_REST = re.compile(r"[^;\n}]*")
_SED_LINE = re.compile(r"[^\n]*")
_SED_SYNTAX_ERROR = re.compile(r'^g?sed: (?:-e expression #|\d+: "(.{0,12}))', re.MULTILINE)
_PERL_SUBSTITUTION = re.compile(r"(?<![\w$@%\\/])s(?=[/|#!,:~@%{(\[])")
_PERL_FLAGS = re.compile(r"[a-z]*")
_PERL_SWITCHES = re.compile(r"-(?:[0-9lpnaw]|C[A-Z]*)*+(?:(i)\S*|([eE]))?")
_PERL_ERROR = re.compile(r" at -e line \d+(?:\.$|, (?:near|at end))|-e aborted", re.MULTILINE)
_BRACKETS = {"{": "}", "(": ")", "[": "]"}


def sed(call: Call) -> Text:
    arguments = call.arguments
    # BSD's `-i` takes its suffix as a word of its own.
    suffixes = {
        index
        for index, word in enumerate(arguments[1:], start=1)
        if re.fullmatch(r"-[Enr]*i", arguments[index - 1]) and re.fullmatch(r"(\.\w+)?", word)
    }
    words = [
        re.sub(r"^(-[Enrsz]*i).*", r"\1", x) for i, x in enumerate(arguments) if i not in suffixes
    ]
    options, names = replace(call, arguments=words).options("ef", "expression", "file")
    scripts = options.get("e", []) + options.get("expression", [])
    scripts += map(call.source, options.get("f", []) + options.get("file", []))
    script = "\n".join(scripts or names[:1])
    names = names if scripts else names[1:]
    in_place = bool(options.keys() & {"i", "in-place"})
    if "n" in options and not in_place:
        return join(map(call.read, names or ["-"])).carried()
    error = _SED_SYNTAX_ERROR.search(call.simulation.output)
    if error and any((error[1] or "").split('"')[0].rstrip(" .") in word for word in words):
        raise FailedError
    if f"can't read {script}:" in call.simulation.output:  # GNU sed, given BSD's `-i ''`
        raise FailedError
    basic = not options.keys() & {"E", "r", "regexp-extended"}
    return _edit(call, names, in_place, lambda text: _run_sed(call, script, text, basic))


def perl(call: Call) -> Text:
    scripts, names, in_place = [], [], False
    remaining = iter(call.arguments)
    for argument in remaining:
        if switches := _PERL_SWITCHES.fullmatch(argument):
            in_place = in_place or bool(switches[1])
            scripts += [next(remaining, "")] if switches[2] else []
        elif not argument.startswith("-"):
            names.append(argument)
    if _PERL_ERROR.search(call.simulation.output):
        raise FailedError
    return _edit(call, names, in_place, lambda text: _run_perl("\n".join(scripts), text))


def _edit(call: Call, names: list[str], in_place: bool, run: Callable[[Text], Text]) -> Text:
    if not in_place:
        return run(join(map(call.read, names or ["-"])))
    simulation = call.simulation
    for name in names:
        if (
            not simulation.complains(call.name, name)
            and f"Can't open {name}:" not in simulation.output
        ):
            call.write(name, run(simulation.unreported(call.path(name))))
    return EMPTY


def _run_sed(call: Call, script: str, text: Text, basic: bool) -> Text:
    position = 0
    while command := _SED_COMMAND.match(script, position):
        call.simulation.spend(len(text.body))
        verb, position = command["verb"], command.end()
        address = (command["address"] or "").partition("/")[2].rpartition("/")[0]
        if verb in "sy":
            pattern, template, position = _operands(script, position)
            if verb == "s":
                text = regexes.substitute(
                    text, pattern or address, Text(template), regexes.SED, basic=basic
                )
        if verb == "{":
            continue
        syntax = _SED_TEXT if verb in "aic" else _SED_LINE if verb in "r#" else _SED_REST
        rest = syntax.match(script, position)
        position = rest.end() if rest else position
        if rest and verb in "aic":
            lines = unescape(re.sub(r"(?s)\\([^nt\\])|(\\.)", r"\1\2", rest[1]))
            text = text.changed([Rewrite("", lines + "\n")])
        elif rest and verb == "r":
            text = text.changed(call.read(rest[0].strip()).carried().changes)
    return text


def _run_perl(script: str, text: Text) -> Text:
    position = 0
    while start := _PERL_SUBSTITUTION.search(script, position):
        pattern, template, position = _operands(script, start.end())
        flags = _PERL_FLAGS.match(script, position)
        if not (flags and "e" in flags[0]):
            text = regexes.substitute(text, pattern, Text(template), regexes.PERL)
    return text


def _operands(script: str, position: int) -> tuple[str, str, int]:
    """The two halves of `/old/new/` or `{old}{new}`, and where they end."""
    pattern, end = _delimited(script, position)
    if script[position] in _BRACKETS:
        while script[end : end + 1].isspace():
            end += 1
    else:
        end -= 1
    return pattern, *_delimited(script, end)


def _delimited(script: str, position: int) -> tuple[str, int]:
    opener = script[position : position + 1]
    closer = _BRACKETS.get(opener, opener)
    depth, end = 1, position + 1
    while end < len(script):
        char = script[end]
        depth += -1 if char == closer else char == opener
        if not depth:
            return script[position + 1 : end], end + 1
        end += 2 if char == "\\" else 1
    raise FailedError
