"""Times lore on a laid corpus, in units measured in the same run.

    python -m eval.speed CORPUS [--runs 5] [--lore CMD] [--peer 'NAME=COMMAND {repo}']

A floor is the least that a cold scan must do, on one core: `orjson.loads` on every transcript line,
then `git log -p -U0 -M --no-merges HEAD`. A start is `python -c pass`. Each figure is a median,
and memory is the peak of the largest process. The corpus's index and archive are made anew, and
the turn and commit that are added to it are taken out again.
"""

import argparse
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from eval.shapes import turn_rows
from lore_why.queries.line_map.filling import LOCK
from lore_why.store.lock import exclusive

_READ_TRANSCRIPTS = """
import sys, orjson, pathlib
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        try:
            orjson.loads(line)
        except ValueError:
            pass
"""
_BRANCH = "refs/heads/benchmark"
_BLAMED = "cmd/entire/cli/explain.go"
_QUESTION = "why are hooks skipped when the session is idle"


class Bench:
    def __init__(self, corpus: Path, lore: str) -> None:
        self.repo, self.home, self._lore = corpus / "repo", corpus / "home", shlex.split(lore)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8"}
        self.env["LORE_EMBEDDINGS"] = "off"
        self.megabytes = 0.0  # of the last command

    def time(self, *command: object, check: bool = True) -> float:
        started = time.perf_counter()
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(list(map(str, command)), env=self.env, cwd=self.repo, **silent)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        if check and status:
            sys.exit(f"{shlex.join(process.args)} failed.")
        per_megabyte = 1 << (20 if sys.platform == "darwin" else 10)
        self.megabytes = usage.ru_maxrss / per_megabyte
        return seconds

    def output(self, *command: str, stdin: str = "") -> str:
        options = {"env": self.env, "cwd": self.repo, "text": True, "input": stdin}
        return subprocess.check_output(command, **options).strip()

    def lore(self, *arguments: str) -> float:
        return self.time(*self._lore, *arguments)

    def start(self) -> float:
        return self.time(sys.executable, "-c", "pass")

    def floor(self) -> float:
        reading = self.time(sys.executable, "-c", _READ_TRANSCRIPTS, self.home)
        log = ("git", "log", "-p", "-U0", "-M", "--no-merges", "HEAD")
        return reading + self.time(*log, check=False)

    def cold_scan(self) -> float:
        for kept in (".lore", ".git/lore", "../home/.local/share/lore"):
            shutil.rmtree(self.repo / kept, ignore_errors=True)
        return self.lore("scan")

    def places(self) -> Iterator[str]:
        """Random lines of the source files at HEAD."""
        listing = self.output("git", "grep", "-Ic", "", "HEAD", "--", "*.go", "*.py", "*.ts")
        files = [row.removeprefix("HEAD:").rsplit(":", 1) for row in listing.split("\n")]
        chance = random.Random(1)
        while True:
            path, lines = chance.choices(files, [int(lines) for _, lines in files])[0]
            yield f"{path}:{chance.randint(1, int(lines))}"

    def first_ask(self) -> float:
        """It may leave the line map to a process of its own, which must not slow the next run."""
        seconds, megabytes = self.lore("ask", _QUESTION), self.megabytes
        time.sleep(0.5)
        with exclusive(self.repo / ".git/lore" / LOCK):
            self.megabytes = megabytes
        return seconds

    def after_cold_scan(self, run: Callable[[], float]) -> float:
        self.cold_scan()
        return run()

    def most_changed_file(self) -> str:
        if (self.repo / _BLAMED).exists():
            return _BLAMED
        changed = Counter(self.output("git", "log", "--format=", "--name-only").split("\n"))
        return next(path for path, _ in changed.most_common() if (self.repo / path).is_file())

    @contextmanager
    def growing(self) -> Iterator[Callable[..., float]]:
        """Gives a function that adds a turn to the median session, commits it, and runs lore."""
        files = sorted(self.home.glob(".claude/projects/*/*.jsonl"), key=os.path.getsize)
        transcript = files[len(files) // 2]
        size, head = transcript.stat().st_size, (self.repo / ".git/HEAD").read_bytes()
        self.output("git", "update-ref", _BRANCH, "HEAD")
        self.output("git", "symbolic-ref", "HEAD", _BRANCH)
        try:
            yield partial(self._grow, transcript)
        finally:
            os.truncate(transcript, size)
            (self.repo / ".git/HEAD").write_bytes(head)
            self.output("git", "update-ref", "-d", _BRANCH)

    def _grow(self, transcript: Path, *arguments: str) -> float:
        name = f"added_{uuid.uuid4().hex}"
        code = "".join(f"{name}_{n} = compute({n})\n" for n in range(20))
        with transcript.open("a") as file:
            for row in turn_rows(self.repo, name, code, "the benchmark", time.time()):
                print(json.dumps(row), file=file)
        commit = (
            f"commit {_BRANCH}\ncommitter Benchmark <> {int(time.time())} +0000\ndata 3\nAdd\n"
            f"from {_BRANCH}^0\nM 644 inline {name}\ndata {len(code)}\n{code}"
        )
        self.output("git", "fast-import", "--quiet", stdin=commit)
        return self.lore(*arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--lore", default=str(Path(sys.executable).with_name("lore")))
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND")
    args = parser.parse_args()
    bench = Bench(args.corpus.resolve(), args.lore)

    def measure(name: str, run: Callable[[], float], times: int, unit: str) -> None:
        """Each run follows one of its unit, since a shared machine's speed drifts."""
        units, seconds, megabytes = [], [], 0.0
        for _ in range(times):
            units.append(bench.floor() if unit == "floors" else bench.start())
            seconds.append(run())
            megabytes = max(megabytes, bench.megabytes)
        ratios = sorted(own / other for own, other in zip(seconds, units, strict=True))
        print(
            f"{name:22}{median(seconds):8.3f} s {megabytes:4.0f} MB {median(ratios):7.2f} {unit}"
            f" of {median(units):.3f} s ({ratios[0]:.2f} to {ratios[-1]:.2f})",
            flush=True,
        )

    bench.floor()  # fills the file cache
    many, places = 8 * args.runs, bench.places()
    measure("cold scan", bench.cold_scan, args.runs, "floors")
    measure("nothing new", lambda: bench.lore("scan"), args.runs, "floors")
    measure("why", lambda: bench.lore("why", next(places)), many, "starts")
    blame, report = (
        partial(bench.lore, "blame", bench.most_changed_file()),
        partial(bench.lore, "report"),
    )
    measure("first blame", blame, 1, "starts")
    measure("blame", blame, many, "starts")
    measure("first report", partial(bench.after_cold_scan, report), args.runs, "floors")
    measure("cold scan and ask", lambda: bench.cold_scan() + bench.first_ask(), args.runs, "floors")
    measure("first ask", partial(bench.after_cold_scan, bench.first_ask), 1, "floors")
    measure("ask", lambda: bench.lore("ask", _QUESTION), many, "starts")
    with bench.growing() as grow:
        for command in (["scan"], ["report"], ["ask", _QUESTION]):
            measure(f"commit, then {command[0]}", partial(grow, *command), args.runs, "floors")
    for name, _, command in (peer.partition("=") for peer in args.peer):
        words = shlex.split(command.replace("{repo}", shlex.quote(str(bench.repo))))
        for unit in ("floors", "starts"):
            measure(name, partial(bench.time, *words), args.runs, unit)


if __name__ == "__main__":
    main()
