"""The symbols of the worktree's files, parsed once for each version of a file."""

import json
import os
from dataclasses import dataclass

from lore_why import files
from lore_why.errors import LoreError
from lore_why.git.worktree import unignored_files
from lore_why.notes import folders
from lore_why.notes.model import Symbol
from lore_why.notes.rows import SymbolsRow
from lore_why.notes.tables import NoteTables, storable
from lore_why.store.workspace import Workspace

_LARGEST_SOURCE = 5_000_000


@dataclass(frozen=True)
class AnchorableSymbol(Symbol):
    anchor: str


def list_symbols(workspace: Workspace, path: str) -> list[AnchorableSymbol]:
    symbols = symbols_of(NoteTables(workspace), path)
    if symbols is not None:
        return [AnchorableSymbol(**vars(x), anchor=f"{path}::{x.name}") for x in symbols]
    if not os.path.isfile(workspace.root / path):
        raise LoreError(f"{path or '.'} is not a file here; name a source file.", "not-found")
    raise LoreError(
        f"lore cannot find symbols in a file like {path}; anchor notes to the file.", "invalid"
    )


def symbols_of(tables: NoteTables, path: str) -> list[Symbol] | None:
    """None if lore cannot tell: the file is absent, huge, or in a language that it lacks."""
    stamp = files.stamp(tables.workspace.root / path)
    if row := tables.symbols(storable(path), stamp):
        return [Symbol(*fields) for fields in json.loads(row.data)]
    symbols = _parse(tables.workspace, path)
    if symbols is not None:
        data = json.dumps([[x.name, x.kind, x.first, x.last] for x in symbols])
        tables.add([SymbolsRow(origin=storable(path), stamp=stamp, data=data)])
    return symbols


def _parse(workspace: Workspace, path: str) -> list[Symbol] | None:
    from lore_why.notes.symbols import supported, symbols_in

    file = workspace.root / path
    if not supported(path) or not os.path.isfile(file):
        return None
    if folders.leaves_repository(workspace, file) or file.stat().st_size > _LARGEST_SOURCE:
        return None
    return symbols_in(path, file.read_bytes())


def anchor_around(tables: NoteTables, path: str, first: int, last: int) -> str:
    """The innermost symbol that holds these lines, or else the file."""
    around = [x for x in symbols_of(tables, path) or [] if x.first <= first and last <= x.last]
    innermost = min(around, key=lambda x: x.last - x.first, default=None)
    return f"{path}::{innermost.name}" if innermost else path


def spellings(name: str) -> list[str]:
    """An anchor may leave out the outer names: `method` stands for `Class.method`."""
    parts = name.replace("::", ".").split(".")
    return [".".join(parts[start:]) for start in range(len(parts))]


def names_at(tables: NoteTables, path: str, lines: tuple[int, int]) -> set[str] | None:
    """Every way to name a symbol that touches these lines."""
    symbols = symbols_of(tables, path)
    return None if symbols is None else names_touching(symbols, lines)


def names_touching(symbols: list[Symbol], lines: tuple[int, int]) -> set[str]:
    first, last = lines
    touching = [x.name for x in symbols if x.first <= last and first <= x.last]
    # A full name means that symbol alone, even if another ends the same way.
    elsewhere = {symbol.name for symbol in symbols} - set(touching)
    return {spelling for name in touching for spelling in spellings(name)} - elsewhere


def worktree_files(workspace: Workspace) -> list[str]:
    """The files that git tracks or could add."""
    listed = unignored_files(workspace.repo)
    return [file for file in listed if os.path.lexists(workspace.root / file)]


def reindex_code(workspace: Workspace) -> tuple[int, int]:
    """Parse every source file anew. Returns the number of files and of symbols."""
    tables = NoteTables(workspace)
    tables.remove_symbols()
    found = (symbols_of(tables, path) for path in worktree_files(workspace))
    counts = [len(symbols) for symbols in found if symbols is not None]
    return len(counts), sum(counts)
