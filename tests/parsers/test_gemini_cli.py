"""What the recordings of Gemini CLI and Qwen Code do not show."""

import hashlib
import json

import pytest

from lore_parsers.events import Command, Message, Refusal
from tests.parsers.reading import events_in, lay, only, said, written
from tests.support import RECORDINGS

HEADER = {"sessionId": "s", "projectHash": hashlib.sha256(b"/shop").hexdigest()}


def user(name, content, **fields):
    return {"id": name, "type": "user", "content": content, **fields}


def call(name, tool, args, output="", **fields):
    result = [{"functionResponse": {"name": tool, "response": {"output": output}}}]
    done = {"id": name, "name": tool, "args": args, "status": "success", "result": result}
    return {"id": name, "type": "gemini", "content": "", "toolCalls": [done | fields]}


def write(name, content):
    return call(name, "write_file", {"file_path": f"/shop/{name}", "content": content})


@pytest.fixture
def gemini(tmp_path):
    (tmp_path / ".project_root").write_text("/shop")
    file = tmp_path / "chats/session-1.jsonl"
    return lambda *records: events_in("gemini-cli", lay(file, HEADER, *records))


def test_an_old_document_is_placed_by_its_hash(tmp_path):
    (tmp_path / "chats").mkdir()
    document = HEADER | {"messages": [user("u", "Add it"), write("a.py", "x = 1")]}
    (tmp_path / "chats/session-1.json").write_text(json.dumps(document, indent=2))
    assert written(events_in("gemini-cli", tmp_path)) == [("/shop/a.py", "x = 1")]


def test_only_typed_words_are_a_prompt(gemini):
    hooked = [{"text": "<hook_context>Be careful.</hook_context>"}, {"text": "One"}]
    attached = user("b", [{"text": "Two @a.py"}, {"text": "x = 1"}], displayContent="Two @a.py")
    events = gemini(user("a", hooked), attached, user("c", "System: Please continue."))
    assert said(events) == [("prompt", "One"), ("prompt", "Two @a.py")]


def test_a_restatement_neither_repeats_nor_loses_a_call(gemini):
    bare = {"id": "a.py", "type": "gemini", "content": ""}
    events = gemini(write("a.py", "x = 1"), {"$set": {"messages": [bare, user("u", "More")]}})
    assert (written(events), said(events)) == ([("/shop/a.py", "x = 1")], [("prompt", "More")])


@pytest.mark.parametrize(("lines", "kept"), [(2, 0), (3, 1)])
def test_a_rewind_takes_away_only_an_edit_that_could_be_retyped(gemini, lines, kept):
    edit = write("a.py", "x = 1\n" * lines)
    events = gemini(user("a", "One"), edit, {"$rewindTo": "a"}, user("b", "Instead"))
    assert len(written(events)) == kept
    assert only(Message, events)[-1].rewinds == 1


def test_the_diff_counts_but_not_the_lines_that_the_user_put_in(gemini):
    args = {"file_path": "a.py", "old_string": "a", "new_string": "ours\ntheirs"}
    display = {"fileDiff": "@@\n-a\n+ours\n+theirs", "diffStat": {"user_added_lines": 1}}
    edit = call("c", "replace", args | {"ai_proposed_content": "ours"}, resultDisplay=display)
    assert written(gemini(edit)) == [("/shop/a.py", "ours")]


def test_a_failing_command_is_called_a_success(gemini):
    output = "Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2"
    (command,) = only(Command, gemini(call("c", "run_shell_command", {"command": "make"}, output)))
    assert (command.failed, command.output) == (True, "no rule\nExit Code: 2")


def test_only_the_user_s_no_is_a_refusal():
    (refusal,) = only(Refusal, events_in("gemini-cli", RECORDINGS / "gemini-cli/home"))
    assert refusal.lines == ["Written by a rejected edit."]
    assert only(Refusal, events_in("qwen-code", RECORDINGS / "qwen-code/home")) == []


def test_qwen_code_tells_typed_words_from_others(tmp_path):
    def row(name, parent, text, **fields):
        chain = {"uuid": name, "parentUuid": parent, "sessionId": "s", "cwd": "/shop"}
        return {**chain, "type": "user", "message": {"parts": [{"text": text}]}, **fields}

    rows = [
        row("a", None, "One, and a hook's words", systemPayload={"displayText": "One"}),
        row("b", "a", "Also this", subtype="mid_turn_user_message"),
        row("c", "b", "A job has ended", provenance="system"),
        row("d", "c", "Two"),
        {"uuid": "e", "parentUuid": "c", "type": "system", "subtype": "rewind"},
        row("f", "e", "Instead"),
    ]
    events = events_in("qwen-code", lay(tmp_path / "chats/s.jsonl", *rows))
    assert [(x.role.value, x.text, x.rewinds) for x in only(Message, events)] == [
        ("prompt", "One", 0),
        ("queued", "Also this", 0),
        ("prompt", "Two", 0),
        ("prompt", "Instead", 1),
    ]
