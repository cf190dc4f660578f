"""Every attribution, for other programs and for audits."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from lore_matcher.model import STRONG, Attribution
from lore_why.git.objects import Blobs
from lore_why.queries.commits import commit_info
from lore_why.queries.credit import SessionCredit
from lore_why.queries.crediting import Credits
from lore_why.queries.freshness import ensure_compared, ensure_scanned
from lore_why.store.attributions import all_runs, tier
from lore_why.store.sessions import all_sessions
from lore_why.store.workspace import Workspace
from lore_why.text import line_ranges

_SAMPLED_LINES = 4


@dataclass(slots=True)
class ExportRow:
    commit: str
    path: str
    session_id: str
    agent: str
    tier: str
    confidence: float
    lines: list[list[int]]


@dataclass(slots=True)
class Sample:
    commit: str
    subject: str
    path: str
    lines: list[list[int]]
    text: str
    attribution: SessionCredit


def export_rows(workspace: Workspace) -> Iterator[ExportRow]:
    """One row for each commit, file and session, with the mean confidence of its lines.

    Where a session has strong lines in a file, its weak ones there are left out: one row cannot
    call them weak without calling the others so too.
    """
    ensure_scanned(workspace)
    ensure_compared(workspace)
    agents = {session.id: session.agent for session in all_sessions(workspace.db)}
    for (sha, path), in_file in groupby(all_runs(workspace.db), lambda x: (x.sha, x.run.path)):
        by_session = sorted((each.run for each in in_file), key=lambda run: run.session_id)
        for session_id, group in groupby(by_session, lambda run: run.session_id):
            runs = list(group)
            runs = [run for run in runs if run.confidence >= STRONG] or runs
            lines = sum(run.last - run.first + 1 for run in runs)
            mean = round(sum((x.last - x.first + 1) * x.confidence for x in runs) / lines, 2)
            spans = line_ranges([(run.first, run.last) for run in runs])
            yield ExportRow(sha, path, session_id, agents[session_id], tier(mean), mean, spans)


def sample(workspace: Workspace, size: int, wanted_tier: str, seed: int | None) -> list[Sample]:
    """Runs of lines, each as likely as any other."""
    ensure_scanned(workspace)
    ensure_compared(workspace)
    runs = [x for x in all_runs(workspace.db) if wanted_tier in ("all", tier(x.run.confidence))]
    runs.sort(key=lambda each: each.sha)  # what a seed draws depends on this order
    with Blobs(workspace.repo) as blobs:
        return [
            _sample(workspace, sha, run, blobs.read(f"{sha}:{run.path}") or b"")
            for sha, _, run in random.Random(seed).sample(runs, min(size, len(runs)))
        ]


def _sample(workspace: Workspace, sha: str, run: Attribution, content: bytes) -> Sample:
    lines = content.decode("utf-8", "replace").split("\n")[run.first - 1 : run.last]
    text = workspace.redactor.text("\n".join(lines[:_SAMPLED_LINES]))
    subject = commit_info(workspace, sha).subject
    explained = Credits(workspace, include_weak=True).explained(run, [text])
    assert explained
    return Sample(sha, subject, run.path, [[run.first, run.last]], text, explained)
