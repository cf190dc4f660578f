"""What redaction catches of gitleaks' rules, and what it hides in real code and transcripts.

    python -m eval.redaction forms GITLEAKS.toml [--verbose]
    python -m eval.redaction code REPO... [--verbose]

`forms` draws five secrets at random from each rule's own expression. A rule that needs a vendor's
name beside the secret gets the line `VENDOR_API_KEY=SECRET`, and the others stand in a sentence.
`code` redacts every text file of HEAD, and counts the lines that change.
"""

import argparse
import random
import string
import subprocess
import tomllib
from pathlib import Path
from re import _parser as syntax

from lore_why.privacy.redaction import Redactor

DRAWS = 5
BESIDE_A_NAME = r"[ \t\w.-]{0,20})[\s'"
CLASSES = {"DIGIT": string.digits, "WORD": string.ascii_letters + string.digits, "SPACE": " "}


def members(items) -> str:
    found = ""
    for kind, value in items:
        if kind is syntax.RANGE:
            found += "".join(map(chr, range(value[0], value[1] + 1)))
        elif kind is syntax.CATEGORY:
            found += CLASSES.get(str(value).removeprefix("CATEGORY_"), string.ascii_letters)
        elif kind is syntax.LITERAL:
            found += chr(value)
    negated = items[0][0] is syntax.NEGATE
    return "".join(x for x in string.printable if x not in found) if negated else found


def draw(items, chance: random.Random, groups: dict[int, str]) -> str:
    text = ""
    for kind, value in items:
        if kind is syntax.LITERAL:
            text += chr(value)
        elif kind is syntax.IN and members(value):
            text += chance.choice(members(value))
        elif kind in (syntax.ANY, syntax.NOT_LITERAL):
            text += chance.choice(string.ascii_letters)
        elif kind is syntax.BRANCH:
            text += draw(chance.choice(value[1]), chance, groups)
        elif kind is syntax.SUBPATTERN:
            text += groups.setdefault(value[0] or -len(groups) - 1, draw(value[3], chance, groups))
        elif kind in (syntax.MAX_REPEAT, syntax.MIN_REPEAT):
            least, most, inner = value
            times = chance.randint(least, min(most, least + 40)) if least else 0
            text += "".join(draw(inner, chance, groups) for _ in range(times))
    return text


def sample(rule: dict, chance: random.Random) -> tuple[str, str]:
    """A line, and the secret in it."""
    pattern = rule["regex"].replace("(?i)", "").replace("[[:alnum:]]", "[A-Za-z0-9]")
    groups: dict[int, str] = {}
    whole = draw(syntax.parse(pattern.replace(r"\z", "$")), chance, groups)
    secret = groups.get(rule.get("secretGroup", 1), "")
    secret = secret if len(secret) >= 8 else whole.strip()
    if BESIDE_A_NAME in pattern:
        return f"{rule['id'].split('-')[0].upper()}_API_KEY={secret}", secret
    return f"Try it with {whole} please", secret


def forms(config: Path, verbose: bool) -> None:
    rules = [rule for rule in tomllib.loads(config.read_text())["rules"] if "regex" in rule]
    chance, redactor, missed = random.Random(0), Redactor(), []
    for rule in rules:
        samples = [sample(rule, chance) for _ in range(DRAWS)]
        if left := [line for line, secret in samples if secret in redactor.text(line)]:
            missed.append(rule["id"])
            if verbose:
                print(f"{rule['id']} ({len(left)}): {left[0][:150]!r}")
    print(f"{len(rules) - len(missed)} of {len(rules)} rules; missed: {', '.join(missed)}")


def code(repos: list[Path], verbose: bool) -> None:
    redactor = Redactor()
    for repo in repos:
        listing = subprocess.run(
            ["git", "-C", repo, "ls-files", "-z"], capture_output=True, check=True
        )
        total, changed = 0, set()
        for path in (repo / name for name in listing.stdout.decode().split("\0")):
            if path.is_file() and b"\0" not in (data := path.read_bytes()):
                total += len(lines := data.split(b"\n"))
                pairs = zip(lines, redactor.plain(data).split(b"\n"), strict=True)
                changed |= {(old.strip(), new.strip()) for old, new in pairs if old != new}
        for old, new in sorted(changed) if verbose else ():
            print(f"  {old[:200]!r}\n    {new[:200]!r}")
        print(f"{repo}: {len(changed)} distinct lines change, of {total:,}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=["forms", "code"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--verbose", action="store_true")
    given = parser.parse_args()
    if given.what == "forms":
        forms(given.paths[0], given.verbose)
    else:
        code(given.paths, given.verbose)
