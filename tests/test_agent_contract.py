"""What every registered agent must do, shown on its recording in `tests/recordings`."""

import copy
import gc
import io
import json
import re
import shutil
import sqlite3
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_parsers import registry
from lore_parsers.agent import Agent
from lore_parsers.discovery import default_locations
from lore_parsers.events import Command, CommitMade, Edit, Message, Place, Skipped, Usage
from lore_parsers.paths import resolve
from lore_why.privacy.exclusion import PathFilter
from tests.parsers.reading import mutated
from tests.support import RECORDINGS, own_config, stored

# The others could not be run, and have tests of their own on records written to their formats.
RECORDED = [name for name in registry.AGENTS if (RECORDINGS / name).is_dir()]
pytestmark = pytest.mark.parametrize("name", RECORDED)

# It keeps its files in the repository and has no session ids, shell tool or record of HEAD.
AIDER = "aider"

# Its session shares only two distinctive lines with the commit, and did not make the commit.
BELOW_THE_FLOOR = "docs/größen.md"
# The earlier name of a renamed file needs a pattern of its own.
RENAMED_FROM = {"promotions.py": ["discount.py"]}


def truth(name):
    return json.loads((RECORDINGS / name / "truth.json").read_bytes())


@cache
def sources(name):
    return list(registry.load_agent(name).discover(RECORDINGS / name / "home"))


@cache
def transcripts(name):
    agent = registry.load_agent(name)
    return [(agent.origin(x).session_id, list(agent.read(x, "").records)) for x in sources(name)]


def events(name, kind, given=None):
    parse = registry.load_agent(name).parse
    parsed = (parse(records, session) for session, records in given or transcripts(name))
    return [event for found in parsed for event in found if isinstance(event, kind)]


def test_it_implements_the_protocol(name):
    members = {*Agent.__annotations__, *(x for x in vars(Agent) if not x.startswith("_"))}
    assert members <= set(dir(registry.load_agent(name)))


def test_it_has_a_recording(name):
    assert truth(name)["agent"] == name
    assert {bool(label["session"]) for label in truth(name)["lines"]} == {True, False}
    assert (RECORDINGS / name / "repo.bundle").is_file()


def test_it_has_names_and_a_resume_command(name):
    assert registry.display_name(name) not in ("", name)
    assert registry.agent_from_git_ai(registry.git_ai_name(name)) == name
    session = transcripts(name)[0][0]
    words = registry.load_agent(name).resume_command(session)
    assert session in " ".join(words[1:]) or words[0] == AIDER


def test_it_finds_its_own_transcripts_and_no_others(name):
    agent = registry.load_agent(name)
    home = RECORDINGS / name / "home"
    places = default_locations(name, {}, home, [home / "shop"])
    by_default = {source.name for place in places for source in agent.discover(place)}
    assert sorted(source.name for source in sources(name)) == sorted(by_default)
    assert {source.agent for source in sources(name)} == {name}
    for other in registry.AGENTS.keys() - {name}:
        assert list(registry.load_agent(other).discover(home)) == []


def test_no_other_agent_takes_a_part_of_its_folder_for_its_own(name, tmp_path):
    copy = shutil.copytree(Path(sources(name)[0].path).parent, tmp_path / "part")
    for other in map(registry.load_agent, registry.AGENTS.keys() - {name}):
        assert [source for source in other.discover(copy) if other.origin(source)] == []


def test_origins_have_the_session_and_its_folder(name):
    origins = [registry.load_agent(name).origin(source) for source in sources(name)]
    sessions = {label["session"] for label in truth(name)["lines"]} - {None}
    assert sessions <= {origin.session_id for origin in origins}
    root = (RECORDINGS / name / "home/shop").as_posix() if name == AIDER else None
    root = resolve(root or truth(name)["repo_path"])
    assert all(origin.directory.startswith(root) for origin in origins)


def test_reading_in_two_goes_equals_reading_whole(name, tmp_path):
    """A file of lines is first read half written. Any other store is read twice."""
    agent = registry.load_agent(name)
    for source in agent.discover(shutil.copytree(RECORDINGS / name / "home", tmp_path / "home")):
        whole, file = list(agent.read(source, "").records), Path(source.path)
        content = file.read_bytes() if file.suffix == ".jsonl" else None
        if content:
            file.write_bytes(content[: len(content) // 2])
        first = agent.read(source, "")
        kept = list(first.records)
        if content:
            file.write_bytes(content)
        rest = agent.read(source, first.cursor)
        both = [*kept, *rest.records] if rest.resumed else agent.merge(kept, rest.records)
        assert list(both) == whole


def open_handles():
    """Files and databases, also those that only await the collector of garbage."""
    found = set()
    for item in gc.get_objects():
        if type(item) is io.FileIO and not item.closed:
            found.add(item)
        elif type(item) is sqlite3.Connection:
            with suppress(sqlite3.ProgrammingError):  # it is closed
                item.cursor()
                found.add(item)
    return found


def test_stopping_early_leaves_no_transcript_open(name):
    """On Windows, its agent could not move or delete it."""
    agent, before = registry.load_agent(name), open_handles()
    gc.disable()
    try:
        for source in agent.discover(RECORDINGS / name / "home"):
            agent.origin(source)
            next(agent.read(source, "").records, None)
        assert open_handles() <= before
    finally:
        gc.enable()


def test_merging_loses_and_repeats_nothing(name):
    merge = registry.load_agent(name).merge
    for _, records in transcripts(name):
        assert list(merge(records, copy.deepcopy(records))) == records
        assert list(merge(records, records[:3])) == records
        assert list(merge(records[:3], records)) == records
        assert list(merge(records, [])) == records


def test_the_recording_is_wholly_understood(name):
    assert events(name, Skipped) == []
    assert all(event.time > 1.7e9 for event in events(name, Message | Edit | Command))
    assert any(place.commits for place in events(name, Place)) or name == AIDER
    assert any(commit.sha for commit in events(name, CommitMade))


def test_its_replies_have_tokens_and_a_model(name):
    replies = [x for x in events(name, Usage) if x.output]
    assert replies
    assert all(x.key and x.time and (x.model or x.thread) for x in replies)


def test_a_bad_record_is_skipped_and_stops_nothing(name):
    for session, records in transcripts(name):
        damaged = [(session, [*records[:2], {"type": "nobody knows"}, *records[2:]])]
        assert len(events(name, Skipped, damaged)) == 1
        told = Message | Edit | Command
        assert events(name, told, damaged) == events(name, told, [(session, records)])


TEXT_FIELDS = "key thread text path tool directory output sha title model"


@given(data=st.data())
def test_mutated_records_never_raise_nor_give_ill_typed_events(name, data):
    session, intact = data.draw(st.sampled_from(transcripts(name)))
    records = mutated(intact, data.draw(st.randoms(use_true_random=True)))
    merged = list(registry.load_agent(name).merge(intact, records))
    for event in events(name, object, [(session, records), (session, merged)]):
        assert isinstance(event.time, float)
        texts = {field: getattr(event, field, "") for field in TEXT_FIELDS.split()}
        if isinstance(event, Usage):
            counts = event.input, texts.pop("output"), event.cache_read, event.cache_write
            assert all(type(number) is int and number >= 0 for number in counts)
        assert all(isinstance(text, str) for text in texts.values())


def test_each_line_gets_its_session_and_request(name, recording):
    repo = recording(name)
    wrong = []
    for label in truth(name)["lines"]:
        is_weak = label["path"] == BELOW_THE_FLOOR
        place = f"{repo.path / label['path']}:{label['line']}"
        found = repo.json("why", place, *["--include-weak"] * is_weak)["attributions"]
        if label["session"] is None:
            is_right = found == []
        else:
            expected = (label["session"], name, "weak" if is_weak else "strong", True)
            is_right = [expected] == [
                (each["session_id"], each["agent"], each["tier"], label["prompt"] in each["prompt"])
                for each in found
            ]
        if not is_right:
            wrong.append((label, found))
    assert wrong == []


def test_its_store_raises_no_alarm_and_loads_no_other_parser(name, recording):
    repo = recording(name)
    script = "import sys, lore_why; lore_why.Lore(sys.argv[1]).scan(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, repo.path], text=True).split()
    parsers = {agent for agent, entry in registry.AGENTS.items() if entry.module in loaded}
    assert parsers - {"opencode"} == {name} - {"opencode"}  # Kilo's is built on OpenCode's
    assert repo.json("status")["unread_stores"] == []


def test_a_session_opens_by_its_id_and_by_the_command_that_why_prints(name, recording):
    repo = recording(name)
    label = next(x for x in truth(name)["lines"] if x["session"] and x["path"] != BELOW_THE_FLOOR)
    answer = repo.lore("why", f"{repo.path / label['path']}:{label['line']}").out
    address = re.search(r"lore show (\S+)\n", answer)[1]
    for spelling in (address, label["session"]):
        assert label["prompt"] in " ".join(repo.lore("show", spelling).out.split())
    own_config(f'[exclude]\nsessions = ["{address.rpartition(":")[0]}"]\n')
    assert repo.lore("show", label["session"]).code != 0


def test_its_lines_are_exported(name, recording):
    repo = recording(name)
    repo.lore("scan")
    assert f"urn:lore-why:session:{name}:" in repo.lore("export", "--format", "agent-trace").out
    notes = repo.lore("export", "--format", "git-ai").out
    assert registry.git_ai_name(name) in notes


def test_a_secret_is_not_stored(name, recording, home):
    repo, secret = recording(name), b"AKIA" + b"Q7RW3KX5ZT2MB6VD"
    prompts = (label["prompt"] for label in truth(name)["lines"] if label["prompt"])
    said = max(filter(str.isascii, prompts), key=len).encode()
    for file in filter(Path.is_file, [*home.rglob("*"), *repo.path.glob(".aider*")]):
        # Of the same length, so that a database stays whole.
        file.write_bytes(file.read_bytes().replace(said, secret.center(len(said))))
    text = stored(repo)
    assert "[REDACTED]" in text
    assert secret.decode() not in text


def as_in_json(line):
    return orjson.dumps(line).decode()[1:-1]


def own_lines(name, checkout):
    """By file, the lines that the transcripts hold and that no other file has."""
    files = (x for x in checkout.rglob("*") if x.is_file() and ".git" not in x.parts)
    texts = {x: x.read_text("utf-8") for x in files if not x.name.startswith(".aider")}
    everything = orjson.dumps(transcripts(name)).decode()
    found = defaultdict(set)
    for file, text in texts.items():
        elsewhere = "".join(texts[other] for other in texts if other != file)
        for line in map(str.strip, text.splitlines()):
            spelled = as_in_json(line)
            if len(line) > 20 and spelled in everything and line not in elsewhere:
                found[file.name].add(spelled)
    found.pop("AGENTS.md", None)  # part of the agent's prompt, which names no file
    assert sum(map(len, found.values())) > (5 if name == AIDER else 10)
    return found


def excluding(name, *patterns):
    """The transcripts without these files, after checking that a second pass changes nothing."""
    apply, layout = PathFilter(patterns).apply, registry.load_agent(name).CALL_LAYOUT
    clean = [(session, list(apply(records, layout))) for session, records in transcripts(name)]
    assert all(list(apply(records, layout)) == records for _, records in clean)
    return clean


def test_each_file_can_be_excluded_alone(name, recording):
    for file, lines in own_lines(name, recording(name).path).items():
        clean = excluding(name, file, *RENAMED_FROM.get(file, []))
        text = orjson.dumps(clean).decode()
        assert [line for line in lines if line in text] == [], file
        assert events(name, Skipped, clean) == [], file


def test_the_output_of_a_command_on_an_excluded_file_goes(name):
    """Any word of a command may be a file's name, so excluding all covers every command."""
    # What git and apply_patch say of their work is kept, and so is what was said about an output.
    outputs = [
        x.output for x in events(name, Command) if not re.search("commit|apply_patch", x.text)
    ]
    said = "".join(message.text for message in events(name, Message))
    lines = (line for x in outputs for line in x.splitlines() if "exited with code" not in line)
    printed = {line for line in lines if len(line) > 20 and line not in said}
    text = orjson.dumps(excluding(name, "*")).decode()
    assert printed or name == AIDER
    assert [line for line in printed if as_in_json(line) in text] == []


def test_excluded_files_are_not_stored(name, recording):
    repo = recording(name)
    lines = own_lines(name, repo.path)
    patterns = [x for file in lines for x in (file, *RENAMED_FROM.get(file, []))]
    own_config(f"[exclude]\npaths = {orjson.dumps(patterns).decode()}\n")
    text = stored(repo)
    assert transcripts(name)[0][0] in text
    assert [line for file in lines for line in lines[file] if line in text] == []
