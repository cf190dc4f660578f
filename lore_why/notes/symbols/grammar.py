"""What a language's module tells the walk over a syntax tree."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Set

    from tree_sitter import Node


class Definition(NamedTuple):
    name: str
    kind: str  # an "impl" lends its name to its members and is no symbol itself
    body: Node | None = None  # whose children are its members


class Grammar(NamedTuple):
    module: str
    read: Callable[[Node], Iterable[Definition]]
    containers: Set[str]  # nodes that are looked through
    wrappers: Set[str] = frozenset()  # parents that count toward a definition's lines
    decorators: Set[str] = frozenset()  # earlier siblings that do
    closures: Set[str] = frozenset()  # containers whose variables are local
    noise: bytes = b""  # a pattern for words that would derail the parser, within one line
    entry: str = "language"


def text(node: Node | None) -> str:
    return " ".join(node.text.decode("utf-8", "replace").split()) if node and node.text else ""


def named(node: Node, kind: str) -> Definition:
    """For the usual node, which has the fields `name` and `body`."""
    return Definition(
        text(node.child_by_field_name("name")), kind, node.child_by_field_name("body")
    )


def type_name(node: Node | None) -> str:
    """`Cart` for `*Cart[T]`, `&'a shop::Cart<T>` and the like."""
    while node and node.type != "type_identifier":
        inner = node.child_by_field_name("type") or node.child_by_field_name("name")
        if inner is None and node.type in ("pointer_type", "parenthesized_type"):
            inner = next(iter(node.named_children), None)
        if inner is None:
            break
        node = inner
    return text(node)
