"""What the recordings of these two agents show, beyond the contract that all agents meet."""

from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import pytest

from lore_parsers import codex, opencode
from lore_parsers.events import Details, Edit, Message, Role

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
