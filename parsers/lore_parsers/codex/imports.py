"""Codex's /import restates another agent's session, with tool results as the agent's own words.

That is a replay. It holds no edit, and no rule or `forget` that names the original would reach it.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from lore_parsers.agent import Record
from lore_parsers.codex.dialects import unwrap
from lore_parsers.records import SHAPE_ERRORS

_IMPORTED_TURN = "external-import-turn-"


def without_imports(records: Iterable[Record]) -> Iterator[Record]:
    """All from an imported turn to the first real one goes, but for the turns' boundaries."""
    importing = False
    for record in records:
        kind = ""
        with suppress(*SHAPE_ERRORS):
            kind, body = unwrap(record)
            if kind == "task_started":
                importing = str(body.get("turn_id")).startswith(_IMPORTED_TURN)
        if not importing or kind in ("task_started", "task_complete", "session_meta"):
            yield record
