"""Lays records where an agent would, and reads them as a scan does."""

import json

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
