"""Lays records where an agent would, and reads them as a scan does."""

import copy
import json
from random import Random

from lore_parsers.events import Edit, Message, Skipped
from lore_parsers.file_edits import proposed_lines
from lore_parsers.registry import load_agent


def lay(file, *records):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return file


def events_in(name, location):
    agent, found = load_agent(name), []
    for source in agent.discover(location):
        if origin := agent.origin(source):
            found += agent.parse(agent.read(source, "").records, origin.session_id)
    assert [event for event in found if isinstance(event, Skipped)] == []
    return found


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def said(events):
    return [(message.role.value, message.text) for message in only(Message, events)]


def written(events):
    return [(edit.path, *proposed_lines([edit])) for edit in only(Edit, events)]


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from slots(value[key])


JUNK = [None, True, 0, -1, 1e300, "", "REDACTED", "{", [], [None], ["a"], {}, {"type": "text"}]


def mutated(intact, random):
    records = copy.deepcopy(intact)
    places = [place for record in records for place in slots(record)]
    for holder, key in random.sample(places, len(places) // 25 + 1):
        holder[key] = copy.deepcopy(random.choice(JUNK))
    return records


def survives_mutation(name, location):
    """How many transcripts were tried."""
    agent, random = load_agent(name), Random(0)
    transcripts = [list(agent.read(x, "").records) for x in agent.discover(location)]
    for intact in transcripts * 300:
        events = agent.parse(agent.merge(intact, mutated(intact, random)), "id")
        assert all(isinstance(x.time, float) and isinstance(x.key, str) for x in events)
    return len(transcripts)
