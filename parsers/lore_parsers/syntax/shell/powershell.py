"""PowerShell's strings, pipes and file cmdlets, read into the same tree as a POSIX script."""

import re
from collections.abc import Callable

from lore_parsers.syntax.shell.grammar import Expansion, Node, Pipeline, Redirect, Script, Word
from lore_parsers.syntax.shell.simulation import Call, FailedError
from lore_parsers.syntax.shell.text import EMPTY, GAP, UNKNOWN, Text

_SIGN = re.compile(
    r"(?:^|[\s=(])@['\"]\r?\n|(?:^|[|;\n]) *(?i:(?:Set|Add)-Content|Out-File|Set-Location) "
)
_POSIX_SIGN = re.compile(r"<<|\b(?:pwsh|powershell|git commit|echo|printf)\b")
_TOKEN = re.compile(
    r"""@'\r?\n(?P<here>.*?)(?:\r?\n'@|\Z)
      | @"\r?\n(?P<open_here>.*?)(?:\r?\n"@|\Z)
      | '(?P<single>(?:[^']|'')*+)'?
      | "(?P<double>(?:[^"`]|`.|"")*+)"?
      | (?P<comment>\#[^\n]*|`\r?\n)
      | (?P<operator>&&|\|\||[|;\n=]|\d?>>?(?:&\d)?)
      | (?P<bare>[^\s|;'">=$][^\s|;'">]*|[^\s|;'">=]+)""",
    re.DOTALL | re.VERBOSE,
)
_INTERPOLATION = re.compile(r"(`.|\$[\w:]+|\$\([^()\n]*\))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_SWITCHES = {"-append", "-force", "-nonewline", "-noclobber", "-passthru", "-raw"}
_ALIASES = {"set-location": "cd", "push-location": "pushd", "pop-location": "popd"}


def is_powershell(source: str) -> bool:
    """Whether its own syntax comes first, rather than inside text that a POSIX command writes."""
    if "@" not in source and "-Content" not in source and not re.search("t-[cFfLl]", source):
        return False
    sign = _SIGN.search(source)
    return bool(sign and not _POSIX_SIGN.search(source, 0, sign.start()))


def parse(source: str) -> Script:
    script = [Pipeline([Node()])]
    pending = ""  # an operator that waits for its operand
    for token in _TOKEN.finditer(source):
        node, operator = script[-1].nodes[-1], token["operator"]
        if operator == "|":
            script[-1].nodes.append(Node())
        elif operator in ("&&", "||", ";", "\n"):
            if node.words:
                script.append(Pipeline([Node()], operator if len(operator) == 2 else ""))
        elif operator:
            pending = "" if "&" in operator else operator
        elif not token["comment"]:
            _add_word(node, token, pending)
            pending = ""
    return script


def _add_word(node: Node, token: re.Match[str], operator: str) -> None:
    word = _word(token)
    if operator == "=":
        variable = node.words[-1][-1] if node.words else None
        name = variable.source if isinstance(variable, Expansion) else "_"
        is_command = token["bare"] and token[0][0] != "$"
        node.words = [[f"{name}=", *([GAP] if is_command else word)]]
    elif operator:
        node.redirects.append(Redirect(operator, word))
    elif node.words:
        node.words.append(word)
    elif token["bare"] and token[0][0] != "$":
        node.words.append([_ALIASES.get(token[0].lower(), token[0])])
    else:  # a value on its own is printed
        node.words += [["echo"], word]


def _word(token: re.Match[str]) -> Word:
    kind = token.lastgroup or ""
    text = token[kind]
    if kind in ("here", "single"):
        return [text if kind == "here" else text.replace("''", "'")]
    if kind != "open_here":
        text = text.replace('""', '"') if kind == "double" else text.replace("\\", "/")
    word: Word = [""]
    for index, piece in enumerate(_INTERPOLATION.split(text)):
        if index % 2:
            escape = _ESCAPED.get(piece[1], piece[1])
            word.append(escape if piece[0] == "`" else Expansion(piece[1:], quoted=True))
        elif piece:
            word.append(piece)
    return word


def _write(call: Call) -> Text:
    named: dict[str, str] = {}
    operands = []
    remaining = iter(call.arguments)
    for word in remaining:
        if re.fullmatch(r"-[A-Za-z]+", word):
            named[word.lower()] = "" if word.lower() in _SWITCHES else next(remaining, "")
        else:
            operands.append(word)
    operands[:0] = [named[key] for key in ("-path", "-literalpath", "-filepath") if key in named]
    operands[1:1] = [named[key] for key in ("-value", "-inputobject") if key in named]
    if not operands or re.search(rf"(?im)^{call.name} ?: ", call.simulation.output):
        raise FailedError
    text = Text(operands[1] + "\n") if len(operands) > 1 else call.stdin
    if operands[1:] and operands[1].startswith("("):  # an expression, not a string
        text = UNKNOWN
    append = call.name.lower() == "add-content" or "-append" in named
    call.write(operands[0].replace("\\", "/"), text, append=append)
    return EMPTY


CMDLETS: dict[str, Callable[[Call], Text]] = dict.fromkeys(
    ("set-content", "add-content", "out-file"), _write
)
