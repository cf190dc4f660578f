"""A forgiving, single-pass parser for the PowerShell that agents write."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(slots=True)
class Node:
    """Of each kind, what `text` and `parts` hold.

    Values: `text`, `bare`, `number`, `variable` and `type` have their spelling; `string` and `list`
    their pieces; `table` each `entry`; `operator` its name and operands; `member` and `method` a
    name, the owner and any arguments; `index` the owner and the key.

    Statements: `block` (`text` is its bracket) has statements, `chain` (`&&`, `||`) and `pipeline`
    their steps, and `command` a name, then values and each `option`. `redirect` has a step and a
    target, `assignment` a place and a statement, `if` conditions and blocks, `foreach` a variable,
    the items and a block, `function` a name, parameters and a block, and `param` parameters.
    """

    kind: str
    text: str = ""
    parts: list["Node"] = field(default_factory=list)


UNKNOWN_VALUE = Node("unknown")
_CLOSERS = {"(": ")", "$(": ")", "@(": ")", "{": "}", "@{": "}"}
_BLANKS = re.compile(r"(?:[ \t\r\ufeff]+|`\r?\n|<#.*?(?:#>|\Z)|#[^\n]*)*+", re.DOTALL)
_BLANK_LINES = re.compile(r"(?:\s+|`\r?\n|<#.*?(?:#>|\Z)|#[^\n]*)*+", re.DOTALL)
_SEPARATOR = re.compile(r"[;\n]")
_CHAIN = re.compile(r"&&|\|\|")
_PIPE = re.compile(r"(?:\n[ \t]*)?\|(?!\|)")
_COMMA = re.compile(",")
_KEYWORD = re.compile(r"(?i)(if|foreach|for|while|do|try|switch|function|param)(?=[\s({])")
_ELSE = re.compile(r"(?i)\s*+(elseif|else)\b")
_SEQUEL = re.compile(r"(?i)\s*+(catch|finally)\b[^{]{0,200}")
_LOOP_HEAD = re.compile(r"(?i)\s*\(\s*\$(\w+)\s+in\b")
_NAME = re.compile(r"\s*([\w-]+)")
_ASSIGNMENT = re.compile(r"[-+*]?=")
_COMMAND_START = re.compile(r"&(?!&)|\.(?=\s)|(?=[^\W\d]|[%?/\\~:]|\.\.?[/\\])")
_COMMAND_END = re.compile(r"[;\n|)}&]|\Z")
_REDIRECT = re.compile(r"[\d*]?>(?:&\d|>)?")
_OPTION = re.compile(r"-[A-Za-z]+(?::|(?![^\s;|)}]))")
_BARE = re.compile(r"""[^\s;|&(){},'"`$]+""")
_STARTS_VALUE = re.compile(r"""[$'"({]|@['"({]""")
_OPENER = re.compile(r"[$@]?\(|@?\{")
_HERE_STRING = re.compile(r"""@(['"])[ \t]*\r?\n(?:\1@|(.*?)\r?\n\1@)""", re.DOTALL)
_SINGLE_QUOTED = re.compile(r"'((?:[^']|'')*+)'")
_PLAIN = re.compile(r'[^"`$]+')
_ESCAPE = re.compile(r"`(u\{[0-9a-fA-F]{1,5}\}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_VARIABLE = re.compile(r"\$(?:\{([^}\n]{1,200})\}|((?:\w+:(?=\w))?\w+|[?$^]))")
_NUMBER = re.compile(r"\d{1,9}(?!\w)")
_TYPE = re.compile(r"\[([A-Za-z][\w.]*+)(?:\[[\w., \[\]]{0,100}?\]|\([^()\n]*\))?\]")
_MEMBER = re.compile(r"(?:\.(?:\r?\n\s*+)?|::)(\w+)(\()?")
_UNARY = re.compile(r"(?i)-(?:not|join|split)\b|[!,]|--?|\+\+?")
_CONVERSIONS = ("char", "void", "regex")  # other casts leave text as it is
_STEP = re.compile(r"(?:\+\+|--)(?![\w-])")
_KEY = re.compile(r"[\w.-]+")
# From the loosest to the tightest. The comma is tighter still.
_OPERATORS = (
    re.compile(r"(?i)-(?:and|x?or)\b"),
    re.compile(r"(?i)-(?!(?:f|and|x?or)\b)[a-z]+"),
    re.compile(r"\+(?![=+])|-(?![-=a-zA-Z])"),
    re.compile(r"[*/%](?![=>])"),
    re.compile(r"(?i)-f\b"),
    re.compile(r"\.\."),
)


def parse(source: str) -> Node:
    return _Parser(source).block("")


def split_statements(source: str) -> list[str] | None:
    """The text of each statement outside brackets. None if in doubt."""
    parser = _Parser(source)
    try:
        parser.block("")
    except RecursionError:
        return None
    return None if parser.in_doubt else [source[start:end] for start, end in parser.statements]


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.position = 0
        self.brackets = 0
        self.statements: list[tuple[int, int]] = []  # outside brackets
        self.in_doubt = False

    def at(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.source, self.position)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.source, self.position):
            self.position = found.end()
        return found

    def next(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.take(_BLANKS)
        return self.take(pattern)

    def take_char(self, char: str) -> bool:
        found = bool(char) and self.source.startswith(char, self.position)
        self.position += found
        return found

    def until(
        self, closer: str, separator: re.Pattern[str], read: Callable[[], Node]
    ) -> list[Node]:
        nodes = []
        self.brackets += bool(closer)
        while self.take(_BLANK_LINES) and not self.take_char(closer):
            start = self.position
            if start >= len(self.source):
                self.in_doubt |= bool(closer)
                break
            if not self.take(separator):
                nodes.append(read())
            if self.position == start:  # nothing can start here
                self.position, self.in_doubt = start + 1, True
        self.brackets -= bool(closer)
        return nodes

    def block(self, opener: str) -> Node:
        return Node("block", opener, self.until(_CLOSERS.get(opener, ""), _SEPARATOR, self.chain))

    def bracketed(self) -> Node:
        self.take(_BLANK_LINES)
        opener = self.take(_OPENER)
        return self.block(opener[0]) if opener else Node("block")

    def chain(self) -> Node:
        steps, joint = [], ""
        while True:
            start = self.position
            steps.append(Node("step", joint, [self.statement()]))
            if not self.brackets:
                self.statements.append((start, self.position))
            if not (found := self.next(_CHAIN)):
                return Node("chain", "", steps) if joint else steps[0].parts[0]
            joint = found[0]
            self.take(_BLANK_LINES)

    def statement(self) -> Node:
        if keyword := self.take(_KEYWORD):
            return self.compound(keyword[0].lower())
        steps = [self.step()]
        if steps[0].kind != "command" and (operator := self.next(_ASSIGNMENT)):
            self.take(_BLANK_LINES)
            return Node("assignment", operator[0], [steps[0], self.statement()])
        while self.next(_PIPE):
            self.take(_BLANK_LINES)
            steps.append(self.step())
        return Node("pipeline", "", steps)

    def compound(self, keyword: str) -> Node:
        if keyword == "if":
            parts = [self.bracketed(), self.bracketed()]
            while branch := self.take(_ELSE):
                parts += [
                    UNKNOWN_VALUE if len(branch[1]) == 4 else self.bracketed(),
                    self.bracketed(),
                ]
            return Node("if", "", parts)
        if keyword == "foreach" and (head := self.take(_LOOP_HEAD)):
            return Node("foreach", head[1].lower(), [self.block("("), self.bracketed()])
        if keyword == "param":
            return Node("param", "", self.parameters())
        if keyword == "function":
            name = self.take(_NAME)
            parts = [Node("param", "", self.parameters()), self.bracketed()]
            return Node("function", name[1].lower() if name else "", parts)
        if keyword not in ("do", "try"):
            self.bracketed()
        blocks = [self.bracketed()]
        while sequel := self.take(_SEQUEL):
            blocks += [self.bracketed()] * (sequel[1].lower() == "finally")
        return Node(
            "foreach", "", [UNKNOWN_VALUE, Node("block", "", [x for b in blocks for x in b.parts])]
        )

    def parameters(self) -> list[Node]:
        self.take(_BLANK_LINES)
        return self.until(")", _COMMA, self.parameter) if self.take_char("(") else []

    def parameter(self) -> Node:
        name = self.unary().text
        return Node("variable", name, [self.expression(False)] if self.next(_ASSIGNMENT) else [])

    def step(self) -> Node:
        if not self.take(_COMMAND_START):
            node = self.expression(True)
            while operator := self.next(_REDIRECT):
                node = self.redirect(node, operator[0])
            return node
        node = command = Node("command")
        while self.take(_BLANKS) and not self.at(_COMMAND_END):
            if operator := self.take(_REDIRECT):
                node = self.redirect(node, operator[0])
            elif option := self.take(_OPTION):
                value = [self.argument()] if option[0].endswith(":") else []
                command.parts.append(Node("option", option[0].rstrip(":"), value))
            else:
                command.parts.append(self.listed(self.argument))
        return node

    def redirect(self, step: Node, operator: str) -> Node:
        if "&" in operator:
            return step
        self.take(_BLANKS)
        target = self.argument()
        return Node("redirect", operator, [step, target]) if operator[0] in ">1*" else step

    def listed(self, read: Callable[[], Node]) -> Node:
        items = [read()]
        while self.next(_COMMA):
            self.take(_BLANK_LINES)
            items.append(read())
        return items[0] if len(items) == 1 else Node("list", "", items)

    def argument(self) -> Node:
        """A value, or a word without quotes, which may have variables and strings in it."""
        pieces = [self.postfix()] if self.at(_STARTS_VALUE) else []
        while not pieces or pieces[0].kind in ("variable", "bare"):
            if bare := self.take(_BARE):
                pieces.append(Node("bare", bare[0]))
            elif self.source[self.position : self.position + 1] in ("'", '"', "$"):
                pieces.append(self.primary())
            elif not self.source.startswith(("`\n", "`\r"), self.position) and (
                escape := self.take(_ESCAPE)
            ):
                pieces.append(Node("bare", _unescaped(escape[1])))
            else:
                break
        if not pieces and not self.at(_COMMAND_END):
            self.position += 1
        return pieces[0] if len(pieces) == 1 else Node("string", "", pieces)

    def expression(self, commas: bool, level: int = 0) -> Node:
        if level == len(_OPERATORS):
            return self.listed(self.unary) if commas else self.unary()
        node = self.expression(commas, level + 1)
        while operator := self.next(_OPERATORS[level]):
            self.take(_BLANK_LINES)
            node = Node("operator", operator[0].lower(), [node, self.expression(commas, level + 1)])
        return node

    def unary(self) -> Node:
        if operator := self.next(_UNARY):
            operand = self.unary()
            return Node("list", "", [operand]) if operator[0] == "," else UNKNOWN_VALUE
        cast = self.at(_TYPE)
        if not cast or self.source.startswith("::", cast.end()):
            return self.postfix()
        self.take(_TYPE)
        name, operand = cast[1].lower(), self.unary()
        return Node("operator", f"[{name}]", [operand]) if name in _CONVERSIONS else operand

    def postfix(self) -> Node:
        node = self.primary()
        while True:
            if self.take(_STEP):
                return UNKNOWN_VALUE
            if member := self.take(_MEMBER):
                given = self.until(")", _COMMA, lambda: self.expression(False)) if member[2] else []
                node = Node("method" if member[2] else "member", member[1].lower(), [node, *given])
            elif self.take_char("["):
                keys = self.until("]", _COMMA, lambda: self.expression(False))
                node = Node("index", "", [node, keys[0] if len(keys) == 1 else UNKNOWN_VALUE])
            else:
                return node

    def primary(self) -> Node:
        if here := self.take(_HERE_STRING):
            body = here[2] or ""
            return Node("text", body) if here[1] == "'" else _Parser(body).interpolated("")
        if single := self.take(_SINGLE_QUOTED):
            return Node("text", single[1].replace("''", "'"))
        if self.take_char('"'):
            return self.interpolated('"')
        if opener := self.take(_OPENER):
            if opener[0] != "@{":
                return self.block(opener[0])
            return Node("table", "", self.until("}", _SEPARATOR, self.entry))
        return self.atom()

    def atom(self) -> Node:
        if variable := self.take(_VARIABLE):
            name = (variable[1] or variable[2]).lower()
            return Node("variable", name.removeprefix("script:").removeprefix("global:"))
        if number := self.take(_NUMBER):
            return Node("number", number[0])
        if kind := self.take(_TYPE):
            return Node("type", kind[1].lower().removeprefix("system."))
        if self.source.startswith(("'", "@'", '@"'), self.position):  # it is never closed
            self.position, self.in_doubt = len(self.source), True
        return Node("text", "$") if self.take_char("$") else UNKNOWN_VALUE

    def entry(self) -> Node:
        bare = self.take(_KEY)
        key = Node("text", bare[0]) if bare else self.primary()
        if not self.next(_ASSIGNMENT):
            return Node("entry", "", [key, UNKNOWN_VALUE])
        self.take(_BLANK_LINES)
        return Node("entry", "", [key, self.statement()])

    def interpolated(self, closer: str) -> Node:
        """The inside of double quotes or, with no `closer`, of a here-string."""
        pieces = []
        while self.position < len(self.source):
            if plain := self.take(_PLAIN):
                pieces.append(Node("text", plain[0]))
            elif escape := self.take(_ESCAPE):
                pieces.append(Node("text", _unescaped(escape[1])))
            elif self.source[self.position] == "$":
                pieces.append(self.primary())
            elif self.take_char(closer) and not self.source.startswith('"', self.position):
                return Node("string", "", pieces)
            else:
                pieces.append(Node("text", self.source[self.position]))
                self.position += 1
        self.in_doubt = True
        return Node("string", "", pieces)


def _unescaped(code: str) -> str:
    if len(code) == 1:
        return _ESCAPED.get(code, code)
    return chr(int(code[2:-1], 16)).encode(errors="replace").decode()
