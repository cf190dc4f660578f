"""Every attribution, for other programs and for audits."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from lore_matcher.model import STRONG, Attribution
from lore_why.git.objects import Blobs
from lore_why.queries.commits import commit_info
from lore_why.queries.credit import Credit, credit
from lore_why.queries.freshness import ensure_scanned
from lore_why.queries.runs import line_ranges, stored_runs, tier
from lore_why.workspace import Workspace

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
    attribution: Credit


def export_rows(workspace: Workspace) -> Iterator[ExportRow]:
    """One row for each commit, file and session, with the mean confidence of its lines.

    Where a session has strong lines in a file, its weak ones there are left out: one row cannot
    call them weak without calling the others so too.
    """
    ensure_scanned(workspace)
    query = """SELECT sha, path, session_id, agent, first, last, confidence FROM attributions
               JOIN sessions ON id = session_id JOIN commits USING (sha)
               ORDER BY commit_time, sha, path, session_id"""
    for key, group in groupby(workspace.db.execute(query), key=lambda row: tuple(row[:4])):
        runs = list(group)
        runs = [run for run in runs if run["confidence"] >= STRONG] or runs
        weighed = [(run["last"] - run["first"] + 1, run["confidence"]) for run in runs]
        mean = round(sum(n * value for n, value in weighed) / sum(n for n, _ in weighed), 2)
        spans = line_ranges([(run["first"], run["last"]) for run in runs])
        yield ExportRow(key[0], key[1], key[2], key[3], tier(mean), mean, spans)


def sample(workspace: Workspace, size: int, wanted_tier: str, seed: int | None) -> list[Sample]:
    """Runs of lines, each as likely as any other."""
    ensure_scanned(workspace)
    rows = workspace.db.execute("SELECT sha, path, first, confidence FROM attributions").fetchall()
    rows = [row for row in rows if wanted_tier in ("all", tier(row["confidence"]))]
    samples = []
    with Blobs(workspace.repo) as blobs:
        for sha, path, first, _ in random.Random(seed).sample(rows, min(size, len(rows))):
            run = next(run for run in stored_runs(workspace.db, sha, path) if run.first == first)
            samples.append(_sample(workspace, sha, run, blobs.read(f"{sha}:{path}") or b""))
    return samples


def _sample(workspace: Workspace, sha: str, run: Attribution, content: bytes) -> Sample:
    lines = content.decode("utf-8", "replace").split("\n")[run.first - 1 : run.last]
    text = workspace.redactor.text("\n".join(lines[:_SAMPLED_LINES]))
    subject = commit_info(workspace, sha).subject
    explained = credit(workspace.db, run, [text])
    return Sample(sha, subject, run.path, [[run.first, run.last]], text, explained)
