"""How often `remind` speaks when a prompt touches a note, and how often when none does.

    python eval/remind.py [--set tuning|held-out] [--misses] [CORPUS...]

remind_prompts.jsonl has notes, each with model-written prompts that touch it and prompts that only
share a word with it. A CORPUS is a folder with a scanned `repo` and its `home`. Its real prompts
are about other matters, so the share that gets a reminder shows how chatty it is.
"""

import argparse
import json
import os
from pathlib import Path

from lore_why.agents.hooks.remind import best_for
from lore_why.queries.sessions import conversation, list_sessions
from lore_why.store.workspace import Workspace

LABELS = Path(__file__).with_name("remind_prompts.jsonl")


def real_prompts(corpus: Path) -> set[str]:
    os.environ["HOME"] = str(corpus / "home")
    with Workspace(corpus / "repo") as workspace:
        sessions = [conversation(workspace, x.session_id) for x in list_sessions(workspace)]
    turns = (turn for session in sessions for turn in session.turns)
    return {x.text for turn in turns for x in turn.entries if x.role == "prompt" and not x.subagent}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--set", choices=("tuning", "held-out"), default="held-out")
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    notes = [json.loads(line) | {"anchors": []} for line in LABELS.read_text().splitlines()]
    missed = [
        x[args.set]["touches"] for x in notes if x not in best_for(x[args.set]["touches"], notes)
    ]
    chatter = [x[args.set]["does not"] for x in notes if best_for(x[args.set]["does not"], notes)]
    print(f"touches a note, and is reminded of it: {len(notes) - len(missed)}/{len(notes)}")
    print(f"only shares a word, and is reminded: {len(chatter)}/{len(notes)}")
    for corpus in args.corpora:
        prompts = real_prompts(corpus)
        reminded = [x for x in prompts if best_for(x, notes)]
        print(f"{corpus.name}: {len(reminded)}/{len(prompts)} real prompts are reminded")
    if args.misses:
        print(*missed, "", *chatter, sep="\n")


if __name__ == "__main__":
    main()
