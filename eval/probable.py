"""How often `probable` names a session that is linked to the line's commit.

    python -m eval.probable CORPUS [-n LINES] [--seed N]

CORPUS is a folder laid out by `python -m eval.corpus lay`. Lines are drawn from HEAD, among those
with no attribution whose commit the corpus links to sessions.
"""

import argparse
import json
import os
import random
from collections import Counter
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.queries.files import blame_file
from lore_why.queries.why import why
from lore_why.store.workspace import Workspace


def unexplained(workspace, linked):
    for path in workspace.repo.text("ls-files", "-z").split("\0")[:-1]:
        try:
            lines = blame_file(workspace, path).lines
        except LoreError:
            continue
        wanted = [x for x in lines if x.commit in linked and not x.session_id and len(x.text) > 20]
        yield from ((path, each.line) for each in wanted)


def measure(corpus, size, seed):
    os.environ["HOME"] = str(corpus.resolve() / "home")
    linked = json.loads((corpus / "labels.json").read_text())["commits"]
    tally = Counter()
    with Workspace(corpus / "repo") as workspace:
        places = list(unexplained(workspace, linked))
        for path, line in random.Random(seed).sample(places, min(size, len(places))):
            answer = why(workspace, path, line)
            tally["asked"] += 1
            if found := answer.probable:
                tally["answered"] += 1
                tally["linked"] += found.session_id in linked[answer.commit.sha]["sessions"]
    print(json.dumps(tally))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-n", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    measure(given.corpus, given.n, given.seed)
