"""Counts from the line map how many of the lines that each turn and commit wrote are in HEAD."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from lore_why.git.diffs import commit_diffs
from lore_why.git.history import reachable
from lore_why.queries.line_map.fates import Fate, edit_fates
from lore_why.queries.line_map.filling import note_filled
from lore_why.queries.line_map.spans import MappedFile, map_tree
from lore_why.search.tables.survivors import Survivors
from lore_why.store.attributions import commit_tallies, lines_by_edit
from lore_why.store.edits import edit_summaries
from lore_why.store.workspace import Workspace


def count_survivors(workspace: Workspace, head: str) -> list[Survivors]:
    """Without work that was never committed, which is not gone: it may be under way."""
    files = map_tree(workspace, head)
    note_filled(workspace, head)
    fates = edit_fates(workspace, head, files.values())
    # The lines of a file whose past this clone lacks cannot be called gone.
    untraced = {path for path, file in files.items() if not file.spans}
    turns: dict[tuple[str, int], list[Fate]] = defaultdict(list)
    for edit in edit_summaries(workspace.db):
        if edit.id in fates and edit.path not in untraced:
            turns[edit.session_id, edit.turn].append(fates[edit.id])
    counts = [Survivors(*turn, *_sums(own)) for turn, own in turns.items()]
    return [*counts, *_of_commits(workspace, head, files, fates)] if not untraced else counts


def with_added_lines(workspace: Workspace, commits: list[Survivors]) -> list[Survivors]:
    """No scan reads the diff of a commit that is older than the transcripts, or deferred."""
    diffs = commit_diffs(workspace.repo, [x.source for x in commits], lambda _: False)
    return [x._replace(written=diff.added) for x, diff in zip(commits, diffs, strict=True)]


def _of_commits(
    workspace: Workspace, head: str, files: dict[str, MappedFile], fates: dict[str, Fate]
) -> Iterator[Survivors]:
    alive = Counter[str]()
    for span in (span for file in files.values() for span in file.spans):
        for sha in (span.spot.sha, *(spot.sha for spot, _ in span.steps)):
            alive[sha] += span.size
    history = set(reachable(workspace.repo, [head]))
    for sha, tally in commit_tallies(workspace.db).items():
        if sha in history and tally.state in ("matched", "older", "deferred"):
            yield Survivors(sha, 0, alive[sha], tally.added if tally.state == "matched" else None)
    # A squash or a rebase may have brought another branch's lines here. Their edits tell.
    edits: dict[str, list[Fate]] = defaultdict(list)
    for edit_id, sha, _ in lines_by_edit(workspace.db):
        if sha not in history and edit_id in fates:
            edits[sha].append(fates[edit_id])
    yield from (Survivors(sha, 0, *_sums(own)) for sha, own in edits.items())


def _sums(fates: list[Fate]) -> tuple[int, int]:
    return sum(x.alive + x.carried for x in fates), sum(x.committed for x in fates)
