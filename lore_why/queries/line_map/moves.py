"""The lines that commits only moved, reformatted or restored, each with its earlier blame."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lore_matcher.origins import Origin, Origins
from lore_why.git.blame import Spot
from lore_why.git.diffs import commit_diffs
from lore_why.git.repository import GitError
from lore_why.queries.commits import commit_info, perhaps_undone
from lore_why.queries.line_map.blames import Blames
from lore_why.queries.line_map.splicing import Blamed
from lore_why.queries.reverts import Reverts
from lore_why.store.commits import blobs_of_change, commits_that_only_add
from lore_why.store.line_map import MOVES, Version, keep, kept
from lore_why.store.workspace import Workspace


class Move(NamedTuple):
    first: int
    last: int
    origin: Origin  # of the first line
    spot: Spot  # git's blame of that


def moves_in(
    workspace: Workspace, blames: Blames, versions: Iterable[Version]
) -> dict[Version, list[Move]]:
    found: dict[Version, list[Move]] = {}
    missing: dict[str, list[str]] = defaultdict(list)
    for version in versions:
        if (rows := kept(workspace.db, MOVES, version)) is None:
            missing[version[0]].append(version[1])
        else:
            found[version] = [Move(x[0], x[1], Origin(*x[2]), Spot(*x[3])) for x in rows]
    return found | _worked_out(workspace, blames, missing) if missing else found


def _worked_out(
    workspace: Workspace, blames: Blames, paths: dict[str, list[str]]
) -> dict[Version, list[Move]]:
    db, parents = workspace.db, {sha: commit_info(workspace, sha).parents for sha in paths}
    found: dict[Version, list[Move]] = {(sha, x): [] for sha in paths for x in paths[sha]}
    moved: dict[Version, dict[int, Origin]] = {}
    unsure = set()  # a partial clone may yet get the files that it lacks
    reverts = Reverts(workspace)
    mentions = {version: x for version in found if (x := perhaps_undone(workspace, *version))}
    only_add = commits_that_only_add(db, list(paths)) - {sha for sha, _ in mentions}
    shas = [sha for sha in paths if " " not in parents[sha] and sha not in only_add]
    for done, diff in enumerate(commit_diffs(workspace.repo, shas), 1):
        if not diff.complete:
            unsure.add(diff.sha)
        if any(patch.removed for patch in diff.patches):
            origins = Origins(diff.files)
            moved |= {(diff.sha, path): origins.within(path) for path in paths[diff.sha]}
        for version in mentions.keys() & {(diff.sha, path) for path in paths[diff.sha]}:
            try:
                restored = reverts.restored(diff.sha, mentions[version], diff.files, version[1])
                moved[version] = moved.get(version, {}) | restored
            except GitError:
                unsure.add(diff.sha)
        workspace.progress("Following moves", done, len(shas))
    sources = {(sha, *_source(x)) for (sha, _), lines in moved.items() for x in lines.values()}
    blobs = {
        (revision or parents[sha], path): "" if revision else _old_blob(workspace, sha, path)
        for sha, revision, path in sources
    }
    earlier = blames.of(blobs)
    for (sha, path), lines in moved.items():
        files = set(map(_source, lines.values()))
        before = {x: earlier.get((x[0] or parents[sha], x[1])) for x in files}
        if not all(before.values()):
            unsure.add(sha)
        found[sha, path] = _joined(_each_line(lines, before))
    keep(db, MOVES, {x: moves for x, moves in found.items() if x[0] not in unsure})
    return found


def _source(origin: Origin) -> Version:
    return origin.revision, origin.path


def _old_blob(workspace: Workspace, sha: str, path: str) -> str:
    return (blobs_of_change(workspace.db, sha, path) or [""])[0]


def _each_line(lines: dict[int, Origin], before: dict[Version, Blamed | None]) -> Iterator[Move]:
    spots = {
        source: [(spot, step) for size, spot in runs for step in range(size)]
        for source, runs in before.items()
        if runs
    }
    for line, origin in sorted(lines.items()):
        if _source(origin) in spots:
            spot, step = spots[_source(origin)][origin.line - 1]
            yield Move(line, line, origin, spot.shifted(step))


def _joined(lines: Iterable[Move]) -> list[Move]:
    moves: list[Move] = []
    for move in lines:
        if moves and move.first == (last := moves[-1]).last + 1:
            size = move.first - last.first
            if (move.origin, move.spot) == (last.origin.shifted(size), last.spot.shifted(size)):
                moves[-1] = last._replace(last=move.last)
                continue
        moves.append(move)
    return moves
