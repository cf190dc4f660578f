"""The literal text in a regular expression and its replacement. No pattern is ever matched."""

import re

from lore_parsers.syntax.shell.text import GAP, Text, check_size

_TOKEN = re.compile(
    r"\\Q(?s:.*?)(?:\\E|\Z)|\\[(){}]|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]]){0,200}+\]|.", re.DOTALL
)
_GROUP_OPTIONS = re.compile(r"\?(?:P?<\w+>|<?[=!]|[a-zA-Z-]*:?)")
_REPEAT_COUNT = re.compile(r"\d*,?\d*\\?\}")
_CONTROLS = {"n": "\n", "t": "\t", "r": ""}
_ZERO_WIDTH = {"^", "$", r"\b", r"\B", r"\<", r"\>", r"\A", r"\Z", r"\z", "[[:<:]]", "[[:>:]]"}
_OPERATORS = "(){}+?|"
_GAPS = re.compile(GAP + "+")

# How each language refers to the match and its groups in a replacement.
SED = re.compile(r"\\(?P<group>\d)|(?P<all>&)|\\(?P<escaped>.)", re.DOTALL)
PYTHON = re.compile(r"\\(?P<group>\d|g<\w+>)|\\(?P<escaped>[ntr\\])")
PERL = re.compile(r"[$\\](?P<group>\d|(?<=\$)\{?\w+\}?)|(?P<all>\$&)|\\(?P<escaped>.)", re.DOTALL)
DOTNET = re.compile(r"\$(?P<group>\d|\{\w+\})|(?P<all>\$&)|\$(?P<escaped>\$)")
JAVASCRIPT = re.compile(r"\$(?P<group>\d|<\w+>)|(?P<all>\$&)|\$(?P<escaped>\$)")


def substitute(
    text: Text, pattern: str, template: Text, dialect: re.Pattern[str], *, basic: bool = False
) -> Text:
    """Record a search and replace. `basic` is for POSIX syntax, where `\\(` opens a group."""
    groups = literal_groups(pattern, basic=basic)
    check_size(len(groups[0]) * len(dialect.findall(template.body)))

    def fill(reference: re.Match[str]) -> str:
        if (escaped := reference["escaped"]) is not None:
            return _CONTROLS.get(escaped, escaped)
        number = (reference["group"] or "0").strip("g<>{}")
        return groups[int(number)] if number.isdecimal() and int(number) < len(groups) else GAP

    new = Text(dialect.sub(fill, template.body), template.changes)
    return text.replace(groups[0] or GAP, new, by_pattern=True)


def literal_groups(pattern: str, *, basic: bool = False) -> list[str]:
    """What the whole pattern and each of its groups match, with a gap for all that may vary."""
    groups = [GAP]
    # For each open group: its options (`?:`, `?=`), its number and its atoms so far.
    stack: list[tuple[str, int, list[str | None]]] = [("", 0, [])]
    position = 0
    while found := _TOKEN.match(pattern, position):
        token, position = _as_extended(found[0]) if basic else found[0], found.end()
        atoms = stack[-1][2]
        if token == "(":
            options = found[0] if (found := _GROUP_OPTIONS.match(pattern, position)) else ""
            position += len(options)
            stack.append((options, len(groups), []))
            if not options or options.endswith(">"):
                groups.append(GAP)
        elif token == ")" and len(stack) > 1:
            options, number, atoms = stack.pop()
            if not options or options.endswith(">"):
                groups[number] = _matched(atoms)
            stack[-1][2].append("" if options.endswith(("=", "!")) else _matched(atoms))
        elif token in "*+?":
            atoms[-1:] = [GAP]
        elif token == "{" and (found := _REPEAT_COUNT.match(pattern, position)):
            atoms[-1:], position = [GAP], found.end()
        else:
            atoms.append(_atom(token))
    groups[0] = _matched(stack[0][2]) if len(stack) == 1 else GAP
    return groups


def _as_extended(token: str) -> str:
    if token in _OPERATORS:
        return "\\" + token
    return token[1] if len(token) == 2 and token[1] in _OPERATORS else token


def _atom(token: str) -> str | None:
    """The text that one token stands for, or None for the `|` between alternatives."""
    if token == "|":
        return None
    if token in _ZERO_WIDTH:
        return ""
    if token.startswith("\\Q"):
        return token[2:].removesuffix("\\E")
    if token[0] == "\\" and len(token) == 2:
        return _CONTROLS.get(token[1], GAP if token[1].isalnum() else token[1])
    if token[0] == "[" and len(token) > 1:
        return token[1] if len(token) == 3 else GAP
    return GAP if token == "." else token


def _matched(atoms: list[str | None]) -> str:
    return GAP if None in atoms else _GAPS.sub(GAP, "".join(filter(None, atoms)))
