"""The symbols of Go, Java, Python and Rust, whose readers are short."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lore_why.notes.symbols.grammar import Definition, Grammar, named, text, type_name

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node


_GO_KINDS = {
    "const_spec": "constant",
    "field_declaration": "field",
    "function_declaration": "function",
    "method_elem": "method",
    "var_spec": "variable",
}


def _read_go(node: Node) -> Iterator[Definition]:
    """Types with their fields, functions, constants, variables, and methods as Type.Method."""
    names = [text(name) for name in node.children_by_field_name("name") if name.is_named]
    if node.type in _GO_KINDS:
        yield from (Definition(name, _GO_KINDS[node.type]) for name in names if name != "_")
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
    _read_go,
    containers={
        "const_declaration",
        "field_declaration_list",
        "type_declaration",
        "var_declaration",
        "var_spec_list",
    },
)


_JAVA_KINDS = {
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


def _read_java(node: Node) -> Iterator[Definition]:
    """Types and their members. A constructor is Cart.Cart."""
    if node.type in _JAVA_KINDS:
        yield named(node, _JAVA_KINDS[node.type])
    elif node.type in ("constant_declaration", "field_declaration"):
        modifiers = {word.type for word in node.children[0].children}
        fixed = node.type == "constant_declaration" or {"static", "final"} <= modifiers
        for declarator in node.children_by_field_name("declarator"):
            name = text(declarator.child_by_field_name("name"))
            yield Definition(name, "constant" if fixed else "field")


JAVA = Grammar("tree_sitter_java", _read_java, containers={"enum_body_declarations"})


def _read_python(node: Node) -> Iterator[Definition]:
    """Classes, functions, type aliases, and names assigned in a module or class."""
    if node.type in ("class_definition", "function_definition"):
        yield named(node, node.type.removesuffix("_definition"))
    elif node.type == "type_alias_statement":
        yield Definition(text(node.child_by_field_name("left")).partition("[")[0], "type")
    elif node.type == "assignment":
        for name in _assigned_names(node):
            yield Definition(name, "constant" if name.isupper() else "variable")


def _assigned_names(node: Node | None) -> Iterator[str]:
    while node and node.type == "assignment" and (left := node.child_by_field_name("left")):
        several = left.type in ("list_pattern", "pattern_list", "tuple_pattern")
        targets = left.named_children if several else [left]
        yield from (text(target) for target in targets if target.type == "identifier")
        node = node.child_by_field_name("right")


PYTHON = Grammar(
    "tree_sitter_python",
    _read_python,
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


_RUST_KINDS = {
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


def _read_rust(node: Node) -> Iterator[Definition]:
    """Items, with the members of an impl block under the name of its type."""
    if node.type in _RUST_KINDS:
        yield named(node, _RUST_KINDS[node.type])
    elif node.type == "impl_item":
        owner = type_name(node.child_by_field_name("type"))
        yield Definition(owner, "impl", node.child_by_field_name("body"))


RUST = Grammar(
    "tree_sitter_rust",
    _read_rust,
    containers={"declaration_list", "foreign_mod_item"},
    decorators={"attribute_item"},
)
