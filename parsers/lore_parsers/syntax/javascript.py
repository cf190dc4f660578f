"""Reads JavaScript into Python's syntax tree, so that either language is followed the same way.

Agents' scripts are mostly strings, calls and simple loops, which differ only in spelling.
Conditions are dropped: every branch is there, once. An expression with no counterpart becomes a
call of an unknown function on its parts.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tree_sitter import Node

_CHUNK_BYTES = 1024
_MAX_READINGS = 16  # of the whole source
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_CONSTANTS = {"true": True, "false": False, "null": None}
_FUNCTIONS = ("arrow_function", "function_expression", "method_definition")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")
_HOLDS_STATEMENTS = re.compile(
    r"\w+_(?:statement|declaration|clause)|statement_block|switch_\w+"
    r"|(?:sequence|parenthesized)_expression|program|ERROR"
)


def parse(source: str, *, typescript: bool = False) -> list[ast.stmt]:
    """What can be read of `source`, even if broken. A lambda's body is a list of statements."""
    encoded = source.encode(errors="replace")
    statements: list[ast.stmt] = []
    if root := _syntax_tree(encoded, typescript):
        with suppress(RecursionError):  # keeps what precedes a statement that is nested too deeply
            statements += _Translator(encoded).statements(root)
    return statements


def _syntax_tree(source: bytes, typescript: bool) -> Node | None:
    """None if it would take quadratic time: each unclosed `/*` or `/[` is read to the end."""
    from tree_sitter import Language, Parser

    if typescript:
        from tree_sitter_typescript import language_typescript as language
    else:
        from tree_sitter_javascript import language

    allowance = _MAX_READINGS * (len(source) // _CHUNK_BYTES + 10)

    def read(offset: int, _: object) -> bytes:
        nonlocal allowance
        allowance -= 1
        return source[offset : offset + _CHUNK_BYTES] if allowance > 0 else b""

    tree = Parser(Language(language())).parse(read)
    return tree.root_node if allowance > 0 else None


class _Translator:
    def __init__(self, source: bytes) -> None:
        self._source = source

    def statements(self, node: Node | None) -> Iterator[ast.stmt]:
        if node is None:
            return
        field = node.child_by_field_name
        match node.type:
            case "variable_declarator":
                yield from self._bind(field("name"), self._expression(field("value")))
            case "assignment_expression":
                yield from self._bind(field("left"), self._expression(field("right")))
            case "augmented_assignment_expression":
                yield from self._bind(field("left"), self._operation(node))
            case "function_declaration":
                yield from self._bind(field("name"), self._function(node))
            case "for_in_statement":
                values = self._expression(field("right"))
                values = values if self._text(field("operator")) == "of" else _unknown()
                item = ast.Name("<item>")
                body = [*self._bind(field("left"), item), *self.statements(field("body"))]
                yield ast.For(item, values, body, [])
            case "return_statement":
                yield ast.Return(self._expression(_first(node)))
            case kind if _HOLDS_STATEMENTS.fullmatch(kind):
                for child in _parts(node):
                    yield from self.statements(child)
            case _:
                yield ast.Expr(self._expression(node))

    def _bind(self, pattern: Node | None, value: ast.expr) -> Iterator[ast.stmt]:
        """Destructuring becomes one assignment for each name."""
        if pattern and pattern.type.endswith(("assignment_pattern", "_parameter")):
            pattern = _first(pattern)  # without its default value or its type
        if pattern and pattern.type == "rest_pattern":
            pattern, value = _first(pattern), _unknown()
        if pattern is None or pattern.type not in ("array_pattern", "object_pattern"):
            yield ast.Assign([self._expression(pattern)], value)
            return
        whole, position = ast.Name(f"<{pattern.start_byte}>"), 0
        yield ast.Assign([whole], value)
        for part in pattern.children:
            position += part.type == ","
            if not part.is_named or part.is_extra:
                continue
            if pattern.type == "array_pattern":
                yield from self._bind(part, ast.Subscript(whole, ast.Constant(position)))
            else:
                member = ast.Attribute(whole, self._key(part))
                yield from self._bind(part.child_by_field_name("value") or part, member)

    def _expression(self, node: Node | None) -> ast.expr:
        if node is None:
            return _unknown()
        field = node.child_by_field_name
        match node.type:
            case "await_expression" | "parenthesized_expression" | "as_expression":
                return self._expression(_first(node))
            case "member_expression":
                owner = self._expression(field("object"))
                return ast.Attribute(owner, self._text(field("property")))
            case "subscript_expression":
                owner = self._expression(field("object"))
                return ast.Subscript(owner, self._expression(field("index")))
            case "call_expression" | "new_expression":
                return self._call(field("function") or field("constructor"), field("arguments"))
            case "binary_expression":
                return self._operation(node)
            case "spread_element":
                return ast.Starred(self._expression(_first(node)))
            case kind if kind in _FUNCTIONS:
                return self._function(node)
            case kind if kind in _ASSIGNMENTS:
                return ast.Call(_lambda([], list(self.statements(node))), [], [])
        return self._literal(node) or _unknown(*self._expressions(node))

    def _expressions(self, node: Node) -> list[ast.expr]:
        return [self._expression(part) for part in _parts(node)]

    def _literal(self, node: Node) -> ast.expr | None:
        match node.type:
            case "string":
                return ast.Constant(_unescape(self._text(node)[1:-1]))
            case "template_string":
                return self._template(node, raw=False)
            case "number" if (digits := self._text(node)).isdecimal() and len(digits) < 20:
                return ast.Constant(int(digits))
            case "regex":
                return ast.Call(ast.Name("RegExp"), [ast.Constant(self._text(_first(node)))], [])
            case "array":
                return ast.List(self._expressions(node))
            case "object":
                members = _parts(node)
                values = [self._expression(x.child_by_field_name("value") or x) for x in members]
                return ast.Dict([ast.Constant(self._key(x)) for x in members], values)
            case kind if kind in _CONSTANTS:
                return ast.Constant(_CONSTANTS[kind])
            case kind if "identifier" in kind:
                return ast.Name(self._text(node))
        return None

    def _template(self, node: Node, raw: bool) -> ast.expr:
        def text(start: int, end: int) -> ast.expr:
            written = self._source[start:end].decode(errors="replace")
            return ast.Constant(written if raw else _unescape(written))

        parts, start = [], node.start_byte + 1
        for hole in node.children:
            if hole.type == "template_substitution":
                parts += [text(start, hole.start_byte), self._expression(_first(hole))]
                start = hole.end_byte
        return ast.JoinedStr([*parts, text(start, node.end_byte - 1)])

    def _call(self, function: Node | None, arguments: Node | None) -> ast.expr:
        if arguments and arguments.type == "template_string":
            is_raw = self._text(function) == "String.raw"
            return self._template(arguments, raw=True) if is_raw else _unknown()
        given = self._expressions(arguments) if arguments else []
        return ast.Call(self._expression(function), given, [])

    def _operation(self, node: Node) -> ast.expr:
        """A patch may be a sum of thousands of lines, so sums are made shallow."""
        terms, left = [], node
        while _is_addition(left):
            terms.append(self._expression(left.child_by_field_name("right")))
            left = left.children[0]
        if not terms:
            return _unknown(*self._expressions(node))
        return _sum([self._expression(left), *reversed(terms)])

    def _function(self, node: Node) -> ast.expr:
        field = node.child_by_field_name
        listed, block = field("parameters"), field("body")
        patterns = _parts(listed) if listed else [field("parameter")]
        names = [f"<argument {number}>" for number in range(len(patterns))]
        body: list[ast.stmt] = []
        for pattern, name in zip(patterns, names, strict=True):
            body += self._bind(pattern, ast.Name(name))
        if block and block.type in ("statement_block", *_ASSIGNMENTS):
            return _lambda(names, [*body, *self.statements(block)])
        return _lambda(names, [*body, ast.Return(self._expression(block))])

    def _key(self, member: Node) -> str:
        return self._text(_first(member) or member).strip("\"'")

    def _text(self, node: Node | None) -> str:
        text = self._source[node.start_byte : node.end_byte] if node else b""
        return text.decode(errors="replace")


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _first(node: Node) -> Node | None:
    return next(iter(_parts(node)), None)


def _is_addition(node: Node) -> bool:
    operator = node.child_by_field_name("operator")
    return node.type != "unary_expression" and operator is not None and operator.type in ("+", "+=")


def _unknown(*parts: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("<unknown>"), list(parts), [])


def _lambda(names: list[str], body: Any) -> ast.expr:
    return ast.Lambda(ast.arguments([], list(map(ast.arg, names)), None, [], [], None, []), body)


def _sum(terms: list[ast.expr]) -> ast.expr:
    half = len(terms) // 2
    return ast.BinOp(_sum(terms[:half]), ast.Add(), _sum(terms[half:])) if half else terms[0]


def _unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2] or escape[3]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])

    # Going through UTF-16 joins the halves of a pair, as JavaScript does.
    units = _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass")
    return units.decode("utf-16", "replace")
