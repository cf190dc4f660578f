"""What an agent saw change during a command counts only where the command could have done it."""

import pytest

from lore_parsers.events import OBSERVED, Edit, Hunk
from lore_parsers.syntax.shell import shell_events


def credited(command, **changes):
    """The lines credited in each file, with a `?` before those that the command did not type."""
    recorded = [
        Edit(path=f"/repo/{name}", tool="Bash", hunks=[hunk], substitutions=[])
        for name, hunk in changes.items()
    ]
    lines = {}
    for edit in shell_events(command, "/repo", "", False, recorded=recorded)[1:]:
        own = ["?" * (edit.tool == OBSERVED) + line for hunk in edit.hunks for line in hunk.added]
        lines.setdefault(edit.path.removeprefix("/repo/"), []).extend(own)
    return lines


def adding(*lines, removed=()):
    return Hunk(list(lines), list(removed), [], [])


SAVED = {"fees.py": adding("rate = 20")}


@pytest.mark.parametrize(
    "command",
    [
        "pytest -q tests/test_generate.py",
        "uv run python -m pytest fees.py | tail -5",
        ".venv/bin/pytest",
        "python manage.py test",
        "python tests/fees_test.py",
        "./scripts/run_tests.sh > /tmp/log 2>&1",
        "bash ci.sh",
        "go test ./gen/...",
        "npm run build",
        "./build.sh",
        "./gradlew assemble",
        "make -j8",
        "make > $LOG",
        "cargo build --release",
        "node server.js &",
        "npx tsc --noEmit",
        "bun run dev",
        "sleep 120; until nc -z db 5432; do sleep 1; done",
        "gh run watch",
        "grep -rni generate fees.py",
        "mypy fees.py",
        "python fees.py",
        "python tools/generate.py --check",
        "python -c 'import time; time.sleep(60)'",
        "python - <<'EOF'\nimport sys\nsys.stdout.write(open('fees.py').read())\nEOF",
        "python -c \"import subprocess; subprocess.run(['pytest'])\"",
        "python tools/table.py --help > table.txt",
        "jq . a.json > b.json",
        "npm add left-pad",
        "jest -u",
        "yq -i '.a = 1' config.yml",
    ],
)
def test_a_command_that_could_not_have_written_a_file_earns_nothing(command):
    assert credited(command, **SAVED) == {}


@pytest.mark.parametrize(
    "command",
    [
        "python tools/make_table.py",
        "python3 scripts/build_rates.py && pytest",
        "./scripts/rates.sh",
        "bash tools/gen_test_data.sh",
        "ruby tools/rates.rb",
        "go generate ./...",
        "go run ./cmd/gen",
        "npm run codegen",
        "make generate",
        "npx prisma generate",
        "python manage.py makemigrations",
        "protoc --python_out=. fees.proto",
        "datamodel --output=fees.py",
        "render rates.csv > fees.py",
        "ed -s fees.py < changes",
        "python - <<'EOF'\nfor name in names():\n    open(name, 'w').write(render(name))\nEOF",
        "python - <<'EOF'\nframe().to_csv('fees.py')\nEOF",
    ],
)
def test_a_generator_earns_what_appeared(command):
    assert credited(command, **SAVED) == {"fees.py": ["?rate = 20"]}


@pytest.mark.parametrize(
    "command",
    [
        "echo 'duty = 5' >> duty.py && pytest",
        "sed -i 's/= 4/= 5/' duty.py; sleep 60",
        "sed -i 's/= 4/= 5/' *.py; sleep 60",
        "python - <<'EOF'\ns = open('duty.py').read()\nopen('duty.py', 'w').write(s.replace('= 4', '= 5'))\nEOF",  # noqa: E501
    ],
)
def test_a_write_earns_neither_another_file_nor_other_lines_of_its_own(command):
    duty = adding("duty = 5", "by_hand = True", removed=["duty = 4"])
    assert credited(command, **SAVED, **{"duty.py": duty}) == {"duty.py": ["duty = 5"]}


@pytest.mark.parametrize(
    ("command", "name"), [("cargo add serde", "Cargo.toml"), ("jest -u", "a/cart.test.js.snap")]
)
def test_tools_earn_the_files_that_they_keep(command, name):
    assert credited(command, **SAVED, **{name: adding("new")}) == {name: ["?new"]}
