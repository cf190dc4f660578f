"""The four rules that keep coincidences out, each with the example that DESIGN.md gives."""

from lore_matcher.model import STRONG
from tests.matcher.history import commit_of, match

MINUTE, DAY = 60, 86400
RETRY = ["retries = 3", "delay = backoff(retries)", "sleep(delay)"]
LINES = [f"total_{n} = add_up(rows_{n}, {n * 7919})" for n in range(10)]


def adding(lines, made_by=()):
    return commit_of([("+", line) for line in lines], made_by)


def strong(found):
    return {run.session_id for run in found if run.confidence >= STRONG}


def test_the_floor_is_three_shared_lines_unless_the_session_made_the_commit():
    two = [("agent", -MINUTE, "a", RETRY[:2], [])]
    assert [run.confidence for run in match(adding(RETRY[:2]), two)] == [0.79]
    assert strong(match(adding(RETRY[:2], made_by=["agent"]), two)) == {"agent"}
    assert strong(match(adding(RETRY), [("agent", -MINUTE, "a", RETRY, [])])) == {"agent"}


def test_a_line_in_place_of_the_same_old_one_clears_the_floor():
    old, new = ["currency = EUR"], ["currency = eur"]
    edit = [("agent", -MINUTE, "a", new, old)]
    assert strong(match(commit_of([("-", old[0]), ("+", new[0])]), edit)) == {"agent"}
    assert strong(match(commit_of([("-", "currency = USD"), ("+", new[0])]), edit)) == set()


def test_a_spent_edit_does_not_explain_a_second_copy_of_its_lines():
    yesterday = [("agent", -DAY, "a", RETRY, [])]
    assert match(adding(RETRY), yesterday, old_lines=RETRY) == []
    assert strong(match(adding(RETRY), yesterday)) == {"agent"}


def test_a_borrowed_block_goes_to_its_writer_or_to_nobody():
    block = LINES[:5]
    written = ("writer", -30 * MINUTE, "b", block, [])
    moved = [("mover", -2 * MINUTE, "b", [], block), ("mover", -MINUTE, "a", block, [])]
    assert strong(match(adding(block), [written, *moved])) == {"writer"}
    assert match(adding(block), moved) == []


def test_a_scrap_of_an_old_edit_explains_nothing():
    yesterday = [("agent", -DAY, "a", LINES, [])]
    assert match(adding(LINES[:3]), yesterday) == []
    assert strong(match(adding(LINES[:6]), yesterday)) == {"agent"}
