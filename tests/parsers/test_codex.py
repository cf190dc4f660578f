import json

import pytest
import zstandard

from lore_parsers import codex
from lore_parsers.agent import Origin
from lore_parsers.events import Command, CommitMade, Edit, Hunk, Message, Role, Skipped, Usage

THREAD = "01a2abc3-ae89-7901-8464-d601b561db7c"
TURN = "01a2abc3-aeb4-74b3-bc47-500d987352c7"
PATCH = "*** Begin Patch\n*** Add File: a.py\n+one = 1\n*** End Patch"
ADDED = {"/repo/a.py": {"type": "add", "content": "one = 1\n"}}
SUCCESS = "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\n"
COMPLETED = "Script completed\nWall time 0.1 seconds\nOutput:\n"
COMMITTED = "[main 1234abc] Add one\n"


def record(kind, payload):
    return {"timestamp": "2026-12-25T06:00:00Z", "type": kind, "payload": payload}


def header(thread=THREAD, **more):
    return record("session_meta", {"id": thread, "cwd": "/repo", **more})


def event(kind, **fields):
    return record("event_msg", {"type": kind, **fields})


def item(kind, **fields):
    return record("response_item", {"type": kind, **fields})


def call(name, given, call_id="c"):
    if isinstance(given, str):
        return item("custom_tool_call", name=name, input=given, call_id=call_id)
    return item("function_call", name=name, arguments=json.dumps(given), call_id=call_id)


def result(*texts, call_id="c"):
    output = [{"type": "input_text", "text": text} for text in texts] if texts[1:] else texts[0]
    return item("function_call_output", output=output, call_id=call_id)


def shell_output(state, text=""):
    return f"Chunk ID: 1\nWall time: 1 seconds\nProcess {state}\nOutput:\n{text}"


def write(folder, records, thread=THREAD):
    path = folder / f"rollout-2026-12-25T06-00-00-{thread}.jsonl"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(r) + "\n" for r in records), encoding="utf-8")
    return path


def archived(path):
    (source,) = codex.discover(path)
    return list(codex.read(source, "").records)


@pytest.fixture
def parse(tmp_path):
    def run(kind, *records):
        path = write(tmp_path, [header(), event("task_started", turn_id=TURN), *records])
        found = list(codex.parse(archived(path), THREAD))
        assert kind is Skipped or not any(isinstance(e, Skipped) for e in found)
        return [e for e in found if isinstance(e, kind)]

    return run


def said(messages):
    return [(message.role, message.text) for message in messages]


def test_a_rollout_keeps_its_name_when_archived_and_compressed(tmp_path):
    plain = write(tmp_path / "sessions/2026/12/25", [header()])
    packed = tmp_path / "archived_sessions" / f"{plain.name}.zst"
    packed.parent.mkdir()
    packed.write_bytes(zstandard.compress(plain.read_bytes()))
    (before,) = codex.discover(tmp_path)
    plain.unlink()
    (after,) = codex.discover(tmp_path)
    assert (before.path, after.path, before.name) == (str(plain), str(packed), after.name)
    assert codex.origin(after) == Origin(THREAD, "/repo")


def test_a_nested_subagent_of_an_old_version_finds_its_top_thread(tmp_path):
    for thread, parent, depth in [("child", THREAD, 1), ("grandchild", "child", 2)]:
        source = {"subagent": {"thread_spawn": {"parent_thread_id": parent, "depth": depth}}}
        write(tmp_path / f"sessions/2026/12/2{depth}", [header(thread, source=source)], thread)
    assert [codex.origin(s).session_id for s in codex.discover(tmp_path)] == [THREAD, THREAD]


def test_a_rollout_without_its_header_is_placed_by_name_and_turn(tmp_path):
    (empty,) = codex.discover(write(tmp_path, []))
    assert codex.origin(empty) is None
    (source,) = codex.discover(write(tmp_path, [record("turn_context", {"cwd": "C:\\repo"})]))
    assert codex.origin(source) == Origin(THREAD, "c:/repo")


def test_the_oldest_dialect_has_no_envelopes(tmp_path):
    texts = ["<environment_context>\n<cwd>/repo</cwd>\n</environment_context>", "Add one"]
    records = [
        {"id": THREAD, "timestamp": "2025-08-01T00:00:00Z"},
        {"record_type": "state"},
        *({"type": "message", "role": "user", "content": [{"text": text}]} for text in texts),
        call("shell", {"command": ["apply_patch", PATCH]})["payload"],
        result('{"output": "Success.", "metadata": {"exit_code": 0}}')["payload"],
    ]
    (source,) = codex.discover(write(tmp_path, records))
    _place, prompt, edit = codex.parse(codex.read(source, "").records, THREAD)
    assert (codex.origin(source).directory, prompt.text) == ("/repo", "Add one")
    assert edit.path == "/repo/a.py"


def test_a_migrated_rollout_is_not_archived_twice():
    def paginated(kind, **fields):
        return event("item_completed", item={"type": kind, **fields})

    kept = [header(), event("user_message", message="go")]
    kept.append(event("patch_apply_end", call_id="c", changes=ADDED))
    fresh = [header(), paginated("UserMessage", id="item-1", content=[{"text": "go"}])]
    fresh.append(paginated("FileChange", id="c", changes=ADDED))
    fresh.append(paginated("UserMessage", id="item-2", content=[{"text": "go"}]))
    fresh = [r | {"ordinal": n, "timestamp": "2027-01-01T00:00:00Z"} for n, r in enumerate(fresh)]
    assert list(codex.merge(kept, fresh)) == [*kept, fresh[-1]]


def test_tokens_leave_the_cache_out_of_the_input_and_count_a_repeat_once(parse):
    def counted(total):
        last = {"input_tokens": 100, "cached_input_tokens": 70, "output_tokens": 5}
        return event("token_count", info={"last_token_usage": last, "total_token_usage": total})

    totals = ({"total_tokens": number} for number in (105, 105, 210))
    found = parse(Usage, record("turn_context", {"model": "large"}), *map(counted, totals))
    assert [(x.model, x.input, x.cache_read, x.output) for x in found] == [("large", 30, 70, 5)] * 2


def test_a_notice_that_an_older_lore_cut_short_is_the_same_record():
    def notice(text):
        content = [{"text": f"<subagent_notification>\n{text}\n</subagent_notification>"}]
        return item("message", role="user", content=content)

    now = [header(), notice("All of the report")]
    assert list(codex.merge(now, [header(), notice("[…]")])) == now


def test_bulk_is_trimmed_and_unknown_records_are_kept(tmp_path, parse):
    bulk = "word " * 5000
    novel = event("novel", text=bulk)
    records = [
        header(base_instructions={"text": bulk}),
        event("token_count", info=None),
        event("token_count", info={"last_token_usage": {}}, rate_limits=bulk),
        item("message", role="developer", content=[{"text": bulk}]),
        item("reasoning", summary=[{"text": "hm"}], encrypted_content=bulk),
        event("user_message", message="see", images=[bulk]),
        result(shell_output("exited with code 0", bulk)),
        novel,
    ]
    *known, last = archived(write(tmp_path, records))
    assert len(json.dumps(known)) < 2000
    assert last == novel
    assert [s.reason for s in parse(Skipped, novel)] == ["unknown record type novel"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Context from my IDE setup:\n## Open tabs:\n## My request for Codex:\nFix", "Fix"),
        (
            "# Diff comments:\nToo slow\n## My request for Codex:\nFix",
            "Fix\n\n# Diff comments:\nToo slow",
        ),
        ("<system_instruction>be good</system_instruction>\nFix", "Fix"),
        ("<div> is misplaced", "<div> is misplaced"),
        ("/usr/bin is missing", "/usr/bin is missing"),
        ("# AGENTS.md instructions for /repo\n<INSTRUCTIONS>x</INSTRUCTIONS>", None),
        ('<hook_prompt hook_run_id="1">go on</hook_prompt>', None),
    ],
)
def test_only_the_users_own_words_become_a_prompt(parse, text, expected):
    found = parse(Message, event("user_message", message=text))
    assert said(found) == ([(Role.PROMPT, expected)] if expected else [])


def test_a_second_message_in_a_running_turn_is_queued(parse):
    yes = event("user_message", message="yes")
    found = parse(Message, yes, yes, event("task_complete"), yes)
    assert [m.role for m in found] == [Role.PROMPT, Role.QUEUED, Role.PROMPT]
    assert len({m.key for m in found}) == 3


def test_a_review_is_a_slash_command(parse):
    found = parse(
        Message,
        event("entered_review_mode", user_facing_hint="current changes"),
        event("task_started", turn_id=TURN),
        event("user_message", message="Review the current code changes"),
        event("exited_review_mode"),
    )
    assert said(found) == [(Role.SLASH, "/review current changes")]


def test_a_plan_and_the_answers_before_it_are_told_once(parse):
    text = "Here it is.\n<proposed_plan>\n1. Add one\n</proposed_plan>"
    found = parse(
        Message,
        call("request_user_input", {"questions": [{"id": "db", "question": "Which store?"}]}),
        result('{"answers": {"db": {"answers": ["SQLite", "user_note: small"]}}}'),
        event("agent_message", message="Here it is.\n"),
        event("item_completed", item={"type": "Plan", "text": "1. Add one\n"}),
        item("message", role="assistant", content=[{"text": text}]),
    )
    assert said(found) == [
        (Role.ANSWER, "Which store? → SQLite, small"),
        (Role.REPLY, "Here it is."),
        (Role.PLAN, "1. Add one"),
    ]


@pytest.mark.parametrize(
    "ending",
    [
        [result("apply_patch verification failed: Failed to find expected lines")],
        [result("patch rejected by user")],
        [event("patch_apply_end", call_id="c", success=False, changes=ADDED), result(SUCCESS)],
        [],
    ],
)
def test_a_patch_that_did_not_apply_is_no_edit(parse, ending):
    assert parse(Edit, call("apply_patch", PATCH), *ending) == []


def test_a_rejected_command_writes_nothing(parse):
    script = call("exec_command", {"cmd": "cat > a.py <<E\none = 1\nE"})
    (command,) = parse(Edit | Command, script, result("exec command rejected by user"))
    assert command.failed
    assert len(parse(Edit, script, result(shell_output("exited with code 0")))) == 1


def test_undo_takes_back_the_edits_of_one_turn(parse):
    def turn(name):
        patch = call("apply_patch", PATCH.replace("a.py", name))
        return [item("ghost_snapshot"), patch, result(SUCCESS)]

    found = parse(Edit, *turn("a.py"), *turn("b.py"), event("undo_completed", success=True))
    assert [edit.path for edit in found] == ["/repo/a.py"]


def test_blanked_ids_neither_collide_nor_double_an_edit(parse):
    names = ["a.py", "b.py"]
    calls = [call("apply_patch", PATCH.replace("a.py", name), "REDACTED") for name in names]
    ends = [
        event("patch_apply_end", call_id="REDACTED", changes={name: ADDED["/repo/a.py"]})
        for name in names
    ]
    first, second = parse(Edit, *calls, *ends, *[result(SUCCESS, call_id="REDACTED")] * 2)
    assert first.key != second.key


def test_a_file_deleted_and_added_again_counts_only_its_changes(parse):
    changes = [{"type": "delete", "content": "a\nb\n"}, {"type": "add", "content": "a\nc\n"}]
    found = parse(Edit, *(event("patch_apply_end", changes={"x": change}) for change in changes))
    assert found[1].hunks == [Hunk(["c"], ["b"], ["a"], [])]


@pytest.mark.parametrize("turn_ends", [False, True])
def test_a_slow_commands_later_output_reaches_it(parse, turn_ends):
    found = parse(
        Command | CommitMade,
        call("exec_command", {"cmd": "git commit -m 'Add one'", "workdir": "sub"}),
        result(shell_output("running with session ID 7", "checking\n")),
        *[event("task_complete")] * turn_ends,
        call("write_stdin", {"session_id": 7}, "d"),
        result(shell_output("exited with code 0", COMMITTED), call_id="d"),
    )
    assert sum(isinstance(e, Command) for e in found) == 1
    assert (found[-1].sha, found[-1].directory) == ("1234abc", "/repo/sub")


def test_a_scripts_patch_is_told_once_with_or_without_its_event(parse):
    script = call("exec", f"text(await tools.apply_patch({json.dumps(PATCH)}))")
    end = event("patch_apply_end", call_id="exec-1", changes=ADDED)
    for between in ([], [end]):
        (edit,) = parse(Edit, script, *between, result(COMPLETED, "{}"))
        assert edit.hunks[0].added == ["one = 1"]
    failure = result(COMPLETED.replace("completed", "failed"), "apply_patch verification failed")
    assert parse(Edit, script, failure) == []
    assert len(parse(Edit, script, end, failure)) == 1


def test_a_waiting_scripts_commands_get_their_own_results(parse):
    source = """for (const cmd of ["make", "git commit -m 'Add one'"])
        text(JSON.stringify(await tools.exec_command({cmd})))"""
    results = [{"exit_code": 2, "output": "no\n" * 900}, {"exit_code": 0, "output": COMMITTED}]
    make, git, commit = parse(
        Command | CommitMade,
        call("exec", source),
        result("Script running with cell ID 3\nWall time 9 seconds\nOutput:\n"),
        call("wait", {"cell_id": "3"}, "d"),
        result(COMPLETED, *map(json.dumps, results), call_id="d"),
    )
    assert (make.failed, git.failed, commit.sha) == (True, False, "1234abc")


def test_a_fork_without_turn_ids_is_a_copy_until_the_first_pause():
    later = event("user_message", message="more") | {"timestamp": "2026-12-25T06:00:09Z"}
    original = [header(), event("user_message", message="go")]
    fork = [header(TURN, forked_from_id=THREAD), *original, later]
    _, copied, own = codex.parse(fork, TURN)
    _, first = codex.parse(original, THREAD)
    assert (copied.replayed, own.replayed, copied.key) == (True, False, first.key)
