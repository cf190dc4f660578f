"""Both agents against real recordings, and against damaged copies of them."""

import copy
import json
import subprocess
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_parsers import codex, opencode
from lore_parsers.events import CommitMade, Details, Edit, Message, Place, Role, Skipped

RECORDINGS = Path(__file__).parent.parent / "recordings"
AGENTS = {"codex": codex, "opencode": opencode}
each_agent = pytest.mark.parametrize("name", AGENTS)


@cache
def transcripts(name):
    agent = AGENTS[name]
    return [
        (agent.origin(source).session_id, list(agent.read(source, "").records))
        for source in agent.discover(RECORDINGS / name / "home")
    ]


@cache
def sessions(name):
    found = defaultdict(list)
    for session, records in transcripts(name):
        found[session] += AGENTS[name].parse(records, session)
    return {session: sorted(events, key=lambda e: e.time) for session, events in found.items()}


def events(name, kind):
    return [e for found in sessions(name).values() for e in found if isinstance(e, kind)]


def written_lines(name):
    """Each line's text, with the sessions that wrote it and the request before it."""
    found = defaultdict(list)
    for session, session_events in sessions(name).items():
        prompts = []
        for event in session_events:
            if isinstance(event, Message) and event.role == Role.PROMPT:
                prompts.append(event.text)
            elif isinstance(event, Edit) and not event.replayed:
                request = prompts[-2] if prompts[-1].lower().startswith("yes") else prompts[-1]
                for line in (line for hunk in event.hunks for line in hunk.added):
                    found[line].append((session, request))
    return found


@each_agent
def test_every_true_line_has_its_session_and_request(name, tmp_path):
    subprocess.run(["git", "clone", "-q", RECORDINGS / name / "repo.bundle", tmp_path], check=True)
    written = written_lines(name)
    truths = json.loads((RECORDINGS / name / "truth.json").read_text("utf-8"))["lines"]
    assert len(truths) > 30
    for truth in truths:
        text = (tmp_path / truth["path"]).read_text("utf-8").split("\n")[truth["line"] - 1]
        if truth["session"] is None:
            assert not written[text], truth
        else:
            assert any(s == truth["session"] and truth["prompt"] in p for s, p in written[text])


@each_agent
def test_recordings_are_wholly_understood(name):
    assert events(name, Skipped) == []
    assert all(e.time > 1.7e9 for found in sessions(name).values() for e in found)
    assert any(place.commits for place in events(name, Place))
    assert any(commit.sha for commit in events(name, CommitMade))


@each_agent
def test_no_change_or_message_is_told_twice(name):
    own = [e for e in events(name, Edit) if not e.replayed]
    assert max(Counter((e.path, repr(e.hunks)) for e in own).values()) == 1
    own = [e for e in events(name, Message) if not e.replayed]
    assert max(Counter((e.role, e.text) for e in own).values()) == 1
    assert len({e.key for e in own}) == len(own)


@each_agent
def test_a_forks_copies_share_the_keys_of_the_originals(name):
    found = events(name, Edit | Message)
    copies = {e.key for e in found if e.replayed}
    assert len(copies) >= 3
    assert copies <= {e.key for e in found if e.key and not e.replayed}


@each_agent
def test_subagents_start_with_their_task_in_the_parents_session(name):
    threads = defaultdict(list)
    for event in events(name, Message | Edit):
        threads[event.thread].append(event)
    del threads[""]
    assert threads
    for thread, (first, *rest) in threads.items():
        assert thread not in sessions(name)
        assert first.role == Role.TASK
        assert ".py" in first.text
        assert any(isinstance(event, Edit) for event in rest)


@each_agent
def test_injected_text_and_summaries_are_not_prompts(name):
    messages = events(name, Message)
    assert [m.role for m in messages].count(Role.SUMMARY) == 1
    for message in messages:
        assert not message.text.startswith(("<", "# AGENTS", '"', "Continue if", "Called the"))


def test_a_paginated_fork_continues_its_original():
    assert [d.continues for d in events("codex", Details) if d.continues] == [
        "01a2abc3-c64a-7273-88a2-26c8bfb15246"
    ]


def test_an_undone_opencode_session_has_no_edits():
    found = sessions("opencode")["ses_d5437ddffffeO3JWVi3s3C5t4r"]
    assert not any(isinstance(event, Edit) for event in found)
    assert any(isinstance(event, Message) for event in found)


@each_agent
def test_merging_a_reading_with_itself_changes_nothing(name):
    for _, records in transcripts(name):
        assert list(AGENTS[name].merge(records, copy.deepcopy(records))) == records
        assert list(AGENTS[name].merge(records, records[:3])) == records


@each_agent
def test_the_other_agents_files_are_passed_over(name):
    (other,) = AGENTS.keys() - {name}
    assert list(AGENTS[name].discover(RECORDINGS / other / "home")) == []


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from slots(value[key])


JUNK = st.sampled_from([None, True, 0, -1, 1e300, "", "x", "{", [], [None], ["a"], {}, {"type": 1}])


@each_agent
@given(data=st.data())
def test_mutated_records_never_raise_nor_give_ill_typed_events(name, data):
    session, intact = data.draw(st.sampled_from(transcripts(name)))
    records = copy.deepcopy(intact)
    places = [place for record in records for place in slots(record)]
    random = data.draw(st.randoms(use_true_random=True))
    for holder, key in random.sample(places, len(places) // 25):
        holder[key] = copy.deepcopy(data.draw(JUNK))
    merged = list(AGENTS[name].merge(intact, records))
    for event in [*AGENTS[name].parse(records, session), *AGENTS[name].parse(merged, session)]:
        assert isinstance(event.time, float)
        for field in ("key", "thread", "text", "path", "directory", "output", "title", "model"):
            assert isinstance(getattr(event, field, ""), str)
