"""Checks lore's interchange formats against other people's files.

    python -m eval.git_ai notes CLONE        # a clone of git-ai-project/git-ai with refs/notes/ai
    python -m eval.git_ai traces REPO README # a scanned repository, and cursor/agent-trace's README

The second needs `jsonschema[format-nongpl]`.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from lore_why.export.agent_trace import trace_records
from lore_why.git.notes import REF, read_note
from lore_why.git.objects import Blobs
from lore_why.git.repository import Repository
from lore_why.git.trees import files_at
from lore_why.queries.git_ai.authorship import UnreadableNoteError, parse, serialize
from lore_why.store.workspace import Workspace


def check_notes(clone: str) -> bool:
    repo, counts = Repository.find(clone), Counter[str]()
    with Blobs(repo) as blobs:
        for name in files_at(repo, REF):
            counts["notes"] += 1
            try:
                note = parse(read_note(blobs, name.replace("/", "")) or b"")
            except UnreadableNoteError as error:
                print(f"{name}: {error}")
                continue
            keys = [entry.key for entries in note.files.values() for entry in entries]
            counts["parsed"] += 1
            counts["equal after writing and parsing again"] += (
                parse(serialize(note).encode()) == note
            )
            counts["entries"] += len(keys)
            counts["entries with their record in the note"] += sum(
                map(bool, map(note.record, keys))
            )
    for label, number in counts.items():
        print(f"{number:>9,} {label}")
    return counts["parsed"] == counts["notes"]


def check_traces(repo: str, readme: str) -> bool:
    from jsonschema import Draft202012Validator as Validator

    blocks = re.findall(r"```json\n(.*?)```", Path(readme).read_text("utf-8"), re.DOTALL)
    schema = json.loads(next(block for block in blocks if '"$schema"' in block))
    validator = Validator(schema, format_checker=Validator.FORMAT_CHECKER)
    missing = {"uuid", "date-time", "uri"} - Validator.FORMAT_CHECKER.checkers.keys()
    if missing:
        sys.exit(f"Install jsonschema[format-nongpl] to check {', '.join(sorted(missing))}.")
    with Workspace(repo) as workspace:
        errors = [next(validator.iter_errors(x), None) for x in trace_records(workspace)]
    for error in filter(None, errors):
        print(f"{error.json_path}: {error.message}")
    print(f"{errors.count(None):,} of {len(errors):,} records are valid")
    return not any(errors)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["notes", clone]:
            sys.exit(not check_notes(clone))
        case ["traces", repo, readme]:
            sys.exit(not check_traces(repo, readme))
    sys.exit(__doc__)
