"""How much of the code behind a result is still there."""

from lore_why.git.stamps import head_stamp
from lore_why.git.trees import list_tree
from lore_why.notes.anchors import parse
from lore_why.notes.model import Note
from lore_why.notes.renamed_paths import exists, present_name
from lore_why.notes.tables import NoteTables
from lore_why.search.freshness import history_stamp, unless_busy
from lore_why.search.ranking import Hit
from lore_why.search.tables.code_lines import mean_share, shares_of
from lore_why.store.attributions import run_count
from lore_why.store.tables import get_meta, set_meta

_WEIGHT_WHEN_GONE = 0.75
_WEIGHT_WITHOUT_CODE = 0.95
_MOST_ANCHORS = 20


def weight(survival: float | None) -> float:
    if survival is None:
        return _WEIGHT_WITHOUT_CODE
    return float(_WEIGHT_WHEN_GONE + (1 - _WEIGHT_WHEN_GONE) * survival**0.5)


def mark(tables: NoteTables, hits: list[Hit], warnings: list[str]) -> None:
    if not hits:
        return
    with unless_busy(tables.db, warnings):
        _bring_up_to_date(tables)
    with unless_busy(tables.db, warnings):  # a file's symbols are cached as they are read
        shares = shares_of(tables.db, tables.tree, [hit.document for hit in hits])
        for hit in hits:
            hit.survival = _of_note(tables, hit.note) if hit.note else shares.get(hit.document)


def _bring_up_to_date(tables: NoteTables) -> None:
    db = tables.db
    head = head_stamp(tables.workspace.repo)
    key, stamp = f"search_survival:{tables.tree}", f"{head}\0{history_stamp(db)} {run_count(db)}"
    before = get_meta(db, key)
    if before != stamp:
        from lore_why.search.surviving_lines import count_survivors

        head_moved = not before.startswith(f"{head}\0")
        count_survivors(tables.workspace, tables.tree, head_moved=head_moved)
        set_meta(db, key, stamp)


def _of_note(tables: NoteTables, note: Note) -> float | None:
    """That of the commit or session that it came from, and no more than that of its anchors."""
    origin = ("commit", note.commit) if note.commit else ("conversation", note.session_id)
    written = mean_share(tables.db, tables.tree, *origin)
    if note.commit and written is not None:
        return written
    since = note.updated_at or note.recorded_at or ""
    found = [_holds(tables, text, since) for text in note.anchors[:_MOST_ANCHORS]]
    judged = [holds for holds in found if holds is not None]
    anchored = sum(judged) / len(judged) if judged else None
    return min((share for share in (written, anchored) if share is not None), default=None)


def _holds(tables: NoteTables, text: str, since: str) -> bool | None:
    anchor = parse(text)
    if anchor.form == "entity" or not anchor.target or tables.workspace.repo.bare:
        return None
    path = present_name(tables, anchor.target, since)
    if not exists(tables, path):
        # A sparse checkout lacks files that HEAD has.
        repo = tables.workspace.repo
        return bool(repo.commit_id() and list_tree(repo, "HEAD", path, recursive=False))
    if anchor.form != "symbol":
        return True
    from lore_why.notes.worktree_symbols import spellings, symbols_of

    symbols = symbols_of(tables, path)
    return symbols is None or any(anchor.detail in spellings(symbol.name) for symbol in symbols)
