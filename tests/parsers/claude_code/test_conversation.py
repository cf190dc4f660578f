"""Shapes that the recording lacks. Each goes through a file, so trimming is tested too."""

import json
import uuid

import pytest

from lore_parsers import claude_code
from lore_parsers.events import Command, CommitMade, Details, Edit, Message, Role, Skipped

SESSION = "aaaaaaaa-0000-4000-8000-000000000000"
REJECTED = "The user doesn't want to proceed with this tool use. "


def row(kind, content=None, **fields):
    common = {"uuid": str(uuid.uuid4()), "cwd": "/shop", "timestamp": "2026-01-01T00:00:00Z"}
    return {"type": kind, "sessionId": SESSION, "message": {"content": content}} | common | fields


def tool(name, arguments, text="ok", details=None, failed=False, call_id=None):
    call_id = call_id or f"toolu_{uuid.uuid4().hex}"
    use = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}
    return [row("assistant", [use]), row("user", [result], toolUseResult=details)]


def write(text, result="The file a.py has been updated.", **options):
    return tool("Write", {"file_path": "a.py", "content": text}, result, **options)


def replace(old, new, **options):
    return tool("Edit", {"file_path": "a.py", "old_string": old, "new_string": new}, **options)


def queue(operation, content=None):
    return row("queue-operation", operation=operation) | {"content": content}


def progress(mirrored, **data):
    data |= {"type": "agent_progress", "agentId": "a1", "message": mirrored}
    return row("progress", data=data, parentToolUseID="toolu_parent")


@pytest.fixture
def archive(tmp_path):
    def read(rows):
        path = tmp_path / f"{SESSION}.jsonl"
        path.write_text("".join(json.dumps(each) + "\n" for each in rows), encoding="utf-8")
        return list(claude_code.read(*claude_code.discover(path), "").records)

    return read


@pytest.fixture
def parse(archive):
    return lambda kind, *rows: [
        event for event in claude_code.parse(archive(rows), SESSION) if isinstance(event, kind)
    ]


@pytest.fixture
def said(parse):
    return lambda *rows: [(message.role, message.text) for message in parse(Message, *rows)]


@pytest.fixture
def added(parse):
    return lambda *rows: [[x for h in edit.hunks for x in h.added] for edit in parse(Edit, *rows)]


@pytest.mark.parametrize(
    "text",
    [
        "<system-reminder>\nBe brief.\n</system-reminder>",
        "<system-reminder>cut short",
        "<task-notification>done</task-notification>\nRead the output file.",
        "<local-command-stdout>Set model</local-command-stdout>",
        "<bash-input>ls</bash-input>",
        "<user-prompt-submit-hook>note</user-prompt-submit-hook>",
        "[Request interrupted by user for tool use]",
        "Operation stopped by hook: busy",
        "<command-name>/model</command-name>\n<command-args>opus</command-args>",
    ],
)
def test_text_that_claude_code_injects_is_no_message(said, text):
    assert said(row("user", text), row("user", [{"type": "text", "text": text}])) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<ide_selection>x = 1</ide_selection>\nfix this", "fix this"),
        ("fix this<system-reminder>Be brief.</system-reminder>", "fix this"),
        ("strip <system-reminder> tags", "strip <system-reminder> tags"),
        ("<div>why is this red?</div>", "<div>why is this red?</div>"),
    ],
)
def test_a_prompt_keeps_only_what_was_typed(said, text, expected):
    assert said(row("user", text)) == [(Role.PROMPT, expected)]


def test_a_handed_over_plan_is_a_prompt_that_continues_its_session(parse, said):
    planner = SESSION.replace("a", "b")
    prompt = row(
        "user",
        "Implement the following plan:\n\n# Cache\n\nIf you need specific details from before "
        f"exiting plan mode, read the full transcript at: /p/{planner}.jsonl",
    )
    assert said(prompt) == [(Role.PROMPT, "Implement the following plan:\n\n# Cache")]
    assert [details.continues for details in parse(Details, prompt)] == [planner]


def test_rows_under_another_sessions_id_are_copies_except_a_handed_over_plan(parse):
    texts = ["Add a cache", "Implement the following plan:\n\n# Cache"]
    rows = [row("user", text, sessionId="earlier") for text in texts]
    branched = row("user", "Go on", forkedFrom={"sessionId": "earlier"})
    assert [message.replayed for message in parse(Message, *rows, branched)] == [True, False, True]


def test_a_rejection_gives_its_whole_reason_and_no_edit(said, added):
    reason = "No. " * 1000 + "Use a set."
    rows = replace("a", "b", text=f"{REJECTED}To proceed, the user said:\n{reason}", failed=True)
    assert (said(*rows), added(*rows)) == ([(Role.FEEDBACK, reason)], [])


def test_failed_and_held_back_edits_are_no_edits(added):
    assert added(*replace("a", "b", failed=True), *write("b", details={"staged": True})) == []


def test_only_an_approved_plan_is_a_plan(said):
    rows = tool("ExitPlanMode", {"plan": "A"}, REJECTED, failed=True)
    assert said(*rows, *tool("ExitPlanMode", {}, details={"plan": "B"})) == [(Role.PLAN, "B")]


@pytest.mark.parametrize("details", [None, {"answers": {"Which?": "Redis", "When?": "Now"}}])
def test_answers_come_from_the_details_or_else_the_text(said, details):
    text = 'User has answered your questions: "Which?"="Redis", "When?"="Now". You can continue.'
    rows = tool("AskUserQuestion", {}, text, details)
    assert said(*rows) == [(Role.ANSWER, "Which? → Redis\nWhen? → Now")]


@pytest.mark.parametrize("own_row_at", [None, 1, 2, 3])
def test_a_queued_message_is_told_once_with_or_without_its_own_row(said, own_row_at):
    rows = [queue("enqueue", "add tests"), queue("remove"), row("assistant", [])]
    if own_row_at:
        attachment = {"type": "queued_command", "prompt": "add tests"}
        rows.insert(own_row_at, row("attachment", attachment=attachment))
    assert said(row("user", "add tests"), *rows)[1:] == [(Role.QUEUED, "add tests")]


def test_a_message_taken_back_from_the_queue_was_never_said(said):
    rows = [queue("enqueue", "oops"), queue("popAll"), queue("remove"), row("assistant", [])]
    assert said(*rows) == []


def test_the_recorded_patch_outranks_the_input(parse):
    patch = {"structuredPatch": [{"lines": [" top", "-say(“a”)", "+say(“b”)", " end"]}]}
    (edit,) = parse(Edit, *replace('"a"', '"b"', details=patch))
    assert (edit.path, edit.hunks[0].added) == ("/shop/a.py", ["say(“b”)"])
    assert (edit.hunks[0].before, edit.hunks[0].after) == (["top"], ["end"])


def test_lines_that_the_user_put_into_a_proposal_are_left_out(added):
    details = {"structuredPatch": [{"lines": ["+ours", "+theirs"]}], "userModified": True}
    assert added(*replace("x", "ours", details=details)) == [["ours"]]


def test_an_overwrite_is_compared_with_what_the_transcript_knows(parse, added):
    everywhere = {"file_path": "a.py", "old_string": "x", "new_string": "y", "replace_all": True}
    rows = [*write("x = 1\nf(x)\n"), *tool("Edit", everywhere), *write("y = 1\nf(y)\nnew\n")]
    assert added(*rows) == [["x = 1", "f(x)"], ["y = 1", "f(y)"], ["new"]]
    assert [edit.overwrite for edit in parse(Edit, *rows)] == [True, False, False]
    assert added(*write("a\nb\n", details={"type": "update", "originalFile": "a\n"})) == [["b"]]


def test_multi_edits_and_mcp_file_tools_are_edits(added):
    steps = [{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": "d"}]
    mcp = {"path": "/shop/b.py", "edits": [{"oldText": "e", "newText": "f"}]}
    assert added(
        *tool("MultiEdit", {"file_path": "a.py", "edits": steps}),
        *tool("mcp__fs__edit_file", mcp),
        *tool("mcp__fs__edit_file", mcp | {"dryRun": True}),
        *tool("mcp__fs__write_file", {"path": "c.py", "content": "g"}),
        *tool("mcp__wiki__create_page", {"path": "d", "content": "h"}),
    ) == [["b", "d"], ["f"], ["g"]]


def test_a_result_written_before_its_call_still_pairs(added):
    assert added(*reversed(replace("a", "b")), *reversed(replace("b", "c", failed=True))) == [["b"]]


def test_blanked_ids_still_pair_and_get_distinct_keys(parse):
    one, bad, two = (
        replace("x", new, call_id="REDACTED", failed=new == "bad") for new in ("one", "bad", "two")
    )
    two[1]["sourceToolAssistantUUID"] = two[0]["uuid"]
    edits = parse(Edit, one[0], bad[0], two[0], two[1], one[1], bad[1])
    assert [edit.hunks[0].added for edit in edits] == [["two"], ["one"]]
    assert len({edit.key for edit in edits} - {""}) == 2


def test_a_blanked_call_that_was_never_answered_takes_no_later_result(added):
    lost, kept = (replace("x", new, call_id="REDACTED") for new in ("lost", "kept"))
    lost[0]["message"]["id"], kept[0]["message"]["id"] = "msg_1", "msg_2"
    assert added(lost[0], *kept) == [["kept"]]


def test_a_mirrored_subagent_has_the_keys_of_its_own_file(parse):
    remark = row("assistant", [{"type": "text", "text": "Now the fix."}])
    task, call, result = row("user", "Fix it"), *replace("a", "b")
    own = [r | {"isSidechain": True, "agentId": "a1"} for r in (task, remark, call, result)]
    mirror = [progress(task), progress(call, normalizedMessages=[remark, call]), progress(result)]
    events = parse(Message | Edit, *mirror)
    assert events == parse(Message | Edit, *own) == parse(Message | Edit, *mirror, *own)
    assert ([event.thread for event in events], events[0].role) == (["a1"] * 3, Role.TASK)


def test_interleaved_inline_sidechains_are_separate_threads(parse):
    first, second = (row("user", text, isSidechain=True) for text in "ab")
    reply = row("assistant", "done", isSidechain=True, parentUuid=first["uuid"])
    threads = [message.thread for message in parse(Message, first, second, reply)]
    assert threads == [first["uuid"], second["uuid"], first["uuid"]]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("python make_table.py", [["seen"]]),
        ("cat > a.py <<'EOF'\nseen\nEOF", [["seen"]]),
        ("python - <<'EOF'\ngenerate(black)\nEOF", [["seen"]]),
        ("pytest -q", []),
        ("git checkout -- a.py", []),
        ("git -C . stash pop", []),
        ("npx prettier --write .", []),
        ("make fmt", []),
        ("cp b.py a.py", []),
    ],
)
def test_a_recorded_shell_diff_counts_once_and_only_as_writing(added, command, expected):
    diff = {"files": [{"filePath": "/shop/a.py", "hunks": [{"lines": ["+seen"]}]}]}
    assert added(*tool("Bash", {"command": command}, details={"bashEditDiff": diff})) == expected


def test_git_operation_reveals_a_commit_made_by_a_script(parse):
    details = {"gitOperation": {"commit": {"sha": "abc1234", "kind": "committed"}}}
    (commit,) = parse(CommitMade, *tool("Bash", {"command": "./ship"}, details=details))
    assert (commit.sha, commit.directory) == ("abc1234", "/shop")


def test_a_refused_command_never_ran_but_a_failed_one_did(parse):
    refused = tool("Bash", {"command": "a"}, "Permission to use Bash was denied.", failed=True)
    failed = tool("Bash", {"command": "b"}, "Exit code 1\npush was blocked", failed=True)
    assert [(c.text, c.failed) for c in parse(Command, *refused, *failed)] == [("b", True)]


def test_the_users_title_outlasts_a_generated_one(parse):
    rows = [
        {"type": "summary", "summary": "Another session", "leafUuid": "elsewhere"},
        {"type": "custom-title", "customTitle": "Mine"},
        {"type": "ai-title", "aiTitle": "Generated"},
    ]
    assert [details.title for details in parse(Details, *rows)] == ["Mine"]


def test_unknown_rows_are_archived_untouched_and_skipped(archive, parse):
    future = {"type": "future", "sessionId": SESSION, "slug": "x" * 5000}
    assert archive([future]) == [future]
    assert parse(Skipped, future) == [Skipped(reason="unknown record type future")]


def test_bulk_leaves_the_archive_and_thinking_stays(archive):
    rows = [
        row(
            "assistant", [{"type": "thinking", "thinking": "a set is quicker", "signature": "BULK"}]
        ),
        row("user", [{"type": "image", "source": {"data": "BULK"}}]),
        row("progress", data={"type": "bash_progress", "output": "BULK"}),
        *tool("Read", {"file_path": "a.py"}, "1\tBULK", {"file": {"content": "BULK"}}),
        *tool("Read", {"file_path": "a.py"}, "     1→BULK"),
        *replace("a", "b", details={"originalFile": "BULK", "structuredPatch": []}),
    ]
    kept = json.dumps(archive(rows))
    assert "BULK" not in kept
    assert "a set is quicker" in kept


def test_a_teammates_message_is_not_the_users(said):
    text = '<teammate-message teammate_id="tester">It fails on Sundays</teammate-message>'
    assert said(row("user", text)) == [("report", "It fails on Sundays")]
