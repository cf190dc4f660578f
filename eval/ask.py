"""How often `ask` finds the right source, and how often it says that there is none.

    python eval/ask.py CORPORA [--mode text|embeddings] [--set NAME] [--misses]

CORPORA has a folder for each corpus that ask_questions.jsonl names, with its scanned `repo` and its
`home`. The questions are model-labelled. A right source is the session or commit that the question
was written from, or one that shares its lines: a commit of that turn, a session of that commit.
"""

import argparse
import json
import os
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from lore_why.search.ask import Result, ask
from lore_why.search.meaning.setup import Mode, model_folder
from lore_why.store.workspace import Workspace

QUESTIONS = Path(__file__).with_name("ask_questions.jsonl")
SETS = ("tuning", "held-out", "details", "extra", "long", "fresh")
Question = dict[str, Any]


def is_right(result: Result, question: Question, *, same_turn: bool = False) -> bool:
    if result.commit:
        return result.commit.startswith(tuple(question["commits"]))
    if same_turn:
        return f"{result.session_id}:{result.turn}" in question["turns"]
    return any(turn.rpartition(":")[0] == result.session_id for turn in question["turns"])


def outcomes(question: Question, results: list[Result]) -> dict[str, bool]:
    if not question["turns"] and not question["commits"]:
        return {"nothing found, of those with no answer": not results}
    right = [is_right(result, question) for result in results]
    language = "in English" if question["language"] == "en" else "in other languages"
    return {
        "right source in the top five": any(right),
        f"  {language}": any(right),
        "  and the very turn": any(is_right(x, question, same_turn=True) for x in results),
        "right source first": any(right[:1]),
        "nothing found, of those with an answer": not results,
    }


def results_for(question: Question, corpora: Path, mode: str, weak: bool) -> list[Result]:
    folder = corpora / question["corpus"]
    os.environ["HOME"] = os.environ["USERPROFILE"] = str(folder / "home")
    with Workspace(folder / "repo") as workspace:
        wanted: Mode = "on" if mode == "embeddings" else "off"
        answer = ask(workspace, question["question"], limit=5, embeddings=wanted, include_weak=weak)
    if answer.warnings:
        sys.exit(answer.warnings[0])
    return answer.results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--mode", choices=["text", "embeddings"], action="append")
    parser.add_argument("--set", choices=SETS, action="append")
    parser.add_argument("--misses", action="store_true", help="list the questions missed")
    parser.add_argument("--include-weak", action="store_true", help="measure the ranking alone")
    options = parser.parse_args()
    # One copy of the model serves every corpus, although each has a home of its own.
    os.environ["XDG_STATE_HOME"] = str(model_folder().parent.parent)
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    questions = [json.loads(row) for row in QUESTIONS.read_text("utf-8").splitlines()]
    for mode in options.mode or ("text", "embeddings"):
        for part in options.set or SETS:
            print(f"{mode}, {part}")
            figures = defaultdict(list)
            for question in (x for x in questions if x["set"] == part):
                results = results_for(
                    question, options.corpora.resolve(), mode, options.include_weak
                )
                found = outcomes(question, results)
                for name, passed in found.items():
                    figures[name].append(passed)
                if options.misses and not next(iter(found.values())):
                    print(f"  missed in {question['corpus']}: {question['question']}")
            for name, passes in figures.items():
                share = sum(passes) / len(passes)
                print(f"  {name:<42}{sum(passes):>3}/{len(passes):<3} {share:.0%}")


if __name__ == "__main__":
    main()
