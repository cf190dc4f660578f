"""Score lore on a real repository whose true commit-to-session links are known.

Projects that use the Entire CLI publish their agents' transcripts on the branch
entire/checkpoints/v1, and a git hook stamps each commit with an Entire-Checkpoint trailer
as it is made. That record owes nothing to content matching, so it serves as the label.

    python -m eval.corpus lay GIT_DIR OUT [--branch B] [--as-recorded] [--withhold] [--all-agents]
    python -m eval.corpus score OUT [--lore CMD | --rows FILE] [--show N] [--agent ID]

`lay` writes OUT/repo (the code, without the checkpoints), OUT/home (each transcript where
its agent would keep it) and OUT/labels.json. `score` runs `lore scan` and `lore export`
with HOME=OUT/home and prints the figures as JSON. docs/accuracy.md defines them.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from eval.laying import lay, session_key

BANDS = ((1, "1.0"), (0.9, "0.9-0.99"), (0.8, "0.8-0.89"), (0, "weak"))


def run_lore(out: Path, command: str) -> tuple[list[dict], float]:
    """A cold scan that can see OUT/home and nothing else, then the exported rows."""
    repo = out / "repo"
    for kept in (repo / ".lore", repo / ".git/lore", out / "home/.local/share/lore"):
        shutil.rmtree(kept, ignore_errors=True)
    env = {"PATH": os.environ["PATH"], "HOME": str(out / "home"), "LANG": "C.UTF-8"}

    def lore(*args: str) -> bytes:
        argv = [*shlex.split(command), *args, "--repo", str(repo)]
        return subprocess.run(argv, env=env, check=True, stdout=subprocess.PIPE).stdout

    start = time.perf_counter()
    lore("scan")
    seconds = time.perf_counter() - start
    return [json.loads(row) for row in lore("export", "--format", "jsonl").splitlines()], seconds


def figures(labels: dict, rows: list[dict], show: int = 0) -> dict:
    strong = defaultdict(list)
    for row in sorted(rows, key=lambda r: -r["confidence"]):
        if row["tier"] == "strong":
            strong[row["commit"]].append(row)
    withheld, count, misses = set(labels["withheld"]), defaultdict(int), []
    for commit, label in labels["commits"].items():
        truth, owners = set(label["sessions"]), {}
        for row in strong[commit]:
            for first, last in row["lines"]:
                for number in range(first, last + 1):
                    owners.setdefault((row["path"], number), session_key(row["session_id"]))
        said = [owners.get((path, number)) for path, number, _ in label["lines"]]
        typed = [s for s, (_, _, was_typed) in zip(said, label["lines"], strict=True) if was_typed]
        right = sum(s in truth for s in said)
        wrong = sum(s is not None for s in said) - right
        if truth <= withheld:
            count["orphans"] += 1
            count["orphans_claimed"] += wrong > 0
            count["orphan_share"] += wrong / len(said)
        elif not truth & withheld:
            count["commits"] += 1
            count["found"] += any(session_key(r["session_id"]) in truth for r in strong[commit])
            count["right"] += right / len(said)
            count["wrong"] += wrong / len(said)
            if len(typed) >= max(3, len(said) / 2):
                recall = sum(s in truth for s in typed) / len(typed)
                count["provable"] += 1
                count["typed_right"] += recall
                misses.append((1 - recall, len(said), commit, right, wrong))
    for _, total, commit, right, wrong in sorted(misses, reverse=True)[:show]:
        print(f"{commit[:10]} {total} lines: {right} right, {wrong} other", file=sys.stderr)

    def ratio(part: float, whole: float) -> float | None:
        return round(part / whole, 4) if whole else None

    return {
        "commits": count["commits"],
        "commit_recall": ratio(count["found"], count["commits"]),
        "line_coverage": ratio(count["right"], count["commits"]),
        "line_precision": ratio(count["right"], count["right"] + count["wrong"]),
        "provable": count["provable"],
        "typed_recall": ratio(count["typed_right"], count["provable"]),
        "orphans": count["orphans"],
        "orphan_lines_claimed": ratio(count["orphan_share"], count["orphans"]),
    }


def precision_by_band(labels: dict, rows: list[dict]) -> dict:
    """Over all credited lines, weak ones too: how many there are, and the share that is right."""
    count = defaultdict(lambda: [0, 0])
    for row in rows:
        label = labels["commits"].get(row["commit"])
        if label and set(label["sessions"]).isdisjoint(labels["withheld"]):
            credited = {n for first, last in row["lines"] for n in range(first, last + 1)}
            lines = sum(path == row["path"] and n in credited for path, n, _ in label["lines"])
            band = count[next(name for least, name in BANDS if row["confidence"] >= least)]
            band[0] += lines
            band[1] += lines * (session_key(row["session_id"]) in label["sessions"])
    return {
        name: {"lines": count[name][0], "precision": round(count[name][1] / count[name][0], 4)}
        for _, name in BANDS
        if count[name][0]
    }


def score(args: argparse.Namespace) -> None:
    out, seconds = args.out.resolve(), None
    if args.rows:
        rows = [json.loads(row) for row in args.rows.read_text().splitlines()]
    else:
        rows, seconds = run_lore(out, args.lore)
    labels = json.loads((out / "labels.json").read_text())
    if args.agent:
        labels["commits"] = {
            commit: label
            for commit, label in labels["commits"].items()
            if args.agent in map(labels["agents"].get, label["sessions"])
        }
    result = {**figures(labels, rows, args.show), "bands": precision_by_band(labels, rows)}
    print(json.dumps({**result, "scan_seconds": seconds and round(seconds, 2)}))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    sub = commands.add_parser("lay")
    sub.add_argument("git_dir", type=Path)
    sub.add_argument("out", type=Path)
    sub.add_argument("--branch", help="label this branch instead of the default one")
    sub.add_argument("--as-recorded", action="store_true", help="keep the authors' own paths")
    sub.add_argument("--withhold", action="store_true", help="leave out half of the sessions")
    sub.add_argument("--all-agents", action="store_true", help="also Pi, Gemini and Copilot CLI")
    sub.set_defaults(run=lay)
    sub = commands.add_parser("score")
    sub.add_argument("out", type=Path)
    sub.add_argument("--lore", default="lore", help="the command to score")
    sub.add_argument("--rows", type=Path, help="score these exported rows instead")
    sub.add_argument("--show", type=int, default=0, help="list the N worst commits")
    sub.add_argument("--agent", help="only the commits linked to a session of this agent")
    sub.set_defaults(run=score)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
