"""Takes in the sessions that belong to this repository, from transcripts and from the archive."""

import json
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from lore_why.scan import indexing
from lore_why.scan.archiving import ArchivedSession, SessionJob, archive_session
from lore_why.scan.belonging import place_folders, sessions_that_worked_here
from lore_why.scan.checkouts import Checkouts
from lore_why.scan.cleaning import PrivacyRules
from lore_why.scan.clues import SurveyJob, survey
from lore_why.scan.indexing import FOLLOW_UP_DUE
from lore_why.scan.mending import lost_files
from lore_why.scan.sources import Transcript, remember
from lore_why.scan.workers import run_jobs
from lore_why.store.archive import Archive, slug, slug_of
from lore_why.store.clues import OTHER, OURS, Clue, add_clues
from lore_why.store.sessions import all_sessions, hidden_sessions, hide_session
from lore_why.store.sources import ARCHIVED, FOREIGN, UNREADABLE, WITHHELD
from lore_why.store.tables import get_meta, set_meta, transaction
from lore_why.store.workspace import Workspace

# Below this, starting workers costs more than they save.
_HEAVY_BYTES = 16 * 1024 * 1024
_BATCH_BYTES = 16 * 1024 * 1024  # of transcripts, to one transaction
_COMPRESSION = 20  # how many bytes of transcript one byte of archive stands for, roughly


class Intake:
    def __init__(
        self, workspace: Workspace, checkouts: Checkouts, rules: PrivacyRules, copy: Path | None
    ) -> None:
        self._workspace, self._checkouts, self._copy = workspace, checkouts, copy
        self._rules, self._progress = rules, workspace.progress
        self._archive = Archive(workspace.private_folder)
        self._files = self._archive.listing()
        self._lost = set(map(slug_of, lost_files(self._archive)))
        self._stamps = {session.id: session.stamp for session in all_sessions(workspace.db)}
        self._stamps |= hidden_sessions(workspace.db)
        self.updated: set[str] = set()

    def run(self, sources: list[Transcript], read_commits: Callable[[], object]) -> None:
        """`read_commits` must act only once. It is called as soon as this process is idle."""
        sessions: dict[str, list[Transcript]] = defaultdict(list)
        for seen in sources:
            if seen.session_id:
                sessions[seen.session_id].append(seen)
        refused = list(filter(self._workspace.policy.refuses_session, sessions))
        self._mark((s for name in refused for s in sessions.pop(name) if not s.state), WITHHELD)
        ours, doubtful = {}, {}
        for name, group in sessions.items():
            if waiting := self._waiting(name, group):
                began_here = any(self._is_ours_alone(seen.directory) for seen in waiting)
                if began_here or slug(name) in self._files:
                    ours[name] = waiting
                else:
                    doubtful[name] = waiting
        self._checkouts.save()
        self._take_in([*self._jobs(ours), *self._archive_jobs(ours)], ours, read_commits)
        read_commits()
        self._survey(doubtful)
        while get_meta(self._workspace.db, FOLLOW_UP_DUE):
            place_folders(self._workspace.db, self._checkouts)
            found = {
                name: sessions[name]
                for name in sessions_that_worked_here(self._workspace.db, self._checkouts)
                if any(seen.state == FOREIGN for seen in sessions.get(name, ()))
            }
            if not found:
                break
            self._take_in(self._jobs(found), found, read_commits)

    def _is_ours_alone(self, directory: str) -> bool:
        return self._checkouts.judge(directory) == OURS and not self._checkouts.is_shared(directory)

    def _waiting(self, name: str, group: list[Transcript]) -> list[Transcript]:
        """A session is archived whole: once one transcript is ours, so are the others."""
        changed = [seen for seen in group if not seen.state]
        if files := self._files.get(slug(name)):
            # An archive that has changed behind the index's back may need its transcripts again.
            intact = self._stamps.get(name) == self._archive.stamp(files)
            intact = intact and slug(name) not in self._lost
            return [seen for seen in group if seen.state != ARCHIVED or not intact]
        ours = any(self._checkouts.judge(seen.directory) == OURS for seen in changed)
        return group if ours or any(seen.state == ARCHIVED for seen in group) else changed

    def _jobs(self, sessions: dict[str, list[Transcript]]) -> list[SessionJob]:
        return [self._job(slug(name), name, group) for name, group in sessions.items()]

    def _job(self, key: str, session_id: str = "", group: Iterable[Transcript] = ()) -> SessionJob:
        sources = [seen.source for seen in group]
        folders = self._workspace.private_folder, self._copy
        return SessionJob(*folders, self._rules, session_id, sources, self._files.get(key, []))

    def _archive_jobs(self, busy: Iterable[str]) -> list[SessionJob]:
        """For sessions that the index does not have as the archive has them."""
        db = self._workspace.db
        stamps = {}
        for name, stamp in self._stamps.items():
            stamps[slug(name)] = stamp
            if slug(name) not in self._files:
                set_meta(db, FOLLOW_UP_DUE, "yes")
                indexing.remove_session(db, name)
        others = sorted(self._files.keys() - map(slug, busy))
        return [
            self._job(k) for k in others if stamps.get(k) != self._archive.stamp(self._files[k])
        ]

    def _take_in(
        self,
        jobs: list[SessionJob],
        groups: dict[str, list[Transcript]],
        meanwhile: Callable[[], object],
    ) -> None:
        if not jobs:
            return
        set_meta(self._workspace.db, FOLLOW_UP_DUE, "yes")
        weighed = sorted(((self._weight(job), job) for job in jobs), key=lambda pair: -pair[0])
        total = sum(weight for weight, _ in weighed)
        jobs = [job for _, job in weighed]
        outcomes = run_jobs(
            self._workspace, archive_session, jobs, heavy=total > _HEAVY_BYTES, meanwhile=meanwhile
        )
        done, unsaved = 0, 0
        batch: list[tuple[ArchivedSession, SessionJob]] = []
        for number, (outcome, (weight, job)) in enumerate(zip(outcomes, weighed, strict=True), 1):
            batch.append((outcome, job))
            self._progress("Reading sessions", done := done + weight, total)
            if (unsaved := unsaved + weight) >= _BATCH_BYTES or number == len(jobs):
                with transaction(self._workspace.db):
                    for finished, its_job in batch:
                        self._record(finished, groups.get(its_job.session_id, []))
                batch, unsaved = [], 0
        self._files = self._archive.listing()

    def _weight(self, job: SessionJob) -> int:
        archived = sum((self._archive.folder / name).stat().st_size for name in job.files)
        return max(sum(source.size for source in job.sources), archived * _COMPRESSION)

    def _record(self, outcome: ArchivedSession, group: list[Transcript]) -> None:
        for seen in group:
            seen.problem = outcome.unreadable.get(seen.source, "")
            seen.state = UNREADABLE if seen.problem else ARCHIVED
        if outcome.rows and self._workspace.policy.hides_session(outcome.rows.id):
            hide_session(self._workspace.db, outcome.rows.id, outcome.rows.stamp)
        elif outcome.rows:
            indexing.replace_session(self._workspace.db, outcome.rows, self._checkouts)
            self.updated.add(outcome.rows.id)
        remember(self._workspace.db, group)

    def _survey(self, sessions: dict[str, list[Transcript]]) -> None:
        if not sessions:
            return
        set_meta(self._workspace.db, FOLLOW_UP_DUE, "yes")
        names, jobs = self._names(), []
        for name, group in sessions.items():
            elsewhere = all(self._began_elsewhere(seen.directory) for seen in group)
            jobs.append(SurveyJob(name, [s.source for s in group], names if elsewhere else None))
        heavy = sum(source.size for job in jobs for source in job.sources) > _HEAVY_BYTES
        results = zip(run_jobs(self._workspace, survey, jobs, heavy=heavy), jobs, strict=True)
        for done, (clues, job) in enumerate(results, 1):
            group = sessions[job.session_id]
            clues.update(Clue(seen.directory, "place", "") for seen in group)
            with transaction(self._workspace.db):
                add_clues(self._workspace.db, job.session_id, clues)
                self._mark(group, FOREIGN)
            self._progress("Looking at other folders' sessions", done, len(jobs))

    def _began_elsewhere(self, directory: str) -> bool:
        """In another repository, and not in one that has ours inside it as a submodule does."""
        above = any(root.startswith(f"{directory}/") for root in self._checkouts.roots)
        return not above and self._checkouts.judge(directory) == OTHER

    def _names(self) -> list[bytes]:
        """How a transcript would spell the way to one of our checkouts."""
        names = set()
        for root in self._checkouts.roots:
            if self._checkouts.root_of(posixpath.dirname(root)) is None:
                parent, name = root.split("/")[-2:] if "/" in root else ("", root)
                names |= {f"{lead}{slash}{name}" for lead in (parent, "..", "~") for slash in "/\\"}
        spellings = (json.dumps(name, ensure_ascii=x) for name in names for x in (True, False))
        return sorted({spelling[1:-1].encode("utf-8", "replace") for spelling in spellings})

    def _mark(self, group: Iterable[Transcript], state: str) -> None:
        group = list(group)
        for seen in group:
            seen.state = state
        remember(self._workspace.db, group)
