import json

import pytest

from lore_parsers import opencode
from lore_parsers.events import Command, Edit, Hunk, Message, Role, Skipped
from lore_parsers.opencode.bulk import trim
from lore_parsers.opencode.rows import row

SESSION = {"directory": "/repo", "time": {"created": 1000, "updated": 1000}}


def user(text, at=2000, **more):
    return {"role": "user", "time": {"created": at}, **more}, [{"type": "text", "text": text}]


def step(*parts, at=3000, **more):
    return {"role": "assistant", "time": {"created": at, "completed": at + 500}, **more}, parts


def tool(name, given, status="completed", **state):
    state = {"status": status, "input": given, "time": {"start": 3100, "end": 3200}, **state}
    return {"type": "tool", "tool": name, "callID": "REDACTED", "state": state}


def write(content, path="a.py", exists=False):
    return tool("write", {"filePath": path, "content": content}, metadata={"exists": exists})


def rows(*messages, **session):
    found = [row("session", "ses", SESSION | session)]
    for message, parts in messages:
        name = f"msg{message['time']['created']}"
        found.append(row("message", name, message))
        found += [row("part", f"{name}.{n}", part, name) for n, part in enumerate(parts)]
    found = json.loads(json.dumps(found))
    for record in found:
        trim(record["table"], record["data"])
    return found


def parse(kind, records):
    found = list(opencode.parse(records, "ses"))
    assert kind is Skipped or not any(isinstance(event, Skipped) for event in found)
    return [event for event in found if isinstance(event, kind)]


def said(*messages):
    return [(message.role, message.text) for message in parse(Message, rows(*messages))]


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ('"say \\"hi\\" twice"\n', 'say "hi" twice'),
        ('"a b" is not "c d"', '"a b" is not "c d"'),
        ("<system-reminder>plan mode</system-reminder>\nFix it", "Fix it"),
    ],
)
def test_a_prompt_is_what_the_user_typed(stored, typed):
    assert said(user(stored)) == [(Role.PROMPT, typed)]


def test_a_message_sent_during_a_step_is_queued():
    found = said(user("go"), step(), user("not that", at=3200), user("next", at=9000))
    assert [role for role, _ in found] == [Role.PROMPT, Role.QUEUED, Role.PROMPT]


def test_a_subtask_command_is_a_slash_command():
    message = user("")[0], [{"type": "subtask", "command": "review", "prompt": "You review code"}]
    assert said(message) == [(Role.SLASH, "/review")]


def test_the_users_own_shell_command_is_not_the_agents():
    message, (part,) = user("The following tool was executed by the user")
    run = step(tool("bash", {"command": "echo x > a.py"}))
    assert parse(Command | Edit | Message, rows((message, [part | {"synthetic": True}]), run)) == []


def test_a_rejection_gives_feedback_and_no_edit():
    error = "The user rejected permission to use this specific tool call with the following "
    call = tool("write", {"filePath": "a", "content": "x"}, "error", error=error + "feedback: No")
    (feedback,) = parse(Edit | Message, rows(step(call)))
    assert (feedback.role, feedback.text) == (Role.FEEDBACK, "No")


def test_questions_are_paired_with_their_answers():
    questions = {"questions": [{"question": "Store?"}, {"question": "Skipped?"}]}
    call = tool("question", questions, metadata={"answers": [["SQLite", "files"], []]})
    assert said(step(call)) == [(Role.ANSWER, "Store? → SQLite, files")]


def test_a_plan_counts_once_the_user_leaves_plan_mode():
    path = ".opencode/plans/1.md"
    revision = tool("edit", {"filePath": path, "oldString": "one", "newString": "two"})
    planning = step(write("Add one", path), revision, agent="plan")
    assert said(planning, user("no", at=9000, agent="plan")) == [(Role.PROMPT, "no")]
    assert said(planning, user("go", at=9000, agent="build"))[0] == (Role.PLAN, "Add two")


def test_an_edit_gets_back_its_indentation():
    given = {"filePath": "a.py", "oldString": "x = 0", "newString": "        x = 1"}
    call = tool(
        "edit", given, metadata={"diff": "@@ -1,2 +1,2 @@\n if a:\n-    x = 0\n+    x = 1\n"}
    )
    (edit,) = parse(Edit, rows(step(call)))
    assert edit.hunks == [Hunk(["        x = 1"], ["        x = 0"], ["    if a:"], [])]
    assert edit.time == 3.2


@pytest.mark.parametrize(
    "change",
    [
        {"patch": "@@ -1,2 +1,2 @@\n kept\n-old\n+new\n"},
        {"before": "kept\nold\n", "after": "kept\nnew\n"},
    ],
)
def test_an_overwrite_is_narrowed_by_the_turns_diff(change):
    prompt = user("go", summary={"diffs": [{"file": "a.py", **change}]})
    (edit,) = parse(Edit, rows(prompt, step(write("kept\nnew\n", exists=True))))
    assert (edit.hunks, edit.overwrite) == ([Hunk(["new"], ["old"], ["kept"], [])], False)
    (other,) = parse(Edit, rows(prompt, step(write("kept\nelse\n", exists=True))))
    assert (other.hunks[0].added, other.overwrite) == (["kept", "else"], True)


def test_a_second_write_in_a_turn_counts_only_its_changes():
    first, second = parse(Edit, rows(step(write("a\n"), write("a\nb\n", exists=True))))
    assert second.hunks == [Hunk(["b"], [], ["a"], [])]
    assert first.key != second.key


def test_an_undo_from_a_part_spares_the_parts_before_it():
    revert = {"messageID": "msg3000", "partID": "msg3000.1"}
    found = parse(Edit, rows(step(write("x"), write("y", "b.py")), revert=revert))
    assert [edit.path for edit in found] == ["/repo/a.py"]


def test_rows_that_an_undo_deleted_stay_archived_without_their_edits():
    kept = rows(user("first"), step(write("x")))
    fresh = rows(user("again", at=8000), step(write("y", "b.py"), at=9000))
    merged = list(opencode.merge(opencode.merge(kept, fresh), fresh))
    assert [message.text for message in parse(Message, merged)] == ["first", "again"]
    assert [edit.path for edit in parse(Edit, merged)] == ["/repo/b.py"]


def test_merge_takes_updated_rows_but_not_those_of_an_older_copy():
    running = rows(step(tool("write", {}, "running")), user("wait", at=3300))
    done = rows(step(write("x"), write("y", "b.py")), user("wait", at=3300), time={"updated": 5000})
    assert list(opencode.merge(running, done)) == done
    assert list(opencode.merge(done, running)) == done


def test_the_second_layout_gives_the_same_events():
    state = {"status": "completed", "input": {"path": "a.py", "content": "x\n"}}
    state["structured"] = {"target": "/repo/a.py", "existed": False}
    content = [{"type": "text", "text": "On it"}]
    content.append({"type": "tool", "id": "c", "name": "write", "state": state})
    messages = [{"type": "user", "text": "go"}, {"type": "assistant", "content": content}]
    records = rows() + [
        row("session_message", str(n), data | {"time": {"created": 2000 + n}})
        for n, data in enumerate(messages)
    ]
    prompt, reply, edit = parse(Message | Edit, records)
    assert (prompt.role, reply.text) == (Role.PROMPT, "On it")
    assert (edit.path, edit.hunks[0].added, edit.overwrite) == ("/repo/a.py", ["x"], False)


def test_bulk_is_trimmed_and_unknown_parts_are_kept():
    bulk = " line\n" * 5000
    novel = {"type": "novel", "text": bulk}
    prompt = user("go", summary={"diffs": [{"file": "a", "patch": f"@@\n{bulk}+x\n{bulk}"}]})
    parts = [
        tool("read", {"filePath": "a"}, output=bulk, metadata={"preview": bulk}),
        tool("bash", {"command": "ls"}, output=bulk, metadata={"output": bulk, "exit": 0}),
        {"type": "file", "url": "data:" + bulk},
        {"type": "reasoning", "text": "hm", "metadata": {"signature": bulk}},
    ]
    *known, last = records = rows(prompt, step(*parts, novel))
    assert len(json.dumps(known)) < 3000
    assert last["data"] == novel
    assert [event.reason for event in parse(Skipped, records)] == ["unknown record type novel"]
