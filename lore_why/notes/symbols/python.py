"""Python: classes, functions, type aliases, and names assigned in a module or class."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lore_why.notes.symbols.grammar import Definition, Grammar, named, text

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node


def _read(node: Node) -> Iterator[Definition]:
    if node.type in ("class_definition", "function_definition"):
        yield named(node, node.type.removesuffix("_definition"))
    elif node.type == "type_alias_statement":
        yield Definition(text(node.child_by_field_name("left")).partition("[")[0], "type")
    elif node.type == "assignment":
        for name in _targets(node):
            yield Definition(name, "constant" if name.isupper() else "variable")


def _targets(node: Node | None) -> Iterator[str]:
    while node and node.type == "assignment" and (left := node.child_by_field_name("left")):
        several = left.type in ("list_pattern", "pattern_list", "tuple_pattern")
        targets = left.named_children if several else [left]
        yield from (text(target) for target in targets if target.type == "identifier")
        node = node.child_by_field_name("right")


PYTHON = Grammar(
    "tree_sitter_python",
    _read,
    containers={
        "block",
        "decorated_definition",
        "elif_clause",
        "else_clause",
        "except_clause",
        "expression_statement",
        "finally_clause",
        "if_statement",
        "try_statement",
        "with_statement",
    },
    wrappers={"decorated_definition"},
)
