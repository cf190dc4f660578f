"""A forgiving, single-pass parser for the part of POSIX shell syntax that agents write.

tree-sitter-bash misreads too much of it, often without reporting an error: it drops the `-` of
`git commit -F - <<EOF`, ends a here-document at an indented delimiter, and joins a pipeline of
three commands to the next line. Some input also takes it quadratic time.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from lore_parsers.syntax.shell.text import GAP, TooLargeError


@dataclass(slots=True)
class Expansion:
    """`$name`, or `$(script)` when `source` is a script. Unquoted, it is split into words."""

    source: "str | Script"
    quoted: bool


Word = list[str | Expansion]


@dataclass(slots=True)
class Redirect:
    operator: str  # with its descriptor, if any: `2>`
    word: Word  # for a here-document, its body


@dataclass(slots=True)
class Node:
    """A simple command (`words`), a group (`body`) or a `for` loop (`variable` over `words`)."""

    words: list[Word] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    body: "Script | None" = None
    subshell: bool = False
    variable: str = ""
    function: str = ""  # the name under which `body` is defined rather than run


@dataclass(slots=True)
class Pipeline:
    nodes: list[Node]
    joined_by: str = ""  # `&&` or `||`, if it depends on the pipeline before it


Script = list[Pipeline]
_Span = tuple[int, int]

MAX_DEPTH = 30
_BLANKS = re.compile(r"(?:[ \t\r]+|\\\n|#[^\n]*)*+")
_SEPARATOR = re.compile(r"&&|\|\||\|&?|[;\n)]|&(?!>)")
_REDIRECT = re.compile(r"(?:\d|&)?(?:<<<|<<-?|>>|[<>]&|>\||[<>](?!\())")
_KEYWORD = re.compile(
    r"(?:[{}!]|\[\[|if|then|elif|else|fi|for|while|until|do|done|case|esac)(?![^\s;&|<>)])|\(\(?"
)
_FUNCTION = re.compile(r"(?:function +)?([\w-]+) *\(\)\s*\{")
_LOOP_HEAD = re.compile(r"[ \t]+(\w+)[ \t]+in\b")
_CLOSERS = {"{": "}", "(": ")", "if": "fi", "case": "esac"} | dict.fromkeys(
    ("for", "while", "until"), "done"
)
_PLAIN = re.compile(r"""[^\s;&|<>()'"\\$`]+""")
_PLAIN_WORDS = re.compile(r"""(?:[ \t]*+(?![#~])[^\s;&|<>()'"\\$`]++(?![^\s;&|)]))++""")
_PLAIN_QUOTED = re.compile(r'[^"\\$`]+')
_PLAIN_DOCUMENT = re.compile(r"[^\\$`]+")
_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*|[\d@*#?$!])|\{([^}\n]{0,200})\})")
_ANSI_QUOTED = re.compile(r"\$'((?:[^'\\]|\\.)*+)'?", re.DOTALL)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|0?[0-7]{3}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"', "e": "\x1b"}


def parse(source: str) -> Script:
    return _Parser(source).script("")


def split_statements(source: str) -> list[str] | None:
    """The text of each pipeline outside brackets, with its here-documents. None if in doubt."""
    parser = _Parser(source)
    try:
        parser.script("")
    except TooLargeError:
        return None
    return None if parser.in_doubt else _outside(source, parser.separators)


def without_quoted(source: str) -> str:
    """`source` with a space for each quoted string and each here-document's body."""
    parser = _Parser(source)
    with suppress(TooLargeError):
        parser.script("")
    return " ".join(_outside(source, parser.quoted))


def _outside(source: str, spans: list[_Span]) -> list[str]:
    parts, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            parts.append(source[position:start])
            position = end
    return [*parts, source[position:]]


def unescape(text: str) -> str:
    """Decode backslashes as `$'…'`, `printf` and `echo -e` do."""

    def decode(escape: re.Match[str]) -> str:
        code = escape[1]
        if len(code) == 1:
            return _ESCAPED.get(code, escape[0])
        number = int(code[1:], 16) if code[0] == "x" else int(code, 8)
        return chr(number) if number < 128 else GAP

    return _ESCAPE.sub(decode, text)


class _Parser:
    def __init__(self, source: str, depth: int = 0) -> None:
        self.source = source
        self.position = 0
        self.depth = depth
        # Here-documents whose bodies start after this line: redirect, delimiter, is it quoted.
        self.awaited: list[tuple[Redirect, str, bool]] = []
        self.brackets = 0
        self.separators: list[_Span] = []  # between the statements that are outside brackets
        self.quoted: list[_Span] = []
        # A quote was left open, or there is a backquote, which in PowerShell opens nothing.
        self.in_doubt = False

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.source, self.position):
            self.position = found.end()
        return found

    def take_until(self, closer: str) -> str:
        end = self.source.find(closer, self.position)
        self.in_doubt |= closer == "`" or (end < 0 and closer != "\n")
        end = len(self.source) if end < 0 else end
        text, self.position = self.source[self.position : end], end + len(closer)
        return text

    def script(self, closer: str) -> Script:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooLargeError
        bracketed = closer in (")", "}")
        self.brackets += bracketed
        script: Script = []
        joint = ""
        while self.take(_BLANKS) and self.position < len(self.source):
            mark = self.take(_SEPARATOR) or self.take(_KEYWORD)
            token = mark[0] if mark else ""
            if token and token == closer:
                break
            if token in ("\n", ";", "&&", "||", "|", "|&"):
                joint = self.separate(token, joint)
            elif node := self.compound(token) if token else self.command():
                if joint in ("|", "|&") and script:
                    script[-1].nodes.append(node)
                else:
                    script.append(Pipeline([node], joint))
                joint = ""
        self.depth -= 1
        self.brackets -= bracketed
        return script

    def separate(self, token: str, joint: str) -> str:
        """Pass a separator, and tell what joins the next command to the one before."""
        start = self.position - len(token)
        if token == "\n" and self.awaited:
            self.read_documents()
            start = self.position
        joint = joint if token in ("\n", ";") else token
        if not (self.brackets or self.awaited or joint in ("|", "|&")):
            self.separators.append((start, self.position))
        return joint

    def compound(self, keyword: str) -> Node | None:
        """Conditions are not evaluated: every branch of an `if` or `case` is part of the body."""
        if keyword in ("[[", "(("):
            self.take_until("]]" if keyword == "[[" else "))")
            return Node([["test"]])
        if keyword not in _CLOSERS:
            return None
        node = Node(subshell=keyword == "(")
        if keyword == "for" and (head := self.take(_LOOP_HEAD)):
            node.variable, node.words = head[1], self.arguments().words
        node.body = self.script(_CLOSERS[keyword])
        while self.take(_BLANKS) and (operator := self.take(_REDIRECT)):
            node.redirects.append(self.redirect(operator[0]))
        return node

    def command(self) -> Node:
        if definition := self.take(_FUNCTION):
            return Node(function=definition[1], body=self.script("}"))
        return self.arguments()

    def arguments(self) -> Node:
        node = Node()
        while self.take(_BLANKS) and self.position < len(self.source):
            if plain := self.take(_PLAIN_WORDS):  # the common case, many words at a time
                node.words += [[word] for word in plain[0].split()]
            elif operator := self.take(_REDIRECT):
                node.redirects.append(self.redirect(operator[0]))
            elif self.source[self.position] in ";&|\n)":
                break
            else:
                node.words.append(self.word())
        return node

    def redirect(self, operator: str) -> Redirect:
        self.take(_BLANKS)
        start = self.position
        redirect = Redirect(operator, self.word())
        if operator in ("<<", "<<-"):
            written = self.source[start : self.position]
            delimiter = re.sub(r"""['"\\]""", "", written)
            self.awaited.append((redirect, delimiter, delimiter != written))
        return redirect

    def read_documents(self) -> None:
        start = self.position
        for redirect, delimiter, quoted in self.awaited:
            body = self.document(delimiter, "\t" if redirect.operator == "<<-" else "")
            redirect.word = [body] if quoted else _Parser(body, self.depth).interpolated("")
        self.awaited.clear()
        self.quoted.append((start, self.position))

    def document(self, delimiter: str, indent: str) -> str:
        lines = []
        while self.position < len(self.source):
            start = self.position
            line = self.take_until("\n").lstrip(indent)
            if line.removesuffix("\r") == delimiter:
                break
            if self.depth > 1 and line.startswith(delimiter + ")"):
                self.position = self.source.index(delimiter + ")", start) + len(delimiter)
                break
            lines.append(line + "\n")
        return "".join(lines)

    def word(self) -> Word:
        parts: Word = []
        if self.source[self.position : self.position + 2].rstrip(" ;\n") in ("~", "~/"):
            self.position += 1
            parts.append(Expansion("HOME", quoted=True))
        while self.position < len(self.source):
            char = self.source[self.position]
            if char in " \t\r\n;&|)":
                break
            if plain := self.take(_PLAIN):
                parts.append(plain[0])
            elif char in "<>" and not self.source.startswith("(", self.position + 1):
                break
            else:
                parts += self.special(char)
        return parts

    def special(self, char: str) -> Word:
        if char == "$" and (ansi := self.take(_ANSI_QUOTED)):
            self.quoted.append(ansi.span())
            return [unescape(ansi[1])]
        if char in "$`":
            return [self.expansion(quoted=False)]
        start = self.position
        self.position += 1
        if char in "'\"":
            word: Word = [self.take_until("'")] if char == "'" else self.interpolated('"')
            self.quoted.append((start, self.position))
            return word
        if char == "\\":
            self.position += 1
            return [self.source[self.position - 1 : self.position].strip("\n")]
        if char == "(":  # an array, or the rest of `<(…)`
            self.script(")")
        return [GAP if char in "(<>" else char]

    def interpolated(self, closer: str) -> Word:
        """The inside of double quotes or, with no `closer`, of an unquoted here-document."""
        parts: Word = [""]
        while self.position < len(self.source):
            char = self.source[self.position]
            if plain := self.take(_PLAIN_QUOTED if closer else _PLAIN_DOCUMENT):
                parts.append(plain[0])
            elif char == closer:
                self.position += 1
                return parts
            elif char == "\\":
                escaped = self.source[self.position + 1 : self.position + 2]
                parts.append(
                    escaped.strip("\n") if escaped in "$`\\\n" + closer else char + escaped
                )
                self.position += 2
            else:
                parts.append(self.expansion(quoted=True))
        self.in_doubt = True
        return parts

    def expansion(self, quoted: bool) -> str | Expansion:
        if variable := self.take(_VARIABLE):
            return Expansion(variable[1] or variable[2], quoted)
        opening = self.source[self.position : self.position + 3]
        self.position += 1
        if opening[0] == "`":
            return Expansion(_Parser(self.take_until("`"), self.depth).script(""), quoted)
        if opening == "$((":
            self.take_until("))")
            return GAP
        if opening.startswith("$("):
            self.position += 1
            outer, self.awaited = self.awaited, []
            script, self.awaited = self.script(")"), outer
            return Expansion(script, quoted)
        return "$"
