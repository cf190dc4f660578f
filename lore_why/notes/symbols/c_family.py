"""C and C++: functions and their prototypes, types, namespaces, globals and macros."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lore_why.notes.symbols.grammar import Definition, Grammar, named, text

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node

_KINDS = {
    "alias_declaration": "type",
    "concept_definition": "type",
    "enumerator": "constant",
    "preproc_def": "macro",
    "preproc_function_def": "macro",
}
_RECORDS = frozenset({"class_specifier", "enum_specifier", "struct_specifier", "union_specifier"})
_DECLARATIONS = frozenset({"declaration", "field_declaration", "function_definition"})
# Macros that stand where the language allows none, as in `class SHOP_API Cart {`.
_STRAY_MACROS = (
    rb"(?:(?<=class )|(?<=struct ))[A-Z_][A-Z0-9_]*_[A-Z0-9_]+ (?=(?!final\b)\w+[\w ]*\s*[:{])"
    rb"|\b(?<!define )(?:[A-Z_]*(?:BEGIN|END)_(?:NAMESPACE|DECLS)[A-Z_]*|Q_OBJECT)\b(?!\()"
    rb"|\b(?<!define )[A-Z_]+_VISIBILITY\(\w+\)"
)


def _read(node: Node) -> Iterator[Definition]:
    if node.type in _KINDS:
        yield named(node, _KINDS[node.type])
    elif node.type == "namespace_definition":
        name = _name(node.child_by_field_name("name"))
        yield Definition(name, "namespace", node.child_by_field_name("body"))
    elif node.type in _RECORDS:
        yield from _record(node)
    elif node.type == "type_definition":
        yield from _typedef(node)
    elif node.type in _DECLARATIONS:
        yield from _record(node.child_by_field_name("type"))
        for declarator in node.children_by_field_name("declarator"):
            yield _declared(node, declarator)


def _record(node: Node | None, alias: str = "") -> Iterator[Definition]:
    if node and node.type in _RECORDS and (body := node.child_by_field_name("body")):
        name = _name(node.child_by_field_name("name")) or alias
        yield Definition(name, node.type.removesuffix("_specifier"), body)


def _typedef(node: Node) -> Iterator[Definition]:
    aliases = [_name(_chain(x)[-1]) for x in node.children_by_field_name("declarator")]
    records = list(_record(node.child_by_field_name("type"), "".join(aliases[:1])))
    yield from records
    taken = {record.name for record in records}
    yield from (Definition(alias, "type") for alias in aliases if alias not in taken)


def _declared(declaration: Node, declarator: Node) -> Definition:
    *outer, name = _chain(declarator)
    # In `int (*handler)(void)` the pointer is nearest to the name, so that is a variable.
    shapes = [part.type for part in outer if part.type != "parenthesized_declarator"]
    if declaration.type == "function_definition" or shapes[-1:] == ["function_declarator"]:
        return Definition(_name(name), "method" if "." in _name(name) else "function")
    qualifiers = {text(x) for x in declaration.named_children if x.type == "type_qualifier"}
    fixed = qualifiers & {"const", "constexpr"} and declaration.type == "declaration"
    return Definition(_name(name), "constant" if fixed else "variable")


def _chain(declarator: Node) -> list[Node]:
    """The declarators from the outermost to the name."""
    chain = [declarator]
    while (node := chain[-1]).type.endswith("_declarator") and node.named_children:
        inner = node.child_by_field_name("declarator")
        chain.append(inner or node.named_children[0 if "attributed" in node.type else -1])
    return chain


def _name(node: Node | None) -> str:
    """`Box.get` for `Box<T>::get`."""
    parts = []
    while node and node.type in ("qualified_identifier", "template_function", "template_type"):
        if scope := node.child_by_field_name("scope"):
            parts.append(text(scope.child_by_field_name("name") or scope))
        node = node.child_by_field_name("name")
    last = text(node).partition("(")[0] if node and node.type == "operator_cast" else text(node)
    return ".".join([*parts, last.replace("::", ".")])


C = Grammar(
    "tree_sitter_c",
    _read,
    containers={
        "declaration_list",
        "linkage_specification",
        "preproc_elif",
        "preproc_elifdef",
        "preproc_else",
        "preproc_if",
        "preproc_ifdef",
        "template_declaration",
    },
    wrappers={"template_declaration"},
    noise=_STRAY_MACROS,
)
CPP = C._replace(module="tree_sitter_cpp")
