"""Go: types with their fields, functions, constants, variables, and methods as Type.Method."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lore_why.notes.symbols.grammar import Definition, Grammar, text, type_name

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node

_KINDS = {
    "const_spec": "constant",
    "field_declaration": "field",
    "function_declaration": "function",
    "method_elem": "method",
    "var_spec": "variable",
}


def _read(node: Node) -> Iterator[Definition]:
    names = [text(name) for name in node.children_by_field_name("name") if name.is_named]
    if node.type in _KINDS:
        yield from (Definition(name, _KINDS[node.type]) for name in names if name != "_")
    elif node.type == "method_declaration" and (receiver := node.child_by_field_name("receiver")):
        owners = [type_name(x) for x in receiver.named_children if not x.is_extra]
        yield Definition(".".join(owners[:1] + names), "method")
    elif node.type in ("type_spec", "type_alias") and (shape := node.child_by_field_name("type")):
        if shape.type in ("struct_type", "interface_type"):
            yield Definition("".join(names), shape.type.removesuffix("_type"), shape)
        else:
            yield Definition("".join(names), "type")


GO = Grammar(
    "tree_sitter_go",
    _read,
    containers={
        "const_declaration",
        "field_declaration_list",
        "type_declaration",
        "var_declaration",
        "var_spec_list",
    },
)
