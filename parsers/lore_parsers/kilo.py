"""Kilo, which keeps OpenCode's tables in a database of its own."""

from functools import partial

from lore_parsers.opencode import CALL_LAYOUT, merge, origin, parse, read, storage

__all__ = ["CALL_LAYOUT", "merge", "origin", "parse", "read"]

discover = partial(storage.discover, agent="kilo")
last_used = partial(storage.last_used, agent="kilo")


def resume_command(session_id: str) -> list[str]:
    return ["kilo", "--session", session_id]
