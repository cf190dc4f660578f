"""A patch or script that one call writes and a later one runs, and changes seen during commands."""

import pytest

from lore_parsers.events import Edit, without_edits
from lore_parsers.syntax.shell import shell_events
from lore_parsers.syntax.shell.later_runs import with_later_runs
from tests.scan.attribution.agents import AGENTS

LINES = ["vat_rate = load_rate('vat')", "vat_limit = 85_000", "vat_due = total * vat_rate"]
TEXT = "".join(f"{line}\n" for line in LINES)
ADDED = "".join(f"+{line}\n" for line in LINES)
PATCH = f"--- a/fees.py\n+++ b/fees.py\n@@ -1 +1,4 @@\n # fees\n{ADDED}"
PYTHON = f'text = """{TEXT}"""\nwith open("fees.py", "a") as file:\n    file.write(text)\n'
SHELL = f"cat >> fees.py <<'END'\n{TEXT}END\n"
FILES = {
    "x.patch": PATCH,
    "x.v2": PATCH,
    "x.txt": f"*** Begin Patch\n*** Update File: fees.py\n@@\n{ADDED}*** End Patch\n",
    "x.py": f"#!/usr/bin/env python3\n{PYTHON}",
    "x.js": f"require('fs').appendFileSync('fees.py', `{TEXT}`)\n",
    "x.sh": SHELL,
    "x.sed": "".join(f"$a {line}\n" for line in LINES[:1]),
}


def heredoc(path, text):
    return f"cat > {path} <<'EOF'\n{text}EOF"


def added_by(*commands, output="", failed=False):
    """The lines that reach fees.py, where the last command has this outcome."""
    events = [x for command in commands[:-1] for x in shell_events(command, "/repo", "", False)]
    events += shell_events(commands[-1], "/repo", output, failed)
    edits = [x for x in with_later_runs(events) if isinstance(x, Edit)]
    return [x for e in edits if e.path == "/repo/fees.py" for hunk in e.hunks for x in hunk.added]


WRITES = [heredoc(f"/tmp/{name}", text) for name, text in FILES.items()]


@pytest.mark.parametrize(
    "command",
    [
        "git apply /tmp/x.patch",
        "git apply --check /tmp/x.patch && git apply --3way /tmp/x.patch",
        "cd /tmp && git -C /repo apply < x.patch",
        "patch -p1 < /tmp/x.v2",
        "patch -p1 --input=/tmp/x.patch",
        "cat /tmp/x.patch | git apply",
        "apply_patch < /tmp/x.txt",
        'apply_patch "$(cat /tmp/x.txt)"',
        "python3 /tmp/x.py",
        "uv run /tmp/x.py",
        "python - < /tmp/x.py",
        "chmod +x /tmp/x.py && /tmp/x.py",
        "node /tmp/x.js",
        "npx tsx /tmp/x.js",
        "bun run /tmp/x.js",
        "bash /tmp/x.sh",
        "cat /tmp/x.sh | sh",
        "../tmp/x.sh",
    ],
)
def test_running_an_earlier_file_makes_its_edits(command):
    assert added_by(*WRITES, command) == LINES


def test_a_sed_script_is_run():
    assert added_by(*WRITES, "sed -i -f /tmp/x.sed fees.py") == LINES[:1]


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("cat /tmp/x.patch /tmp/x.py; python -V", "", False),
        ("git apply --check /tmp/x.patch", "", False),
        ("git apply -R /tmp/x.patch", "", False),
        ("patch --dry-run -p1 < /tmp/x.patch", "", False),
        ("git apply /tmp/x.patch | tail", "error: fees.py: patch does not apply", False),
        ("git apply /tmp/x.patch && git status", "", True),
        ("git apply /var/x.patch", "", False),
        ("git diff > /tmp/x.patch; git apply /tmp/x.patch", "", False),
        ("python /tmp/x.py", "Killed", True),
        ("python /tmp/x.py --dry-run", "", False),
        ("python /tmp/x.py; pytest", '  File "/tmp/x.py", line 6, in <module>\nOSError', True),
        ("python -m py_compile /tmp/x.py", "", False),
        ("node --check /tmp/x.js", "", False),
        ("bash -n /tmp/x.sh", "", False),
        ("bash /tmp/x.sh", "", True),
        ("/tmp/x.sh; true", "bash: /tmp/x.sh: Permission denied", False),
    ],
)
def test_a_failed_run_or_a_rehearsal_earns_nothing(command, output, failed):
    assert added_by(*WRITES, command, output=output, failed=failed) == []


def test_a_failure_after_the_run_does_not_undo_it():
    assert added_by(*WRITES, "python /tmp/x.py && pytest", output="1 failed", failed=True) == LINES


def test_a_run_that_was_undone_earns_nothing():
    written = shell_events(WRITES[0], "/repo", "", False)
    undone = without_edits(shell_events("git apply /tmp/x.patch", "/repo", "", False))
    assert with_later_runs(written + undone) == written + undone


def test_a_file_that_was_replaced_is_forgotten():
    assert added_by(*WRITES, "git diff > /tmp/x.patch", "git apply /tmp/x.patch") == []


@pytest.mark.parametrize("joint", ["\0", " && "])
def test_a_script_is_run_as_it_was_amended(joint):
    commands = f"sed -i 's/85_000/90_000/' /tmp/x.py{joint}python /tmp/x.py".split("\0")
    assert added_by(*WRITES, *commands) == [LINES[0], "vat_limit = 90_000", LINES[2]]


def test_the_commands_own_edits_count_once():
    assert added_by(*WRITES, "echo first >> fees.py; bash /tmp/x.sh") == ["first", *LINES]


@pytest.mark.parametrize(
    "script",
    [
        ("a.py", PYTHON.replace('"fees.py"', 'Path(__file__).resolve().parents[1] / "fees.py"')),
        ("a.js", FILES["x.js"].replace("'fees.py'", "path.join(__dirname, '..', 'fees.py')")),
        ("a.sh", f'cd "$(dirname "$0")/.."\n{SHELL}'),
    ],
)
def test_a_script_finds_files_from_its_own_place(script):
    name, text = script
    runner = {"py": "python", "js": "node", "sh": "bash"}[name[2:]]
    assert added_by(heredoc(f"tools/{name}", text), f"cd / && {runner} repo/tools/{name}") == LINES


def writers(repo, place):
    return [x["session_id"] for x in repo.json("why", place)["attributions"]]


@pytest.mark.parametrize("agent", AGENTS)
def test_every_agent_is_credited_with_its_script_and_what_that_wrote(repo, agent):
    repo.commit("Start", {"fees.py": "# fees\n"})
    session = agent(repo, "Add VAT").write("add.py", PYTHON.replace("85_000", "1"))
    session.edit("add.py", "vat_limit = 1", "vat_limit = 85_000").shell("python add.py")
    repo.commit("VAT", {"fees.py": f"# fees\n{TEXT}"})
    assert repo.lore("scan").code == 0
    assert writers(repo, "fees.py:3") == writers(repo, "add.py:2") == [session.id]


def test_a_script_that_replaces_an_older_one_is_known_whole(repo):
    repo.commit("Start", {"fees.py": "# fees\n", "add.py": PYTHON.replace(TEXT, "old\n")})
    session = repo.session("Add VAT").write("add.py", PYTHON).shell("python add.py")
    repo.commit("VAT", {"fees.py": f"# fees\n{TEXT}"})
    assert repo.lore("scan").code == 0
    assert writers(repo, "fees.py:3") == [session.id]


def test_a_session_in_another_folder_is_found_by_the_patch_that_it_applied(repo, tmp_path):
    repo.commit("Start", {"fees.py": "# fees\n"})
    (elsewhere := tmp_path / "elsewhere").mkdir()
    session = repo.session("Add VAT", directory=elsewhere)
    session.shell(heredoc("x.patch", PATCH)).shell(f"git -C {repo.path} apply {elsewhere}/x.patch")
    repo.commit("VAT", {"fees.py": f"# fees\n{TEXT}"})
    assert repo.lore("scan").code == 0
    assert writers(repo, "fees.py:3") == [session.id]


def seeing_change(session, command):
    hunks = [{"lines": [" # fees", *ADDED.splitlines()]}]
    diff = {"files": [{"filePath": f"{session.root}/fees.py", "hunks": hunks}]}
    session.call("Bash", {"command": command}, details={"bashEditDiff": diff})


@pytest.mark.parametrize("order", [1, -1])
def test_the_session_that_typed_lines_beats_one_that_saw_them_appear(repo, order):
    repo.commit("Start", {"fees.py": "# fees\n"})
    typist, watcher = repo.session("Add VAT"), repo.session("Generate the client")
    steps = [
        lambda: typist.shell(heredoc("fees.py", f"# fees\n{TEXT}")),
        lambda: seeing_change(watcher, "make generate"),
    ]
    for step in steps[::order]:
        step()
    repo.write("fees.py", f"# fees\n{TEXT}")
    watcher.commit("VAT")
    assert repo.lore("scan").code == 0
    assert writers(repo, "fees.py:3") == [typist.id]


@pytest.mark.parametrize(
    ("script", "is_credited"), [("", True), ("open('a', 'w').write('b')", False)]
)
def test_a_script_earns_what_appeared_unless_its_text_shows_otherwise(repo, script, is_credited):
    repo.commit("Start", {"fees.py": "# fees\n"})
    session = repo.session("Make the rates")
    if script:
        session.write("rates.py", script)
    seeing_change(session, "python rates.py")
    repo.commit("VAT", {"fees.py": f"# fees\n{TEXT}"})
    assert repo.lore("scan").code == 0
    assert writers(repo, "fees.py:3") == [session.id] * is_credited
