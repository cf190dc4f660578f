"""Rust: items, with the members of an impl block under the name of its type."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lore_why.notes.symbols.grammar import Definition, Grammar, named, type_name

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node

_KINDS = {
    "associated_type": "type",
    "const_item": "constant",
    "enum_item": "enum",
    "enum_variant": "constant",
    "field_declaration": "field",
    "function_item": "function",
    "function_signature_item": "function",
    "macro_definition": "macro",
    "mod_item": "namespace",
    "static_item": "variable",
    "struct_item": "struct",
    "trait_item": "trait",
    "type_item": "type",
    "union_item": "union",
}


def _read(node: Node) -> Iterator[Definition]:
    if node.type in _KINDS:
        yield named(node, _KINDS[node.type])
    elif node.type == "impl_item":
        owner = type_name(node.child_by_field_name("type"))
        yield Definition(owner, "impl", node.child_by_field_name("body"))


RUST = Grammar(
    "tree_sitter_rust",
    _read,
    containers={"declaration_list", "foreign_mod_item"},
    decorators={"attribute_item"},
)
