"""The classes, functions and constants of a source file, found with tree-sitter."""

from __future__ import annotations

import posixpath
import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from lore_why.notes.model import Symbol
from lore_why.notes.symbols import c_family, javascript, languages
from lore_why.notes.symbols.grammar import Grammar

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Language, Node

_GRAMMARS = {
    f".{suffix}": grammar
    for suffixes, grammar in (
        ("py pyi pyw", languages.PYTHON),
        ("js jsx mjs cjs", javascript.JAVASCRIPT),
        ("ts mts cts", javascript.TYPESCRIPT),
        ("tsx", javascript.TSX),
        ("go", languages.GO),
        ("rs", languages.RUST),
        ("java", languages.JAVA),
        ("c", c_family.C),
        ("h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp", c_family.CPP),
    )
    for suffix in suffixes.split()
}
_TYPES = frozenset({"class", "enum", "impl", "interface", "object", "struct", "trait", "union"})
_VALUES = frozenset({"constant", "object", "variable"})


def supported(path: str) -> bool:
    return _grammar_for(path) is not None


def symbols_in(path: str, source: bytes) -> list[Symbol]:
    """In file order, outer before inner. Overloads share a name; broken code yields what it can."""
    grammar = _grammar_for(path)
    if grammar is None:
        return []
    from tree_sitter import Parser

    source = re.sub(grammar.noise, b" ", source) if grammar.noise else source
    tree = Parser(_language(grammar.module, grammar.entry)).parse(source)
    found = dict.fromkeys(_walk(tree.root_node, grammar))
    return sorted(found, key=lambda symbol: (symbol.first, -symbol.last))


def _grammar_for(path: str) -> Grammar | None:
    return _GRAMMARS.get(posixpath.splitext(path)[1].lower())


@cache
def _language(module: str, entry: str) -> Language:
    from tree_sitter import Language

    return Language(getattr(import_module(module), entry)())


def _walk(root: Node, grammar: Grammar) -> Iterator[Symbol]:
    # A stack, since generated code nests deeper than Python recurses.
    pending = [(root, "", "module")]
    while pending:
        node, scope, within = pending.pop()
        if node is root or node.type in grammar.containers or node.is_error:
            within = "function" if node.type in grammar.closures else within
            pending += [(child, scope, within) for child in reversed(node.named_children)]
            continue
        for found in grammar.read(node):
            if within == "function" and found.kind in _VALUES:
                continue
            if found.body:
                # The members of a nameless namespace or enum belong to the scope around it.
                prefix = f"{scope}{found.name}." if found.name else scope
                inner = "function" if found.kind == "method" else found.kind
                pending += [(x, prefix, inner) for x in reversed(found.body.named_children)]
            if found.name and found.kind != "impl":
                span = _span(node, grammar)
                yield Symbol(scope + found.name, _kind(found.kind, within), *span)


def _kind(kind: str, within: str) -> str:
    if within in _TYPES:
        return {"function": "method", "variable": "field"}.get(kind, kind)
    return kind


def _span(node: Node, grammar: Grammar) -> tuple[int, int]:
    while node.parent and node.parent.type in grammar.wrappers:
        node = node.parent
    start, before = node, node.prev_named_sibling
    while before and (before.type in grammar.decorators or before.is_extra):
        start = start if before.is_extra else before
        before = before.prev_named_sibling
    first = start.start_point[0] + 1
    row, column = node.end_point
    return first, max(first, row + 1 if column else row)  # a macro ends after its line break
