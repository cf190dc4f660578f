"""How fresh the index is, how much it explains, and what it could not read."""

import json
from collections import Counter
from dataclasses import dataclass

from lore_why.git.history import reachable
from lore_why.notes.query import list_notes, problems
from lore_why.queries.freshness import ensure_scanned
from lore_why.scan.belonging import possible_earlier_paths
from lore_why.scan.mending import lost_files
from lore_why.scan.sources import UnreadStore, glance
from lore_why.store.archive import Archive
from lore_why.store.attributions import commit_tallies
from lore_why.store.clones import find_clone, known_clones
from lore_why.store.mistakes import COPY, setting_mistakes
from lore_why.store.sessions import all_sessions, hidden_sessions
from lore_why.store.sources import FOREIGN, UNREADABLE, WITHHELD, known_sources
from lore_why.store.tables import get_meta
from lore_why.store.workspace import Workspace

BLIND_SPOTS = {
    "older": "older than the transcripts",
    "no-transcripts": "no transcript belongs to this repository",
    "merge": "merges, which are not counted as adding lines",
    "no-session": "no session's edits match",
    "committed-only": "committed by a session, but not written by one",
    "weak": "only weak matches",
    "no-lines": "add no lines of text",
    "boundary": "at the edge of this shallow clone",
    "incomplete": "this clone lacks some of their files",
    "deferred": "far from every edit, so compared only when asked about",
    "pending": "not scanned yet",
}


@dataclass(slots=True)
class Coverage:
    """Of the commits that lead to HEAD. Lines are those added since the first transcript."""

    commits: int
    commits_explained: int
    lines: int
    lines_explained: int


@dataclass(slots=True)
class Status:
    repo: str
    scanned: str | None
    fresh: bool
    new_commits: int
    changed_transcripts: int
    sessions: dict[str, int]  # by agent
    coverage: Coverage
    blind_spots: dict[str, int]  # commits, by a key of BLIND_SPOTS
    skipped: dict[str, int]  # records, by cause
    unreadable: dict[str, str]  # the cause, by file
    unread_stores: list[UnreadStore]
    other_projects: int  # transcripts
    possible_earlier_paths: list[str]  # for `scan --moved-from`
    withheld: int  # sessions that are forgotten or excluded
    notes: dict[str, int]  # active ones, by kind
    broken_notes: list[str]
    copy: str | None  # the folder of lore's copy; None if that is turned off or not made yet
    unconfirmed_rules: int  # the repository's, which hide but do not erase
    mistakes: list[str]  # in privacy settings


def status(workspace: Workspace) -> Status:
    """Only looks, unless an archive has lost its index or a privacy rule has changed."""
    if Archive(workspace.private_folder).listing():
        ensure_scanned(workspace)
    db = workspace.db
    coverage, blind_spots = _coverage(workspace)
    sessions, sources = all_sessions(db), known_sources(db)
    if blind_spots["older"] and not sessions:
        blind_spots["no-transcripts"] = blind_spots.pop("older")
    scanned, (changed, unread) = get_meta(db, "scanned"), glance(workspace)
    skipped: Counter[str] = Counter()
    for session in sessions:
        skipped.update(json.loads(session.problems))
    unreadable = {path: x.problem for (_, path, _), x in sources.items() if x.state == UNREADABLE}
    for name in lost_files(Archive(workspace.private_folder)):
        unreadable[str(Archive(workspace.private_folder).folder / name)] = "damaged"
    hidden, own = set(hidden_sessions(db)), find_clone(workspace.private_folder, known_clones())
    return Status(
        repo=str(workspace.root),
        scanned=scanned or None,
        fresh=bool(scanned) and not changed and not blind_spots["pending"],
        new_commits=blind_spots["pending"],
        changed_transcripts=changed,
        sessions=dict(Counter(session.agent for session in sessions).most_common()),
        coverage=coverage,
        blind_spots=dict(blind_spots.most_common()),
        skipped=dict(skipped.most_common()),
        unreadable=unreadable,
        unread_stores=unread,
        other_projects=sum(source.state == FOREIGN for source in sources.values()),
        possible_earlier_paths=possible_earlier_paths(db),
        withheld=len({x.session_id for x in sources.values() if x.state == WITHHELD} | hidden),
        notes=dict(Counter(note.kind for note in list_notes(workspace))),
        broken_notes=[str(problem) for problem in problems(workspace)],
        copy=str(own.copy) if own and workspace.user_settings.flag(COPY, True) else None,
        unconfirmed_rules=len(workspace.policy.unconfirmed),
        mistakes=setting_mistakes(workspace),
    )


def _coverage(workspace: Workspace) -> tuple[Coverage, Counter[str]]:
    head = workspace.repo.commit_id()
    shas = reachable(workspace.repo, [head]) if head else []
    known = commit_tallies(workspace.db)
    coverage, blind_spots = Coverage(len(shas), 0, 0, 0), Counter[str]()
    for row in map(known.get, shas):
        if row is None:
            blind_spots["pending"] += 1
            continue
        coverage.lines += row.added
        coverage.lines_explained += row.strong
        if row.strong:
            coverage.commits_explained += 1
        elif row.state != "matched":
            blind_spots[row.state] += 1
        elif row.runs or not row.added:
            blind_spots["weak" if row.runs else "no-lines"] += 1
        else:
            blind_spots["committed-only" if row.has_maker else "no-session"] += 1
    return coverage, blind_spots
