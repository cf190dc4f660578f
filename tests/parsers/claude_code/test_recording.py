"""Against sessions that the real CLI wrote."""

import copy
import json
import subprocess
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_parsers import claude_code
from lore_parsers.claude_code.bulk import trim
from lore_parsers.events import CommitMade, Edit, Message, Place, Role, Skipped
from lore_parsers.records import SHAPE_ERRORS

RECORDING = Path(__file__).parents[2] / "recordings" / "claude-code"
TRUTH = json.loads((RECORDING / "truth.json").read_text(encoding="utf-8"))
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


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    subprocess.run(["git", "clone", "-q", RECORDING / "repo.bundle", folder], check=True)
    return folder


def session(sessions, prefix):
    return next(events for name, events in sessions.items() if name.startswith(prefix))


def wrote(edit, path, line):
    added = {text.strip() for hunk in edit.hunks for text in hunk.added}
    substituted = any(s.new and all(piece in line for piece in s.new) for s in edit.substitutions)
    return edit.path.endswith("/" + path) and (line.strip() in added or substituted)


@pytest.mark.parametrize("truth", TRUTH["lines"], ids=lambda t: f"{t['case']}-{t['line']}")
def test_each_recorded_line_has_its_session_and_request(sessions, checkout, truth):
    line = (checkout / truth["path"]).read_text(encoding="utf-8").split("\n")[truth["line"] - 1]
    writers = {
        name: event
        for name, events in sessions.items()
        for event in events
        if isinstance(event, Edit) and not event.replayed and wrote(event, truth["path"], line)
    }
    assert list(writers) == ([truth["session"]] if truth["session"] else [])
    mid_turn = truth["case"] in ("queued-message", "edit-after-rejection")
    roles = USER_ROLES if mid_turn else (Role.PROMPT, Role.SLASH)
    for name, edit in writers.items():
        said = [
            event.text
            for event in sessions[name]
            if isinstance(event, Message) and event.role in roles and event.time <= edit.time
        ]
        assert truth["prompt"] in said[-2 if said[-1].lower().startswith("yes") else -1]


def test_nothing_in_the_claude_recording_is_skipped_or_leaked(sessions):
    events = [event for events in sessions.values() for event in events]
    said = [e.text for e in events if isinstance(e, Message) and e.role in USER_ROLES]
    assert [event for event in events if isinstance(event, Skipped)] == []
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


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


ARCHIVES = [archived(source) for source in SOURCES]
ODD_VALUES = [None, True, -1, 1e300, "", "REDACTED", [], [None], {}, {"type": "text"}]


@settings(max_examples=200)
@given(st.sampled_from(range(len(ARCHIVES))), st.randoms(use_true_random=True))
def test_mutated_claude_rows_never_raise_or_yield_ill_typed_events(index, random):
    rows = orjson.loads(orjson.dumps(ARCHIVES[index]))
    for container, key in random.sample(list(slots(rows))[1:], 25):
        if container is not rows:
            container[key] = copy.deepcopy(random.choice(ODD_VALUES))
    for row in copy.deepcopy(rows):
        with suppress(*SHAPE_ERRORS):
            trim("", row)
    assert list(claude_code.merge(rows, rows)) == rows
    for event in claude_code.parse(rows, "session"):
        assert isinstance(event.time, float)
        for name in ("key", "thread", "text", "path", "tool", "directory", "sha", "model"):
            assert isinstance(getattr(event, name, ""), str)
