"""Draws random attributed lines and prints `lore why` for each, for someone to read and judge.

    python eval/explanations.py --seed 7 -n 30 OUT...

Each OUT is a laid-out corpus, with `repo` and `home` in it. The lines are shared evenly between
them. Every strongly attributed line of a commit that has four or more letters or digits is as
likely as any other, and is asked about as of that commit.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

LEAST_CHARACTERS = 4


def lore(corpus, *arguments):
    command = [sys.executable, "-m", "lore_why", *arguments]
    env = {"PATH": os.environ["PATH"], "HOME": str(corpus / "home")}
    done = subprocess.run(command, cwd=corpus / "repo", env=env, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode()


def draw(corpus, size, generator):
    rows = map(json.loads, lore(corpus, "export", "--format", "jsonl").splitlines())
    lines = [
        (row["commit"], row["path"], number)
        for row in rows
        if row["tier"] == "strong"
        for first, last in row["lines"]
        for number in range(first, last + 1)
    ]
    generator.shuffle(lines)
    drawn = []
    for commit, path, number in lines:
        if len(drawn) == size:
            break
        show = ["git", "-C", corpus / "repo", "show", f"{commit}:{path}"]
        text = subprocess.run(show, capture_output=True).stdout.decode(errors="replace")
        line = "".join(text.split("\n")[number - 1 : number])
        if sum(map(str.isalnum, line)) < LEAST_CHARACTERS:
            continue
        # `why` looks through a commit that only moved the line, and may find no session beyond it.
        answer = lore(corpus, "why", f"{path}:{number}", "--rev", commit, "--json")
        if json.loads(answer)["attributions"]:
            drawn.append((commit, path, number))
    return drawn


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("-n", type=int, default=30, help="how many lines in all")
    parser.add_argument("--seed", type=int, required=True)
    options = parser.parse_args()
    generator, heights = random.Random(options.seed), []
    for position, corpus in enumerate(options.corpora):
        share = len(range(position, options.n, len(options.corpora)))
        for commit, path, number in draw(corpus, share, generator):
            answer = lore(corpus, "why", f"{path}:{number}", "--rev", commit)
            heights.append(answer.count("\n"))
            print(f"=== {len(heights)}. {corpus.name} at {commit[:7]}\n{answer}")
    if heights:
        middle = statistics.median(heights)
        print(f"{len(heights)} answers: {min(heights)} to {max(heights)} lines, median {middle:g}")


if __name__ == "__main__":
    main()
