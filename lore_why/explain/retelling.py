"""Explains a teammate's edit in the words that their own lore chose for it."""

from sqlite3 import Connection

from lore_matcher.keys import keys_of
from lore_why.explain.excerpts import GROUNDS, KINDS, Excerpt, Explanation, Purpose
from lore_why.store.documents import all_lines, surroundings
from lore_why.store.edits import stored_edit
from lore_why.store.shared import accounts_of, passages_of


def retell(db: Connection, session_id: str, edit_id: str, code: list[str]) -> Explanation:
    accounts = accounts_of(db, session_id, edit_id)
    if not accounts:
        return Explanation("", [])
    at = _position(all_lines(hunk.added for hunk in stored_edit(db, edit_id).hunks), code)
    covering = (x for x in accounts if any(first <= at <= last for first, last in x.lines))
    account = next(covering, accounts[0])
    prompt = "".join(each.text for each in passages_of(db, session_id, [account.prompt]))
    reason = passages_of(db, session_id, [account.because] if account.because else [])
    because = next((Excerpt(x.role, x.text, x.kind, x.turn) for x in reason), None)
    passages = passages_of(db, session_id, account.excerpts)
    # A newer lore may know more kinds.
    excerpts = [Excerpt(x.role, x.text, x.kind, x.turn) for x in passages if x.kind in KINDS]
    quotes = [
        Excerpt(x.role, x.text, x.kind, x.turn) for x in passages_of(db, session_id, account.quotes)
    ]
    is_marked = quotes and account.ground in GROUNDS and any(x <= at <= y for x, y in account.lines)
    purpose = Purpose(account.ground, account.weight, quotes) if is_marked else None
    return Explanation(prompt, excerpts, because, purpose)


def _position(lines: list[str], code: list[str]) -> int:
    """Which of the edit's lines is asked about. Its neighbours tell equal lines apart."""
    if not code:
        return -1
    asked, *nearby = keys_of([code[0].partition("\n")[0], *code[1:]])
    keys = keys_of(lines)

    def fit(at: int) -> tuple[bool, int]:
        around = keys_of(surroundings(lines, at))
        return around == nearby, len(set(around).intersection(nearby))

    return max((at for at, key in enumerate(keys) if key == asked), key=fit, default=-1)
