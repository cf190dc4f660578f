"""Whether a teammate's fresh clone answers `why` as the author's does, and what the refs weigh.

    python eval/share.py CORPUS [--lines N] [--seed N] [--show N]

CORPUS is a folder that `python -m eval.corpus lay` wrote. Its repository shares with a new bare
remote, and a clone of that pulls in an empty home. Lines are drawn at random from the files at HEAD
that sessions edited, until N of them have an attribution on the author's side. Then up to 100
branches that were merged are squashed, and the two sides are compared on those commits too.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lore_why.privacy.homes import HomeFilter
from lore_why.queries.why import why
from lore_why.store.corrections import load_checkouts
from lore_why.store.workspace import Workspace

IDENTITY = {"GIT_AUTHOR_NAME": "Author", "GIT_AUTHOR_EMAIL": "author@example.com"}
IDENTITY |= {name.replace("AUTHOR", "COMMITTER"): value for name, value in IDENTITY.items()}
VERDICT = ("session_id", "agent", "turn", "date", "confidence", "via", "evidence")
SQUASHES = 100


class Side:
    def __init__(self, repo: Path, home: Path) -> None:
        self.repo, self.home = repo, home

    def enter(self) -> None:
        for name in [
            x for x in os.environ if x.startswith(("XDG_", "CLAUDE", "CODEX", "OPENCODE"))
        ]:
            del os.environ[name]
        os.environ.update(IDENTITY, HOME=str(self.home), USERPROFILE=str(self.home))

    def git(self, *arguments: object, stdin: bytes = b"", **env: str) -> bytes:
        self.enter()
        command = ["git", "-C", str(self.repo), *map(str, arguments)]
        return subprocess.check_output(command, input=stdin, env={**os.environ, **env})

    def lore(self, *arguments: object) -> tuple[str, dict[str, float]]:
        self.enter()
        command = [sys.executable, "-m", "lore_why", *map(str, arguments), "--repo", str(self.repo)]
        began, used = time.monotonic(), sum(os.times()[2:4])
        output = subprocess.check_output(command).decode()
        cost = {"wall": time.monotonic() - began, "cpu": sum(os.times()[2:4]) - used}
        return output, {name: round(seconds, 1) for name, seconds in cost.items()}

    def answer(self, path: str, line: int) -> dict[str, Any]:
        self.enter()
        with Workspace(self.repo) as workspace:
            return asdict(why(workspace, path, line))

    def strong_lines(self, commits: set[str]) -> set[tuple[str, str, int, str]]:
        rows = map(json.loads, self.lore("export", "--format", "jsonl")[0].splitlines())
        return {
            (row["commit"], row["path"], line, row["session_id"])
            for row in rows
            if row["tier"] == "strong" and row["commit"] in commits
            for first, last in row["lines"]
            for line in range(first, last + 1)
        }


def compare_answers(author: Side, teammate: Side, options: argparse.Namespace) -> Counter[str]:
    author.enter()
    with Workspace(author.repo) as workspace:
        edited = {path for (path,) in workspace.db.execute("SELECT path FROM attributions")}
        scrub = HomeFilter(load_checkouts(workspace.private_folder))
    files = sorted(edited.intersection(author.git("ls-files", "-z").decode().split("\0")))
    places = [(x, n + 1) for x in files for n in range((author.repo / x).read_bytes().count(b"\n"))]
    random.Random(options.seed).shuffle(places)
    totals: Counter[str] = Counter()
    while places and totals["attributed"] < options.lines:
        place = places.pop()
        own, theirs = author.answer(*place), teammate.answer(*place)
        if not own["attributions"]:
            totals.update(unattributed=1, unattributed_for_both=int(not theirs["attributions"]))
            continue
        mine, other = own["attributions"][0], (theirs["attributions"] or [{}])[0]
        excerpts = [{**each, "text": scrub(each["text"])} for each in mine["excerpts"]]
        same = {
            "same_commit": own["commit"] == theirs["commit"],
            "same_verdict": all(mine[name] == other.get(name) for name in VERDICT),
            "same_prompt": scrub(mine["prompt"]) == other.get("prompt"),
            "same_excerpts": excerpts == other.get("excerpts"),
        }
        totals.update({name: int(value) for name, value in same.items()}, attributed=1)
        totals["same_in_all"] += all(same.values())
        if not all(same.values()) and totals["attributed"] - totals["same_in_all"] <= options.show:
            print(place, same, file=sys.stderr)
    return totals


def compare_lines(author: Side, teammate: Side, commits: set[str]) -> dict[str, int]:
    own, theirs = author.strong_lines(commits), teammate.strong_lines(commits)
    both = len(own & theirs)
    return {"commits": len(commits), "author": len(own), "teammate": len(theirs), "both": both}


def squash_merges(author: Side) -> set[str]:
    """For each of the latest merges, the commit that the forge's squash would have made."""
    log = ("log", "--merges", "--first-parent", f"-{SQUASHES}", "--format=%H %ct")
    squashed = set()
    for sha, moment in map(str.split, author.git(*log).decode().splitlines()):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{moment} +0000")
        commit = ("commit-tree", "-p", f"{sha}^", "-m", "Squashed", f"{sha}^{{tree}}")
        squashed.add(author.git(*commit, stdin=b"", **dates).decode().strip())
    return squashed


def measure(author: Side, scratch: Path, options: argparse.Namespace) -> dict[str, object]:
    remote, teammate = Side(scratch / "remote.git", scratch), Side(scratch / "clone", scratch)
    author.git("clone", "-q", "--bare", "--shared", author.repo, remote.repo)
    author.lore("scan")
    push = ("share", "push", "--yes", "--json", "--remote", remote.repo)
    output, first_push = author.lore(*push)
    pushed, second_push = json.loads(output), author.lore(*push)[1]
    remote.git("clone", "-q", "--shared", remote.repo, teammate.repo)
    pull = teammate.lore("share", "pull")[1]
    pack = remote.git(
        "pack-objects", "-q", "--revs", "--stdout", stdin=f"{pushed['ref']}\n".encode()
    )
    commits = set(remote.git("rev-list", "--branches").decode().split())
    report = {
        "sessions": len(pushed["sessions"]),
        "transcript_bytes": sum(x.stat().st_size for x in author.home.rglob("*") if x.is_file()),
        "record_bytes": sum(session["size"] for session in pushed["sessions"]),
        "packed_bytes": len(pack),
        "seconds": {"first_push": first_push, "second_push": second_push, "pull": pull},
        "why": compare_answers(author, teammate, options),
        "strong_lines": compare_lines(author, teammate, commits),
    }
    squashed = squash_merges(author)
    branches = {f"refs/heads/squashed/{sha}": sha for sha in squashed}
    try:
        for side in (author, teammate):
            updates = "".join(f"update {ref} {sha}\n" for ref, sha in branches.items())
            side.git("update-ref", "--stdin", stdin=updates.encode())
            side.lore("scan")
        return report | {"strong_lines_squashed": compare_lines(author, teammate, squashed)}
    finally:
        fetched = author.git("for-each-ref", "--format=%(refname)", "refs/lore").decode().split()
        removals = "".join(f"delete {ref}\n" for ref in (*branches, *fetched))
        author.git("update-ref", "--stdin", stdin=removals.encode())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--lines", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=0, help="print this many disagreements")
    options = parser.parse_args()
    corpus = options.corpus.resolve()
    if not (corpus / "repo/.git").is_dir():
        sys.exit(f"{corpus} holds no repo/; make it with `python -m eval.corpus lay`.")
    with tempfile.TemporaryDirectory() as scratch:
        report = measure(Side(corpus / "repo", corpus / "home"), Path(scratch), options)
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
