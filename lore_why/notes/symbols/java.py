"""Java: types and their members. A constructor is Cart.Cart."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lore_why.notes.symbols.grammar import Definition, Grammar, named, text

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node

_KINDS = {
    "annotation_type_declaration": "interface",
    "annotation_type_element_declaration": "method",
    "class_declaration": "class",
    "compact_constructor_declaration": "method",
    "constructor_declaration": "method",
    "enum_constant": "constant",
    "enum_declaration": "enum",
    "interface_declaration": "interface",
    "method_declaration": "method",
    "record_declaration": "class",
}


def _read(node: Node) -> Iterator[Definition]:
    if node.type in _KINDS:
        yield named(node, _KINDS[node.type])
    elif node.type in ("constant_declaration", "field_declaration"):
        modifiers = {word.type for word in node.children[0].children}
        fixed = node.type == "constant_declaration" or {"static", "final"} <= modifiers
        for declarator in node.children_by_field_name("declarator"):
            name = text(declarator.child_by_field_name("name"))
            yield Definition(name, "constant" if fixed else "field")


JAVA = Grammar("tree_sitter_java", _read, containers={"enum_body_declarations"})
