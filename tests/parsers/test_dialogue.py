"""Copilot CLI, Droid and Cline, beyond their recordings, and so what their parsers share."""

import json

import pytest

from lore_parsers.events import Command, Message, Refusal
from tests.parsers.reading import events_in, lay, only, said, written
from tests.support import RECORDINGS

CREATE = {"path": "a.py", "file_text": "limit = 3\n"}
SESSION = "0b5e1f7a-8dcc-4d31-9424-b49e60e09fa9"


def event(kind, **data):
    return {"type": kind, "data": data}


def call(tool, arguments, name="c", error=None, content=""):
    end = {"success": False, "error": {"message": error}} if error else {"success": True}
    return (
        event("tool.execution_start", toolCallId=name, toolName=tool, arguments=arguments),
        event("tool.execution_complete", toolCallId=name, result={"content": content}, **end),
    )


@pytest.fixture
def copilot(tmp_path):
    start = event("session.start", sessionId="s", context={"cwd": "/shop"})
    return lambda *x: events_in("copilot-cli", lay(tmp_path / "s/events.jsonl", start, *x))


def test_a_rejection_keeps_the_lines_and_the_user_s_reason(copilot):
    error = "The user rejected this tool call. User feedback: Three is too few."
    events = copilot(*call("create", CREATE, error=error))
    assert (written(events), only(Refusal, events)[0].lines) == ([], ["limit = 3"])
    (reason,) = only(Message, events)
    assert (reason.text, reason.refused_path) == ("Three is too few.", "/shop/a.py")


def test_answers_plans_and_reports_are_told(copilot):
    assert said(
        copilot(
            event("user.message", content="Go on", source="system"),
            *call("ask_user", {"question": "How many?"}, content="User responded: Three"),
            *call("exit_plan_mode", {"summary": "Add a limit."}),
            *call("task", {"prompt": "Look"}, content="None there."),
        )
    ) == [("answer", "How many? → Three"), ("plan", "Add a limit."), ("report", "None there.")]


def test_an_older_copilot_has_the_exit_code_only_in_the_text(copilot):
    ran = call("bash", {"command": "make"}, content="no rule\n<exited with exit code 2>")
    assert [(x.failed, x.output) for x in only(Command, copilot(*ran))] == [(True, "no rule\n")]


def test_calls_with_one_id_pair_in_order(copilot):
    bad, good = call("create", CREATE, error="No"), call("create", CREATE | {"path": "b.py"})
    assert written(copilot(bad[0], good[0], bad[1], good[1])) == [("/shop/b.py", "limit = 3")]


def test_an_mcp_server_s_edit_counts(copilot):
    given = {"relative_path": "a.py", "name_path": "f", "body": "limit = 3"}
    moved = event("session.context_changed", cwd="/shop/docs")
    events = copilot(moved, *call("serena-insert_after_symbol", given, content="OK"))
    assert written(events) == [("/shop/a.py", "limit = 3")]


def test_what_a_rewind_deletes_from_the_file_stays_explained(recording, home):
    repo = recording("copilot-cli")
    before = repo.json("why", f"{repo.path}/shop/cart.py:5")["attributions"]
    for file in home.rglob("events.jsonl"):
        file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:2]))
    repo.lore("scan")
    assert before == repo.json("why", f"{repo.path}/shop/cart.py:5")["attributions"] != []


def test_droid_s_late_prompt_comes_before_its_reply():
    (file,) = (RECORDINGS / "droid").rglob("74e1b21d*.jsonl")
    prompt = only(Message, events_in("droid", file))[0]
    assert (prompt.role.value, prompt.time) == ("prompt", pytest.approx(1798209590.335))


def test_droid_s_subagent_and_attachments(tmp_path):
    header = {"type": "session_start", "id": "child", "cwd": "/shop", "callingSessionId": "lead"}
    texts = ["Add VAT", "Contents of /shop/plan.md (lines 1-1 of 1):\nIt is 19%."]
    texts += ["Contents of /shop/a.py:\nx = 1"]
    message = {"role": "user", "content": [{"type": "text", "text": text} for text in texts]}
    file = lay(tmp_path / f"{SESSION}.jsonl", header, {"type": "message", "message": message})
    events = events_in("droid", file)
    assert said(events) == [("task", "Add VAT"), ("document", "It is 19%.")]
    assert {event.thread for event in events} == {"child"}


def test_each_of_cline_s_commands_has_its_own_outcome(tmp_path):
    commands = ["make", "echo 'limit = 3' > a.py"]
    results = [{"query": x, "result": "", "success": x != "make"} for x in commands]
    use = {"type": "tool_use", "id": "c", "name": "run_commands", "input": {"commands": commands}}
    result = {"type": "tool_result", "tool_use_id": "c", "name": "run_commands", "content": results}
    messages = [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    lay(tmp_path / "s/s.json", {"session_id": "s", "cwd": "/shop"})
    lay(tmp_path / "s/helper.messages.json", {"agent": "subagent", "messages": messages})
    events = events_in("cline", tmp_path)
    assert [(x.failed, x.thread) for x in only(Command, events)] == [
        (True, "helper"),
        (False, "helper"),
    ]
    assert written(events) == [("/shop/a.py", "limit = 3")]


def test_a_document_caught_halfway_costs_nothing(recording, home):
    repo = recording("cline")
    sessions = repo.json("scan")["sessions"]
    file = min(home.rglob("*.messages.json"))
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    assert repo.json("scan")["sessions"] == sessions
    assert list(repo.json("status")["unreadable"].values()) == ["not valid JSON"]
    file.write_text(json.dumps(json.loads(whole)), "utf-8-sig")
    repo.lore("scan")
    assert repo.json("status")["unreadable"] == {}
