import copy

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_parsers import claude_code, codex, opencode
from lore_parsers.registry import AGENTS, load_agent
from lore_why.privacy.exclusion import PathFilter

PRIVATE = PathFilter([".env", "vault/", "my notes.txt"])
PATCH = (
    "*** Begin Patch\n*** Add File: .env\n+HIDDEN\n"
    "*** Update File: app.py\n@@\n+VISIBLE\n*** End Patch"
)


def scrubbed(agent, records):
    """The records as text, after checking that the filter is pure and idempotent."""
    original = copy.deepcopy(records)
    clean = list(PRIVATE.apply(records, agent.CALL_LAYOUT))
    assert records == original
    assert len(clean) == len(records)
    assert list(PRIVATE.apply(clean, agent.CALL_LAYOUT)) == clean
    return orjson.dumps(clean).decode()


def claude_call(name, arguments, output="HIDDEN", details=None):
    call = {"type": "tool_use", "id": "toolu_1", "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": output}
    return [
        {"type": "assistant", "cwd": "/shop", "message": {"content": [call]}},
        {"message": {"content": [result]}, "toolUseResult": details or {"stdout": output}},
    ]


def codex_call(output="HIDDEN", call_id="call_1", **fields):
    return [
        {"payload": {"type": "function_call", "call_id": call_id, **fields}},
        {"payload": {"type": "function_call_output", "call_id": call_id, "output": output}},
    ]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a/b.pem", True),
        ("certs/public.pem", False),
        ("/home/dev/shop/certs/public.pem", False),
        ("config/prod.yml", True),
        ("src/config/prod.yml", False),
        ("/home/dev/shop/config/prod.yml", True),
        ("C:\\shop\\config\\prod.yml", True),
        ("app.py", False),
        ("", False),
    ],
)
def test_paths_are_excluded_as_gitignore_would(path, expected):
    assert PathFilter(["*.pem", "!certs/public.pem", "/config/prod.yml"]).excludes(path) is expected


def test_folders_above_a_known_root_exclude_nothing():
    path_filter = PathFilter(["private/"], roots=["/private/shop"])
    assert not path_filter.excludes("/private/shop/app.py")
    assert path_filter.excludes("/private/shop/private/plan.md")


def test_records_pass_untouched_without_patterns():
    records = claude_call("Read", {"file_path": ".env"})
    assert next(PathFilter([]).apply(records, claude_code.CALL_LAYOUT)) is records[0]


@pytest.mark.parametrize(
    "command",
    [
        "cat .env",
        "grep -r x vault",
        "cat 'my notes.txt'",
        "cd vault && cat a.txt",
        "cat > .env <<'EOF'\nHIDDEN\nEOF",
        "{ echo HIDDEN; echo b; } > .env",
        "f=.env; cat > $f <<EOF\nHIDDEN\nEOF",
        "echo HIDDEN > /tmp/x && mv /tmp/x .env",
        "python3 - <<EOF\nopen('.env', 'w').write('HIDDEN')\nEOF",
        'git commit -m "One`nTwo"; Set-Content .env "A=1`nB=HIDDEN"',
    ],
)
def test_command_that_names_an_excluded_file_loses_text_and_output(command):
    arguments = orjson.dumps({"cmd": command}).decode()
    assert "HIDDEN" not in scrubbed(claude_code, claude_call("Bash", {"command": command}))
    assert "HIDDEN" not in scrubbed(codex, codex_call(arguments=arguments))


def test_other_writes_and_the_commit_survive_in_a_command():
    command = "cat > .env <<A\nHIDDEN\nA\ncat > b <<B\nVISIBLE .env\nB\ngit commit -m 'Add .env'"
    text = scrubbed(
        claude_code, claude_call("Bash", {"command": command}, "HIDDEN\n[main 969f0d2] Add")
    )
    assert "HIDDEN" not in text
    assert "cat > b <<B\\nVISIBLE .env\\nB\\ngit commit -m 'Add .env'" in text
    assert "[main 969f0d2] Add" in text


DIFF = "".join(
    f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -0,0 +1 @@\n+{line}\n"
    for name, line in [(".env", "HIDDEN"), ("app.py", "VISIBLE")]
)
FILES = [{"filePath": "/shop/.env", "patch": "HIDDEN"}, {"filePath": "a", "patch": "VISIBLE"}]
CODEX = {
    "patch": codex_call(input=PATCH),
    "patch in a heredoc": codex_call(input={"cmd": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
    "patch in argv": codex_call(input={"command": ["apply_patch", PATCH]}),
    "changes": [{"changes": {"/shop/.env": {"content": "HIDDEN"}, "/a": {"content": "VISIBLE"}}}],
    "slow command": [
        *codex_call("Process running with session ID 7", input={"cmd": "tail -f .env"}),
        *codex_call("HIDDEN", "call_2", input={"session_id": 7}),
        *codex_call("VISIBLE", "call_3", input={"session_id": 8}),
    ],
}
CLAUDE_CODE = {
    "git diff": claude_call("Bash", {"command": "git diff"}, DIFF),
    "search": claude_call("Bash", {"command": "grep -rn I"}, "vault/a:1:HIDDEN\nb:2:VISIBLE"),
    "shell diff": claude_call("Bash", {"command": "x .env"}, details={"diff": {"files": FILES}}),
    "attachment": [
        {"attachment": {"filename": "/shop/.env", "snippet": "HIDDEN"}},
        {"attachment": {"filename": "/shop/app.py", "snippet": "VISIBLE"}},
    ],
    "selection": [
        {"text": "<ide_selection>The user selected the lines 1 to 2 from /shop/.env:\nHIDDEN"},
        {"text": "<ide_selection>The user selected the lines 1 to 2 from /shop/a:\nVISIBLE"},
    ],
    "typed command": [
        {"content": "<bash-input>cat .env</bash-input>"},
        {"content": "<bash-stdout>HIDDEN</bash-stdout>"},
        {"content": "<bash-input>cat app.py</bash-input>"},
        {"content": "<bash-stdout>VISIBLE</bash-stdout>"},
    ],
}
OPENCODE = {
    "part": [{"state": {"input": {"patchText": PATCH}, "metadata": {"files": FILES}}}],
    "summary": [{"summary": {"diffs": FILES}}],
    "mention": [
        {"text": 'Called the Read tool with the following input: {"filePath":"/shop/.env"}'},
        {"text": "<file>HIDDEN</file>"},
        {"text": "<path>/shop/.env</path>HIDDEN"},
        {"text": "<path>/shop/a</path>VISIBLE"},
    ],
}
MIXED = {
    case: (agent, records)
    for agent, cases in ((codex, CODEX), (claude_code, CLAUDE_CODE), (opencode, OPENCODE))
    for case, records in cases.items()
}


@pytest.mark.parametrize("case", MIXED)
def test_only_the_excluded_files_part_is_removed(case):
    text = scrubbed(*MIXED[case])
    assert "HIDDEN" not in text
    assert "VISIBLE" in text


@pytest.mark.parametrize(
    ("agent", "records"),
    [
        (claude_code, claude_call("Read", {"file_path": ".env"})),
        (claude_code, claude_call("Bash", {"command": "cat .env"})),
        (codex, codex_call(input='text(await tools.exec_command({cmd: "cat .env"}))')),
        (codex, codex_call(input=PATCH)),
    ],
    ids=["read", "shell", "script", "patch"],
)
def test_result_is_removed_when_its_call_was_archived_earlier(agent, records):
    archived = list(PRIVATE.apply(records[:1], agent.CALL_LAYOUT))
    assert "HIDDEN" not in scrubbed(agent, archived + records[1:])


KEYS = st.sampled_from(
    ["input", "command", "path", "changes", "files", "toolUseResult", "message", "cwd", "output"]
)
VALUES = st.recursive(
    st.none() | st.integers(0, 9) | st.sampled_from([".env", "cat <<", PATCH, DIFF]) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.sampled_from(list(AGENTS)), st.dictionaries(KEYS, VALUES))
def test_record_of_any_shape_keeps_its_fields(agent, record):
    assert orjson.loads(scrubbed(load_agent(agent), [record]))[0].keys() == record.keys()
