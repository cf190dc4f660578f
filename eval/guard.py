"""Times `guard --hook` in a repository with 1,000 notes, in starts (`python -c pass`).

python -m eval.guard [--notes N] [--runs N] [--corpus CORPUS]

With a corpus, it times warnings from history instead: edits that remove a deliberate line, first
with no verdict kept and then after the hooks' background work, and edits to other lines.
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
from uuid import uuid4

from lore_why.queries.deliberate.at_head import LOCK, mark_head
from lore_why.queries.deliberate.listing import deliberate_in
from lore_why.store.lock import exclusive
from lore_why.store.workspace import Workspace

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


def measure_history(corpus: Path, runs: int) -> None:
    root, os.environ["HOME"] = corpus / "repo", str(corpus / "home")
    env = {x: os.environ[x] for x in ("PATH", "HOME")}
    program = shutil.which("lore-why", path=Path(sys.executable).parent) or "lore-why"

    def starts(file: str, line: int) -> float:
        text = (root / file).read_text("utf-8").split("\n")[line - 1] + "\n"
        edit = {"file_path": file, "old_string": text, "new_string": ""}
        call = {"session_id": str(uuid4()), "cwd": str(root), "tool_name": "Edit"}
        seconds, _ = timed(
            [program, "guard", "--hook"], json.dumps(call | {"tool_input": edit}), env
        )
        return seconds / timed([sys.executable, "-c", "pass"], "", env)[0]

    def report(name: str, places: list[tuple[str, int]]) -> None:
        times = [starts(*place) for place in places]
        print(f"{name:34} {statistics.median(times):.1f} starts (worst {max(times):.1f})")

    with Workspace(root) as workspace:
        by_file = {x.mark.file: x.mark.lines[0] for x in deliberate_in(workspace, "")}
        places = list(by_file.items())[:runs]
        with workspace.db as db:
            db.execute("DELETE FROM purposes")
            db.execute("DELETE FROM marked_files")
        with exclusive(workspace.private_folder / LOCK, 0):  # or guard would start that work
            report("explains, with no verdict kept", places)
        mark_head(workspace)
    report("explains", places)
    report("has nothing to say", [(file, 1) for file, _ in places])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--corpus", type=Path)
    options = parser.parse_args()
    if options.corpus:
        measure_history(options.corpus.resolve(), options.runs)
        sys.exit()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), options.notes, options.runs)
