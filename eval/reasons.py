"""Fits the ranking behind "Because", and scores `why` on lines whose reasons are labelled.

    python -m eval.reasons score CORPORA [--part held-out] [--misses]
    python -m eval.reasons fit CORPORA [--write]
    python -m eval.reasons digest LABELS.jsonl PART

CORPORA has a folder OWNER-NAME for each corpus, laid out by `python -m eval.corpus lay`.
The lines in reason_labels.jsonl are model-labelled. Their phrases are other people's words, so
each is kept as its length and digest; `digest` makes such rows from rows with the phrases.
`fit` needs numpy. It never sees the held-out part, and reports on each corpus with weights that
were fitted to the others.
"""

import argparse
import hashlib
import json
import os
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from uuid import uuid4

from lore_why.explain import weights
from lore_why.explain.origin import request_features
from lore_why.explain.scene import Scene
from lore_why.explain.wording import request_text
from lore_why.queries.tracing import open_file, trace_lines
from lore_why.queries.why import code_around
from lore_why.store.workspace import Workspace

LABELS = Path(__file__).with_name("reason_labels.jsonl")
MAX_LINES = 30
PENALTY = 0.012  # on the square of each weight


def letters(text):
    return re.sub(r"[\W_]+", "", text.casefold())


def digest(plain):
    return f"{len(plain)}:{hashlib.blake2b(plain.encode(), digest_size=6).hexdigest()}"


def quotes(text, phrases):
    plain, sizes = letters(text), {int(phrase.partition(":")[0]) for phrase in phrases}
    spans = ((at, size) for size in sizes for at in range(len(plain) - size + 1))
    return any(digest(plain[at : at + size]) in phrases for at, size in spans)


def labels_of(corpora, parts):
    for label in map(json.loads, LABELS.read_text().splitlines()):
        if label["part"] in parts:
            yield label, corpora.resolve() / label["corpus"].replace("/", "-")


def lore(corpus, *words, stdin=""):
    env = {"PATH": os.environ["PATH"], "HOME": str(corpus / "home"), "LANG": "C.UTF-8"}
    command = [sys.executable, "-m", "lore_why", *words]
    options = {"cwd": corpus / "repo", "env": env, "capture_output": True, "text": True}
    return subprocess.run(command, input=stdin, check=True, **options).stdout


def warning_on_removing(corpus, place):
    path, _, number = place.rpartition(":")
    lines, at = (corpus / "repo" / path).read_text("utf-8").split("\n"), int(number) - 1
    near = range(max(at - 2, 0), min(at + 3, len(lines)))
    edit = {"file_path": path, "old_string": "\n".join(lines[n] for n in near)}
    edit["new_string"] = "\n".join(lines[n] for n in near if n != at)
    call = {"session_id": str(uuid4()), "cwd": str(corpus / "repo"), "tool_name": "Edit"}
    said = lore(corpus, "guard", "--hook", stdin=json.dumps(call | {"tool_input": edit}))
    return said and json.loads(said)["hookSpecificOutput"]["additionalContext"]


def score(corpora, parts, misses):
    tally, heights = defaultdict(list), []
    for label, corpus in labels_of(corpora, parts):
        shown = lore(corpus, "why", label["place"])
        credits = json.loads(lore(corpus, "why", label["place"], "--json"))["attributions"]
        best, found = credits[0] if credits else {}, {}
        because = best.get("because")
        heights.append(shown.count("\n"))
        if label["request"]:
            found["request"] = quotes(best.get("prompt", ""), label["request"])
        if label["reason"]:
            found["reason_shown"] = quotes(shown, label["reason"]) and heights[-1] <= MAX_LINES
            found["because_right"] = bool(because) and quotes(because["text"], label["reason"])
        else:
            found["admits_no_reason"] = bool(best) and because is None
            found["guard_quiet"] = not warning_on_removing(corpus, label["place"])
        if label["fence"]:
            warning = warning_on_removing(corpus, label["place"])
            found["fence_told"] = quotes(warning, label["reason"])
        for figure, right in found.items():
            tally[figure].append(right)
            if misses and not right:
                print(figure, corpus.name, label["place"], file=sys.stderr)
    figures = {figure: [sum(each), len(each)] for figure, each in sorted(tally.items())}
    print(json.dumps(figures | {"median_lines": statistics.median(heights)}))


def examples_of(label, corpus):
    """For the reason and for the request: each candidate's features, and which ones are right."""
    os.environ["HOME"] = str(corpus / "home")
    path, _, number = label["place"].rpartition(":")
    with Workspace(corpus / "repo") as workspace:
        file = open_file(workspace, path)
        [trace] = trace_lines(workspace, file, range(int(number), int(number) + 1))
        if not trace.run:
            return {}
        scene = Scene.of_edit(workspace.db, trace.run.edit_id)
        found, none = scene.ranker.features(code_around(workspace, file, trace, *[trace.line] * 2))
        reasons = [(x, quotes(each.quote.text, label["reason"])) for each, x in found]
        requests = [
            (x, quotes(request_text(scene.turns, each, scene.topic), label["request"]))
            for each, x in request_features(scene.turns, scene.nearest, scene.edit, scene.topic)
        ]
    return {"REASON": [*reasons, (none, not label["reason"])], "REQUEST": requests}


def fitted(examples, size):
    """Maximises the chance given to any right answer, by gradient ascent with momentum."""
    import numpy as np

    usable = [(rows, right) for rows, right in examples if right.any()]
    found, speed = np.zeros(size), np.zeros(size)
    for _ in range(400):
        slope = -2 * PENALTY * found
        for rows, right in usable:
            odds = np.exp((scores := rows @ found) - scores.max())
            wanted = odds * right
            slope += (wanted / wanted.sum() - odds / odds.sum()) @ rows / len(usable)
        speed = 0.9 * speed + 0.05 * slope
        found += speed
    return found


def fit(corpora, write):
    import numpy as np

    labelled = labels_of(corpora, ("given", "training"))
    found = [(label["corpus"], examples_of(label, corpus)) for label, corpus in labelled]
    text = '"""Written by `python -m eval.reasons fit`."""\n'
    for model, report in (("REASON", report_reasons), ("REQUEST", report_requests)):
        cases = [(corpus, each[model]) for corpus, each in found if each.get(model)]
        names = sorted({name for _, case in cases for row, _ in case for name in row})
        examples = defaultdict(list)
        for corpus, case in cases:
            rows = np.array([[row.get(name, 0) for name in names] for row, _ in case], float)
            examples[corpus].append((rows, np.array([right for _, right in case])))
        outcomes = []
        for left_out, tests in examples.items():
            others = [x for corpus, each in examples.items() if corpus != left_out for x in each]
            values = fitted(others, len(names))
            outcomes += [(np.exp(rows @ values), right) for rows, right in tests]
        report(outcomes)
        values = fitted([x for each in examples.values() for x in each], len(names))
        rows = "".join(f'    "{x}": {y:.2f},\n' for x, y in zip(names, values, strict=True))
        text += f"\n{model}: dict[str, float] = {{\n{rows}}}\n"
    if write:
        Path(weights.__file__).write_text(text)


def report_reasons(outcomes):
    places, unexplained = [], []  # each with the chance that was given to there being no reason
    for odds, right in outcomes:
        order = (-odds[:-1]).argsort()
        place = next((n for n, at in enumerate(order, 1) if right[at]), len(odds) + 99)
        (unexplained if right[-1] else places).append((place, odds[-1] / odds.sum()))
    tops = {n: sum(place <= n for place, _ in places) for n in (1, 2, 3, 4, 5)}
    print(f"Of {len(places)} reasons, among the first N: {tops}")
    for doubt in (0.3, 0.4, 0.5, 0.6, 0.7):
        right = sum(place == 1 and chance < doubt for place, chance in places)
        admits = sum(chance >= doubt for _, chance in unexplained)
        print(f"  with a doubt of {doubt}: {right} right, {admits} of {len(unexplained)} admitted")


def report_requests(outcomes):
    chosen = sum(right[odds.argmax()] for odds, right in outcomes)
    nearest, possible = (sum(test(x) for _, x in outcomes) for test in (lambda x: x[0], any))
    print(f"Of {len(outcomes)} requests: {chosen} chosen, {nearest} nearest, {possible} possible")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=["score", "fit", "digest"])
    parser.add_argument("path", type=Path)
    parser.add_argument("name", nargs="?", help="the part that `digest` puts the rows in")
    parser.add_argument("--part", nargs="+", default=["given", "training"])
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--write", action="store_true")
    given = parser.parse_args()
    if given.what == "score":
        score(given.path, given.part, given.misses)
    elif given.what == "fit":
        fit(given.path, given.write)
    else:
        for label in map(json.loads, given.path.read_text().splitlines()):
            phrases = {x: [digest(letters(y)) for y in label[x]] for x in ("request", "reason")}
            print(json.dumps({"part": given.name, **label, **phrases}))
