"""Against sessions that the real CLI wrote."""

from collections import defaultdict
from pathlib import Path

import orjson
import pytest

from lore_parsers import claude_code
from lore_parsers.events import CommitMade, Edit, Message, Place, Role

RECORDING = Path(__file__).parents[2] / "recordings" / "claude-code"
SOURCES = list(claude_code.discover(RECORDING / "home"))
USER_ROLES = (Role.PROMPT, Role.SLASH, Role.QUEUED, Role.FEEDBACK)


def archived(source):
    return list(claude_code.read(source, "").records)


@pytest.fixture(scope="module")
def sessions():
    events = defaultdict(list)
    for source in SOURCES:
        session = claude_code.origin(source).session_id
        events[session] += claude_code.parse(archived(source), session)
    return events


def session(sessions, prefix):
    return next(events for name, events in sessions.items() if name.startswith(prefix))


def test_no_injected_text_passes_for_the_users(sessions):
    events = [event for events in sessions.values() for event in events]
    said = [e.text for e in events if isinstance(e, Message) and e.role in USER_ROLES]
    assert [text for text in said if text.startswith(("<", "[", "/compact", "This session"))] == []
    assert sum(isinstance(e, Message) and e.role == Role.SUMMARY for e in events) == 1


def test_exactly_the_history_that_a_fork_copied_is_replayed(sessions):
    original = {event.key for event in session(sessions, "6a1c2c0f")} - {""}
    fork = [event for event in session(sessions, "f2724921") if isinstance(event, Message | Edit)]
    assert {event.replayed for event in fork} == {True, False}
    assert all(event.replayed == (event.key in original) for event in fork)
    assert not any(e.replayed for n in sessions if n[:8] != "f2724921" for e in sessions[n])


def test_recorded_subagents_open_with_their_task(sessions):
    first = {event.thread: event for event in reversed(session(sessions, "b3048e2b"))}
    assert [event.role for thread, event in first.items() if thread] == [Role.TASK] * 2


def test_a_recorded_worktree_names_its_repository(sessions):
    places = [event for event in session(sessions, "4403441b") if isinstance(event, Place)]
    assert (places[0].worktree_of, places[0].branch) == ("/home/dev/shop", "worktree-shipping")
    assert any("e5b213d" in place.commits for place in places)


def test_a_commit_in_both_output_and_git_operation_counts_once(sessions):
    shas = [e.sha for events in sessions.values() for e in events if isinstance(e, CommitMade)]
    assert shas.count("e5b213d") == 1


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name[-8:])
def test_trimming_shrinks_a_transcript_and_changes_no_message_or_edit(source):
    def told(records):
        events = claude_code.parse(records, claude_code.origin(source).session_id)
        return [event for event in events if isinstance(event, Message | Edit)]

    raw = [orjson.loads(line) for line in Path(source.path).read_bytes().splitlines()]
    assert told(archived(source)) == told(raw)
    assert len(orjson.dumps(archived(source))) < source.size / 2


def test_merging_a_truncated_and_regrown_transcript_loses_nothing():
    rows = archived(max(SOURCES, key=lambda source: source.size))
    rows = [row for row in rows if "uuid" in row]
    assert list(claude_code.merge(rows[:30], rows[:5] + rows[30:])) == rows
