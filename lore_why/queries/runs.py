"""The matcher's findings, as queries read them."""

from sqlite3 import Connection

from lore_matcher.model import STRONG, Attribution


def tier(confidence: float) -> str:
    return "strong" if confidence >= STRONG else "weak"


def stored_runs(db: Connection, sha: str, path: str | None = None) -> list[Attribution]:
    query = """SELECT path, first, last, session_id, edit_id, confidence, via, method, shared
               FROM attributions WHERE sha = ?1 AND (?2 IS NULL OR path = ?2) ORDER BY 1, 2"""
    return [Attribution(*row) for row in db.execute(query, (sha, path))]


def line_ranges(spans: list[tuple[int, int]]) -> list[list[int]]:
    """Sorted, with neighbours joined."""
    ranges: list[list[int]] = []
    for first, last in sorted(spans):
        if ranges and first <= ranges[-1][1] + 1:
            ranges[-1][1] = max(ranges[-1][1], last)
        else:
            ranges.append([first, last])
    return ranges
