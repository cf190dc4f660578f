"""What Pi's recording does not show, and OpenClaw."""

import json
import sqlite3
from contextlib import closing

import pytest
import zstandard

from lore_parsers.events import Command, Details, Edit, Message
from lore_parsers.pi import CALL_LAYOUT
from lore_why.privacy.exclusion import PathFilter
from tests.parsers.reading import events_in, lay, only, said, written

SESSION = "0b5e1f7a-8dcc-4d31-9424-b49e60e09fa9"
HEREDOC = {"command": "cat > a.py <<'EOF'\nlimit = 3\nEOF"}


def entries(*messages, **header):
    time = {"timestamp": "2026-12-25T10:00:00Z"}
    rows = [{"type": "session", "id": SESSION, "cwd": "/shop", **time, **header}]
    for number, message in enumerate(messages):
        link = {"id": f"e{number}", "parentId": message.pop("parent", f"e{number - 1}")}
        rows.append({"type": "message", **link, **time, "message": message})
    return rows


def user(text, **fields):
    return {"role": "user", "content": text, **fields}


def call(tool, arguments, text="", **result):
    block = {"type": "toolCall", "id": "c", "name": tool, "arguments": arguments}
    content = [{"type": "text", "text": text}]
    return (
        {"role": "assistant", "content": [block]},
        {"role": "toolResult", "toolCallId": "c", "toolName": tool, "content": content, **result},
    )


@pytest.fixture
def pi(tmp_path):
    name = f"2026-12-25T10-00-00-000Z_{SESSION}.jsonl"
    return lambda *x, **header: events_in("pi", lay(tmp_path / name, *entries(*x, **header)))


def test_an_older_diff_has_numbered_lines(pi):
    diff = "     ...\n   9 top\n-  10 old\n+  10 new\n     ...\n+ 100 last"
    given = {"path": "a.py", "oldText": "ol", "newText": "fuzzy"}
    (edit,) = only(Edit, pi(*call("edit", given, details={"diff": diff})))
    assert [(x.before, x.removed, x.added) for x in edit.hunks] == [
        (["top"], ["old"], ["new"]),
        ([], [], ["last"]),
    ]


def test_a_command_that_an_extension_stopped_wrote_nothing(pi):
    events = pi(*call("bash", HEREDOC, "Blocked: use the edit tool.", isError=True))
    assert (written(events), only(Command, events)[0].failed) == ([], True)
    failing = {"command": HEREDOC["command"] + "\npytest"}
    events = pi(*call("bash", failing, "Command exited with code 1", isError=True))
    assert written(events) == [("/shop/a.py", "limit = 3")]


def test_skills_and_attached_files_are_not_the_user_s_words(pi):
    files = '<file name="/shop/plan.md">\nCharge VAT.\n</file>\n<file name="a.py">\nx\n</file>\n'
    skill = '<skill name="tidy" location="x">\nA long text.\n</skill>\n\nthe cart'
    assert said(pi(user(files + "Do it"), user(skill))) == [
        ("prompt", "Do it"),
        ("document", "Charge VAT."),
        ("slash", "/skill:tidy the cart"),
    ]


def test_going_back_in_the_tree_takes_prompts_back(pi):
    events = pi(user("One"), user("Two"), user("Three"), user("Instead", parent="e0"))
    assert [message.rewinds for message in only(Message, events)] == [0, 0, 0, 2]


def test_a_session_that_another_started_has_a_task(pi):
    assert said(pi(user("Task: add VAT"))) == [("prompt", "Task: add VAT")]
    events = pi(user("Task: add VAT"), parentSession="/x/2026-12-25T09-00-00-000Z_lead.jsonl")
    assert said(events) == [("task", "add VAT")]
    assert [details.continues for details in only(Details, events)] == ["lead"]


def test_a_script_s_calls_count_though_it_fails_later_and_can_be_excluded(pi, tmp_path):
    given = [{"path": f"{name}.py", "content": f"{name} = 19"} for name in ("vat", "bad")]
    code = "".join(f"await tools.write({json.dumps(each)});" for each in given)
    calls = [
        {"id": status, "name": "write", "status": status, "arguments": each}
        for status, each in zip(("ok", "error"), given, strict=True)
    ]
    script = call("codemode", {"code": code}, isError=True, nestedCalls={"calls": calls})
    assert written(pi(*script)) == [("/shop/vat.py", "vat = 19")]
    kept = PathFilter(["vat.py"]).apply(entries(*script), CALL_LAYOUT)
    assert "vat = 19" not in json.dumps(list(kept))


def openclaw_session():
    patch = "*** Begin Patch\n*** Add File: /shop/b.py\n+vat = 19\n*** End Patch"
    return entries(
        user("[Subagent Context] You are a subagent.\n\n[Subagent Task]\n\nAdd VAT"),
        *call("exec", HEREDOC | {"workdir": "/shop"}, details={"exitCode": 0}),
        *call("apply_patch", {"input": patch}),
        cwd="/home/dev/.openclaw/workspace",
    )


@pytest.mark.parametrize("suffix", ["", ".reset.2026-12-26T04-00-00.000Z"])
def test_openclaw_s_files_without_their_checkpoints(suffix, tmp_path):
    folder = tmp_path / ".openclaw/agents/main/sessions"
    for name in (f"{SESSION}.jsonl{suffix}", f"{SESSION}.checkpoint.1.jsonl"):
        lay(folder / name, *openclaw_session())
    events = events_in("openclaw", tmp_path)
    assert said(events) == [("task", "Add VAT")]
    assert written(events) == [("/shop/a.py", "limit = 3"), ("/shop/b.py", "vat = 19")]
    assert events_in("pi", tmp_path) == events_in("claude-code", folder) == []


@pytest.mark.parametrize("compressing", [False, True])
def test_openclaw_s_database_gives_what_its_files_do(compressing, tmp_path):
    file = lay(tmp_path / f"sessions/{SESSION}.jsonl", *openclaw_session())
    with closing(sqlite3.connect(tmp_path / "openclaw-agent.sqlite")) as db, db:
        db.execute("CREATE TABLE transcript_events (session_id, seq, event_json)")
        rows = [(SESSION, n, json.dumps(entry)) for n, entry in enumerate(openclaw_session())]
        db.executemany("INSERT INTO transcript_events VALUES (?, ?, ?)", rows[::-1])
        if compressing:
            db.create_function("packed", 1, lambda text: zstandard.compress(text.encode()))
            db.executescript("""
                ALTER TABLE transcript_events ADD created_at DEFAULT 1798200000000;
                ALTER TABLE transcript_events ADD event_zstd;
                UPDATE transcript_events SET event_zstd = packed(event_json), event_json = NULL
                    WHERE seq % 2 = 0""")
    assert events_in("openclaw", tmp_path / "openclaw-agent.sqlite") == events_in("openclaw", file)
