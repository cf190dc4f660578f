"""Replays a corpus's real tool calls through guard, with only earlier history known.

    python -m eval.replay CORPUS [--show 50] [--seed 1]

Each session is replayed in a worktree at the commit that its work was built on, so every line there
was written before it. Its own edits are not applied. An accident is an edit that removed two or
more lines from before its session, which an edit of a later turn put back.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from lore_matcher.model import STRONG
from lore_parsers.codex.dialects import unwrap
from lore_parsers.records import timestamp
from lore_why.agents.evidence import present, tokens
from lore_why.agents.hooks import deliberate
from lore_why.agents.hooks.changes import Change
from lore_why.agents.hooks.touched import Touched
from lore_why.demo import own_home
from lore_why.git.history import commit_before
from lore_why.language.code import squeezed, telling_lines
from lore_why.queries.deliberate import at_head
from lore_why.queries.tracing import open_file
from lore_why.scan.run import scan
from lore_why.store.archive import Archive, slug
from lore_why.store.attributions import all_runs
from lore_why.store.commits import stored_commit
from lore_why.store.corrections import load_checkouts
from lore_why.store.edits import edit_summaries, stored_edit
from lore_why.store.sessions import own_sessions
from lore_why.store.workspace import Workspace


def calls_in(record):
    """Each is its id, time, tool and arguments."""
    if record.get("table") == "part" and (part := record["data"]).get("type") == "tool":
        started = (part["state"].get("time") or {}).get("start", 0) / 1000
        yield record["id"], started, part["tool"], part["state"].get("input")
    elif record.get("type") == "assistant" and isinstance(record["message"]["content"], list):
        for block in record["message"]["content"]:
            if block["type"] == "tool_use":
                yield (
                    record.get("uuid"),
                    timestamp(record["timestamp"]),
                    block["name"],
                    block["input"],
                )
    elif "payload" in record and (found := unwrap(record))[0].endswith("_call"):
        body = found[1]
        given = body.get("input") or json.loads(body.get("arguments") or "{}")
        yield body.get("call_id"), timestamp(record["timestamp"]), body.get("name", ""), given


def bases(workspace):
    """By session: what the branch of its first commit, or else HEAD's, had reached at its start."""
    first = {}
    for found in all_runs(workspace.db, STRONG):
        first.setdefault(found.run.session_id, found.sha)
    for session in own_sessions(workspace.db):
        commit = stored_commit(workspace.db, first.get(session.id, ""))
        start = commit.parents.partition(" ")[0] if commit else "HEAD"
        if base := start and commit_before(workspace.repo, start, int(session.started)):
            yield session.id, base


@contextmanager
def scratch_worktree(repo):
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder).resolve() / "tree"
        git(repo, "worktree", "add", "--detach", "--no-checkout", tree)
        try:
            yield tree
        finally:
            git(repo, "worktree", "remove", "--force", tree)


def git(folder, *words):
    return subprocess.run(["git", "-C", folder, *words], capture_output=True, check=False)


class Replay:
    def __init__(self, workspace, tree):
        self.workspace, self.tree = workspace, tree
        self.archive = Archive(workspace.private_folder)
        self.files, self.seen = self.archive.listing(), set()
        self.roots = sorted(load_checkouts(workspace.private_folder), key=len, reverse=True)
        self.edits, self.spoken_at, self.tokens = 0, 0, []
        self.warnings, self.accidents = [], {}

    def calls(self, session_id):
        found = []
        for name in self.files[slug(session_id)]:
            for record in self.archive.records(name):
                mirrored = (record.get("data") or {}).get("message") if "uuid" in record else None
                thread = f"{name} {record['data'].get('agentId')}" if mirrored else name
                for key, *call in calls_in(mirrored if isinstance(mirrored, dict) else record):
                    if (mark := (key, json.dumps(call[1:]))) not in self.seen:  # a fork's copy
                        self.seen.add(mark)
                        found.append((thread, *call))
        return sorted(found, key=lambda call: call[1])

    def session(self, session_id, here):
        told, spent = {}, 0
        for thread, moment, tool, given in self.calls(session_id):
            text = json.dumps(given)
            for root in self.roots:
                text = text.replace(root, "\0")
            given = json.loads(text.replace("\0", str(self.tree)))
            touched = Touched(tool, given, str(self.tree))
            paths = [x for x in touched.paths if x.startswith(f"{self.tree}/")]
            found = [
                x
                for path in paths
                for x in deliberate.cautions(here, touched, path, session_id, moment)
            ]
            heard = told.setdefault(thread, set())
            if said := deliberate.chosen(found, heard):
                block, advice = (
                    deliberate.block_of(said, heard),
                    deliberate.advice_on(said, is_stopped=False),
                )
                spent += tokens(f"{present(block)}\n{advice}")
                heard.update(deliberate.keys_of(said, heard))
                self.warnings += [(x, self.code_of(x, given)) for x in said]
            if any(x.startswith(f"{self.tree}/") for x in touched.changed()):
                self.edits += 1
                self.spoken_at += bool(said)
                for path in paths:
                    self.note_accident(here, session_id, touched, path, found, moment)
        self.tokens.append(spent)

    def code_of(self, caution, given):
        lines = (
            (self.tree / caution.path).read_text(errors="replace").split("\n")
            if caution.lines
            else []
        )
        return " | ".join(lines[n - 1].strip() for n in caution.lines)[:240] or str(given)[-240:]

    def note_accident(self, here, session_id, touched, path, found, moment):
        name = here.relative_path(path)
        later = [x for x in self.edits_to.get(name, ()) if x[0] > moment]
        if not (later and Path(path).is_file()):
            return
        file = open_file(here, name)
        gone = [file.lines[n - 1] for n in Change(touched, path, file.lines).gone]
        lost = {x for x in telling_lines(name, gone) if Counter(map(squeezed, file.lines))[x] == 1}
        own_turn = later[0][1]
        back = {x for _, turn, added in later if turn != own_turn for x in added & lost}
        back -= {x for _, turn, added in later if turn == own_turn for x in added}  # only moved
        if len(back) >= 2:
            warned = any(squeezed(file.lines[n - 1]) in back for x in found for n in x.lines)
            self.accidents[session_id, name] = self.accidents.get((session_id, name)) or warned

    def read_edits(self):
        """By file, in order: each edit's time, its turn, and the lines that it brought."""
        db, self.edits_to = self.workspace.db, {}
        for edit in sorted(edit_summaries(db), key=lambda edit: edit.time):
            hunks = stored_edit(db, edit.id).hunks
            added = {squeezed(x) for hunk in hunks for x in hunk.added}
            added -= {squeezed(x) for hunk in hunks for x in hunk.removed}
            self.edits_to.setdefault(edit.path, []).append((edit.time + 1, edit[1:3], added))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print so many warnings")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    corpus = args.corpus.resolve()
    at_head.SPARE_SECONDS = math.inf  # as after the background has done its work
    with own_home(corpus), Workspace(corpus / "repo") as workspace:
        scan(workspace)
        with scratch_worktree(workspace.root) as tree:
            replay = Replay(workspace, tree)
            replay.read_edits()
            for session_id, base in bases(workspace):
                if not git(tree, "checkout", "--force", "--detach", base).returncode:
                    with Workspace(tree) as here:
                        replay.session(session_id, here)
    figures = {
        "sessions": len(replay.tokens),
        "edits": replay.edits,
        "edits_spoken_at": replay.spoken_at,
        "median_tokens": statistics.median(replay.tokens),
        "most_tokens": max(replay.tokens),
        "warnings": Counter(
            f"{x.occasion}, {x.mark.get('ground', 'unwanted')}" for x, _ in replay.warnings
        ),
        "accidents_warned_of": [sum(replay.accidents.values()), len(replay.accidents)],
    }
    print(json.dumps(figures))
    for (session_id, name), warned in replay.accidents.items():
        print("accident", session_id[:8], name, "warned" * warned, file=sys.stderr)
    distinct = list({x.key: (x, code) for x, code in replay.warnings}.values())
    for each, code in random.Random(args.seed).sample(distinct, min(args.show, len(distinct))):
        heading = f"{each.occasion}, weight {each.mark.get('weight')}: {code}"
        print(f"\n{heading}\n{deliberate.block_of([each], ())}")


if __name__ == "__main__":
    main()
