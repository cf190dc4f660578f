"""How much of the code behind a result is still there."""

from lore_why.git.stamps import head_stamp
from lore_why.git.trees import list_tree
from lore_why.notes.anchors import parse
from lore_why.notes.model import Note
from lore_why.notes.renamed_paths import exists, present_name
from lore_why.notes.tables import NoteTables
from lore_why.queries.freshness import can_scan
from lore_why.queries.line_map.filling import is_nearly_filled, start_filling
from lore_why.search.freshness import history_stamp, unless_busy
from lore_why.search.ranking import Hit
from lore_why.search.tables.survivors import put_survivors, remove_survivors, survivors_of
from lore_why.store.attributions import run_count
from lore_why.store.tables import get_meta, set_meta, transaction, unless_locked

_WEIGHT_WHEN_GONE = 0.75
_WEIGHT_WITHOUT_CODE = 0.95
_MOST_ANCHORS = 20
_NOT_YET = "Whether each result's code is still in HEAD is being worked out; ask again in a moment."
_Origin = tuple[str, int | None]  # a commit or a session, and a turn of it


def weight(survival: float | None) -> float:
    if survival is None:
        return _WEIGHT_WITHOUT_CODE
    return float(_WEIGHT_WHEN_GONE + (1 - _WEIGHT_WHEN_GONE) * survival**0.5)


def mark(tables: NoteTables, hits: list[Hit], warnings: list[str]) -> None:
    if not hits:
        return
    _bring_up_to_date(tables, warnings)
    shares = _shares(tables, {_origin(hit) for hit in hits})
    with unless_busy(tables.db, warnings):  # a file's symbols are cached as they are read
        for hit in hits:
            share = shares.get(_origin(hit))
            hit.survival = _of_note(tables, hit.note, share) if hit.note else share


def _origin(hit: Hit) -> _Origin:
    if hit.note:
        return hit.note.commit or hit.note.session_id or "", None
    return hit.source, hit.turn


def _bring_up_to_date(tables: NoteTables, warnings: list[str]) -> None:
    workspace, key = tables.workspace, f"search_survival:{tables.tree}"
    stamp = f"{head_stamp(workspace.repo)}\0{history_stamp(tables.db)} {run_count(tables.db)}"
    if get_meta(tables.db, key) == stamp:
        return
    counts, head = [], workspace.repo.commit_id()
    if (
        head
        and workspace.parallel
        and can_scan(workspace)
        and not is_nearly_filled(workspace, head)
    ):
        start_filling(workspace)
        warnings.append(_NOT_YET)
        stamp = ""
    elif head:
        from lore_why.search.surviving_lines import count_survivors

        counts = count_survivors(workspace, head)
    with unless_busy(tables.db, warnings), transaction(tables.db):
        remove_survivors(tables.db, tables.tree)
        put_survivors(tables.db, tables.tree, counts)
        set_meta(tables.db, key, stamp)


def _shares(tables: NoteTables, origins: set[_Origin]) -> dict[_Origin, float]:
    db = tables.db
    counts = {origin: survivors_of(db, tables.tree, *origin) for origin in origins}
    if unread := {x for found in counts.values() for x in found if x.written is None}:
        from lore_why.search.surviving_lines import with_added_lines

        read = {x.source: x for x in with_added_lines(tables.workspace, list(unread))}
        with unless_locked(db), transaction(db):
            put_survivors(db, tables.tree, read.values())
        counts |= {origin: [read[origin[0]]] for origin in origins if origin[0] in read}
    return {
        origin: min(sum(x.alive for x in found) / written, 1)
        for origin, found in counts.items()
        if (written := sum(x.written or 0 for x in found))
    }


def _of_note(tables: NoteTables, note: Note, written: float | None) -> float | None:
    """That of the commit or session that it came from, and no more than that of its anchors."""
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
