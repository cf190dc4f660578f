"""JavaScript and TypeScript: declarations, and the many ways to give a function a name."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from lore_why.notes.symbols.grammar import Definition, Grammar, text

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node

_KINDS = {
    "abstract_class_declaration": "class",
    "abstract_method_signature": "method",
    "class_declaration": "class",
    "enum_assignment": "constant",
    "enum_declaration": "enum",
    "function_declaration": "function",
    "function_signature": "function",
    "generator_function_declaration": "function",
    "interface_declaration": "interface",
    "internal_module": "namespace",
    "method_definition": "method",
    "method_signature": "method",
    "module": "namespace",
    "property_signature": "field",
    "type_alias_declaration": "type",
}
_FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_CASTS = frozenset({"as_expression", "parenthesized_expression", "satisfies_expression"})
_FUNCTION_WRAPPERS = frozenset({"debounce", "forwardRef", "memo", "throttle", "useCallback"})


def _read(node: Node) -> Iterator[Definition]:
    field = node.child_by_field_name
    if node.type in _KINDS:
        yield Definition(_name(field("name")), _KINDS[node.type], field("body"))
    elif node.type == "variable_declarator":
        constant = node.parent and node.parent.children[0].type == "const"
        kind = "constant" if constant else "variable"
        yield _bound(_name(field("name")), field("value"), kind)
    elif node.type in ("field_definition", "public_field_definition"):
        yield _bound(_name(field("name") or field("property")), field("value"), "field")
    elif node.type == "property_identifier":  # the only one that is reached is an enum's member
        yield Definition(text(node), "constant")
    elif node.type == "pair":
        member = _bound(_name(field("key")), field("value"), "field")
        if member.kind != "field":  # plain data would drown the rest
            yield member
    elif node.type == "assignment_expression":
        yield from _assigned(text(field("left")), field("right"))
    elif node.type == "export_statement":
        if declaration := field("declaration"):
            yield from _declared(declaration)
        elif value := field("value"):
            yield _bound(_name(value.child_by_field_name("name")) or "default", value, "constant")


def _declared(declaration: Node) -> Iterator[Definition]:
    several = declaration.type in JAVASCRIPT.containers
    for node in declaration.named_children if several else [declaration]:
        yield from _declared(node) if node.type in JAVASCRIPT.containers else _read(node)


def _assigned(target: str, value: Node | None) -> Iterator[Definition]:
    """CommonJS exports, prototypes, and functions hung on an object."""
    if not re.fullmatch(r"[\w$.]+", target):
        return
    own = re.sub(r"^(?:module\.)?exports\.|^this\.|(?<=\.)prototype\.", "", target)
    found = _bound(own, value, "variable")
    if found.kind != "variable" or target.startswith(("exports.", "module.exports.")):
        yield found._replace(kind="method") if ".prototype." in target else found


def _bound(name: str, value: Node | None, kind: str) -> Definition:
    """A name that is given `value`, and is of `kind` unless that is a function, class or object."""
    value = _unwrapped(value)
    if value and value.type in _FUNCTIONS:
        return Definition(name, "function", value.child_by_field_name("body"))
    if value and value.type == "class":
        return Definition(name, "class", value.child_by_field_name("body"))
    if value and value.type == "object" and any(map(_is_method, value.named_children)):
        return Definition(name, "object", value)
    return Definition(name, kind)


def _is_method(member: Node) -> bool:
    value = member.child_by_field_name("value")
    return member.type == "method_definition" or bool(value and value.type in _FUNCTIONS)


def _unwrapped(value: Node | None) -> Node | None:
    while value:
        holder = value if value.type in _CASTS else None
        if value.type == "call_expression":
            called = text(value.child_by_field_name("function")).rpartition(".")[2]
            holder = (
                value.child_by_field_name("arguments") if called in _FUNCTION_WRAPPERS else None
            )
        if not holder or not holder.named_children:
            break
        value = holder.named_children[0]
    return value


def _name(node: Node | None) -> str:
    return "" if not node or node.type.endswith("_pattern") else text(node).strip("'\"")


JAVASCRIPT = Grammar(
    "tree_sitter_javascript",
    _read,
    containers={
        *_FUNCTIONS,
        "ambient_declaration",
        "arguments",
        "call_expression",
        "else_clause",
        "expression_statement",
        "if_statement",
        "lexical_declaration",
        "parenthesized_expression",
        "statement_block",
        "try_statement",
        "unary_expression",
        "variable_declaration",
    },
    decorators={"decorator"},
    closures=_FUNCTIONS,
)
TYPESCRIPT = JAVASCRIPT._replace(module="tree_sitter_typescript", entry="language_typescript")
TSX = TYPESCRIPT._replace(entry="language_tsx")
