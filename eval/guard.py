"""Times `guard --hook` in a repository with 1,000 notes, in starts (`python -c pass`).

python -m eval.guard [--notes N] [--runs N]
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KINDS = ("constraint", "decision", "rejected-approach")
FILES = 200


def build(root: Path, notes: int, env: dict[str, str]) -> None:
    """Notes are spread over the files; one in fifty is on a folder, and one in fifty on a glob."""
    (root / ".lore/notes").mkdir(parents=True)
    names = [f"src/part{n % 20}/file{n}.py" for n in range(FILES)]
    for name in [*names, "README.md"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("value = 1\n")
    for n in range(notes):
        wide = {0: f"src/part{n // 50 % 20}/", 1: f"src/**/file{n % FILES}*.py"}
        anchor = wide.get(n % 50, names[n % FILES])
        fields = f"id: n{n:09}\nkind: {KINDS[n % 3]}\ntitle: Rule {n}\nanchors: ['{anchor}']\n"
        body = "The supplier's system depends on it. " * 5
        (root / f".lore/notes/rule-{n}.md").write_text(f"---\n{fields}---\n\n{body}\n")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *identity, *words], cwd=root, env=env, check=True)


def timed(command: list[str], stdin: str, env: dict[str, str]) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(command, input=stdin, env=env, capture_output=True, text=True, check=True)
    return time.perf_counter() - started, done.stdout


def measure(folder: Path, notes: int, runs: int) -> None:
    root = folder / "repo"
    env = {x: os.environ[x] for x in ("PATH", "SYSTEMROOT") if x in os.environ}
    env |= dict.fromkeys(("HOME", "USERPROFILE"), str(folder))
    build(root, notes, env)
    program = shutil.which("lore-why", path=Path(sys.executable).parent) or "lore-why"

    def guard(session: str, tool: str, arguments: dict[str, str], speaks: bool) -> float:
        call = {"session_id": session, "cwd": str(root), "tool_name": tool, "tool_input": arguments}
        seconds, answer = timed([program, "guard", "--hook"], json.dumps(call), env)
        assert ("Constraint" in answer) == speaks, answer
        return seconds

    bound, free = {"file_path": "src/part3/file3.py"}, {"file_path": "README.md"}
    print(
        f"{notes:,} notes; the first call, with no index: {guard('a', 'Edit', bound, True):.2f} s"
    )
    cases = {
        "python -c pass": lambda _: timed([sys.executable, "-c", "pass"], "", env)[0],
        "delivers constraints": lambda n: guard(f"new-{n}", "Edit", bound, True),
        "already delivered": lambda _: guard("a", "Edit", bound, False),
        "file without notes": lambda _: guard("a", "Read", free, False),
        "command without files": lambda _: guard("a", "Bash", {"command": "git status"}, False),
    }
    # Taking turns spreads any other load evenly over the cases.
    rounds = [[case(n) for case in cases.values()] for n in range(runs)]
    columns = list(zip(*rounds, strict=True))
    for name, times in zip(cases, columns, strict=True):
        median, best = statistics.median(times), min(times)
        starts = median / statistics.median(columns[0]), best / min(columns[0])
        print(f"{name:22} {median * 1000:5.1f} ms  {starts[0]:.1f} starts (best {starts[1]:.1f})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), options.notes, options.runs)
