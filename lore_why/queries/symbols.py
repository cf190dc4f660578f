"""Finds the lines of FILE::Symbol."""

from difflib import get_close_matches

from lore_why.errors import LoreError
from lore_why.notes.symbols import supported, symbols_in
from lore_why.notes.worktree_symbols import spellings
from lore_why.queries.tracing import open_file
from lore_why.store.workspace import Workspace


def symbol_lines(workspace: Workspace, path: str, name: str, rev: str | None) -> tuple[int, int]:
    """Overloads count as one. The outer names may be left out where that is unambiguous."""
    file, name = open_file(workspace, path, rev), name.replace("::", ".")
    if not supported(path):
        raise LoreError(f"lore cannot find symbols in a file like {path}; name lines.", "invalid")
    symbols = symbols_in(path, file.content)
    found = [x for x in symbols if x.name == name] or [
        x for x in symbols if name in spellings(x.name)
    ]
    if len(names := list(dict.fromkeys(x.name for x in found))) > 1:
        raise LoreError(f"{name} fits {', '.join(names[:5])}; name one of them.", "ambiguous")
    if not found:
        near = get_close_matches(name, [x for each in symbols for x in spellings(each.name)], 1)
        advice = f"did you mean {near[0]}?" if near else "check the name."
        raise LoreError(f"{path} has no symbol {name}; {advice}", "not-found")
    return min(x.first for x in found), max(x.last for x in found)
