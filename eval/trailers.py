"""How many of a repository's Lore trailers lore finds, and how many git does.

    python eval/trailers.py CLONE [--revision REV] [--verbose]

The reference count shares no code with lore: it is each commit's distinct lines that start with one
of the nine keys, once every literal \\n is a line break. A line is found if the reader returns a
trailer with its key and a value that starts with its text, since a value may go on below.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

from lore_why.language.trailers import read_trailers

NINE = "Constraint|Rejected|Confidence|Scope-risk|Reversibility|Directive|Tested|Not-tested|Related"
TARGET = 0.99


def commits(clone: str, revision: str) -> Iterator[tuple[str, str, str]]:
    """Each commit's id, message, and trailers according to git."""
    layout = "--format=%h%x00%B%x00%(trailers:only,unfold)"
    command = ["git", "-C", clone, "log", "-z", layout, revision, "--"]
    log = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if log.returncode:
        sys.exit(f"Cannot read {revision} in {clone}; give the path of a clone.")
    fields = log.stdout.decode("utf-8", "replace").split("\0")
    return zip(fields[::3], fields[1::3], fields[2::3], strict=False)


def keyed_lines(lines: Iterable[str]) -> list[str]:
    spaced = (" ".join(line.split()) for line in lines if re.match(f"(?:{NINE}):", line))
    return [re.sub("^Scope-risk: broad$", "Scope-risk: wide", line) for line in spaced]


def pair_up(present: set[str], reported: set[str]) -> tuple[set[str], set[str]]:
    """The lines missed, and the trailers left over. One trailer accounts for one line."""
    missed, left = set(), set(reported)
    for line in sorted(present, key=len, reverse=True):
        if matches := [trailer for trailer in left if trailer.startswith(line)]:
            left.remove(min(matches, key=len))
        else:
            missed.add(line)
    return missed, left


def measure(clone: str, revision: str, verbose: bool) -> Counter[str]:
    totals: Counter[str] = Counter()
    for sha, message, by_git in commits(clone, revision):
        lines = keyed_lines(message.replace("\\n", "\n").split("\n"))
        present = set(lines)
        by_lore = keyed_lines(f"{key}: {value}" for key, value in read_trailers(message))
        missed, extra = pair_up(present, set(by_lore))
        missed_by_git, _ = pair_up(present, set(keyed_lines(by_git.split("\n"))))
        totals.update(commits=1, lines=len(lines), distinct=len(present), extra=len(extra))
        totals.update(lore=len(present - missed), git=len(present - missed_by_git))
        for label, group in (("missed", missed), ("extra", extra)) if verbose else ():
            for line in sorted(group):
                print(f"{sha} {label} {line[:100]!r}")
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure the reading of Lore trailers.")
    parser.add_argument("clone")
    parser.add_argument("--revision", default="HEAD")
    parser.add_argument("--verbose", action="store_true", help="list every disagreement")
    options = parser.parse_args()
    totals = measure(options.clone, options.revision, options.verbose)
    print("{commits:,} commits, {lines:,} trailer lines, {distinct:,} distinct".format_map(totals))
    for reader in ("lore", "git") if totals["distinct"] else ():
        print(f"{reader:<4} finds {totals[reader]:,} ({totals[reader] / totals['distinct']:.2%})")
    print(f"lore also reports {totals['extra']:,} that the count lacks")
    return 0 if totals["lore"] >= TARGET * totals["distinct"] else 1


if __name__ == "__main__":
    sys.exit(main())
