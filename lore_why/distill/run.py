"""Plans a run, and distills one session after another. Each is recorded as soon as it is done."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lore_why.distill.backends.protocol import Backend, CallFailedError
from lore_why.distill.material import USER_ROLES, Material, cleaner, message_counts, read_material
from lore_why.distill.prompt import INSTRUCTIONS, compose, earlier_notes
from lore_why.distill.reply import Candidate, Dropped, read_reply
from lore_why.distill.saving import save
from lore_why.distill.without_model import plain_candidates
from lore_why.errors import LoreError
from lore_why.files import private_folder
from lore_why.notes.model import Note
from lore_why.notes.query import list_notes
from lore_why.queries.freshness import refresh
from lore_why.queries.sessions import require_session
from lore_why.store.bookmarks import Bookmarks
from lore_why.store.lock import exclusive
from lore_why.store.sessions import session_row, short_id
from lore_why.store.workspace import Workspace

ATTEMPTS = 3  # for one session in one run
FAILED_RUNS = 3  # after which a session is set aside
FAILURES_IN_A_ROW = 2  # after which a run stops
_PAUSE_SECONDS, _LONGEST_PAUSE = 1.0, 60.0


@dataclass(slots=True)
class Planned:
    session_id: str
    short_id: str
    messages: int
    characters: int
    text: str  # what a model is sent after the instructions, but for notes that this run adds


@dataclass(slots=True)
class DistilledSession:
    session_id: str
    short_id: str
    notes: list[Note] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    error: str | None = None


@contextmanager
def distilling(
    workspace: Workspace, backend: Backend | None, max_chars: int
) -> Iterator["DistillRun"]:
    """Without a back end, notes are drafted from plain statements. One run at a time."""
    with exclusive(private_folder(workspace.private_folder) / "distill.lock", wait=0):
        refresh(workspace)
        yield DistillRun(workspace, backend, max_chars)


class DistillRun:
    def __init__(self, workspace: Workspace, backend: Backend | None, max_chars: int) -> None:
        self._workspace, self._backend, self._max_chars = workspace, backend, max_chars
        self._bookmarks = Bookmarks(workspace.private_folder)
        self._clean = cleaner(workspace)
        self.planned: list[Planned] = []
        self.waiting = 0  # new sessions beyond the limit
        self.set_aside: list[str] = []
        self._materials: list[Material] = []

    def plan(self, names: Sequence[str], limit: int | None, *, retry: bool) -> None:
        workspace, counts = self._workspace, message_counts(self._workspace)
        chosen = {require_session(workspace, name) for name in names}
        if chosen - counts.keys():
            raise LoreError(
                "A teammate's session is theirs to distill; name one of your own.", "refused"
            )
        notes = list_notes(workspace)
        for session, total in counts.items():
            mark = self._bookmarks.get(session)
            done = mark.distilled if self._backend else max(mark.distilled, mark.drafted)
            if total <= done or (chosen and session not in chosen):
                continue
            material = read_material(workspace, session, done, self._clean)
            if not any(message.role in USER_ROLES for message in material.messages):
                continue
            if self._backend and mark.failures >= FAILED_RUNS and not (retry or chosen):
                self.set_aside.append(session)
            elif limit is not None and len(self.planned) >= limit:
                self.waiting += 1
            else:
                self._add(material, notes)

    def _add(self, material: Material, notes: list[Note]) -> None:
        text = self._compose(material, earlier_notes(notes, material)) if self._backend else ""
        name, size = short_id(self._workspace.db, material.session_id), len(material.messages)
        characters = len(INSTRUCTIONS) + len(text) if text else 0
        self.planned.append(Planned(material.session_id, name, size, characters, text))
        self._materials.append(material)

    def _compose(self, material: Material, earlier: list[Note]) -> str:
        return compose(material, earlier, self._max_chars - len(INSTRUCTIONS), self._clean)

    def outcomes(self) -> Iterator[DistilledSession]:
        """Raises LoreError at once where trying again cannot help, as with a wrong key."""
        failures = 0
        for planned, material in zip(self.planned, self._materials, strict=True):
            outcome = DistilledSession(planned.session_id, planned.short_id)
            mark, last = self._bookmarks.get(planned.session_id), material.messages[-1].number
            try:
                self._distill(material, outcome)
            except CallFailedError as error:
                outcome.error = self._clean(str(error))
                mark, failures = replace(mark, failures=mark.failures + 1), failures + 1
            else:
                failures = 0
                read = replace(mark, distilled=last, failures=0)
                mark = read if self._backend else replace(mark, drafted=last)
            self._bookmarks.put(planned.session_id, mark)
            yield outcome
            if failures >= FAILURES_IN_A_ROW:
                return

    def _distill(self, material: Material, outcome: DistilledSession) -> None:
        workspace, earlier = self._workspace, []
        if not self._is_known(material):
            return
        if self._backend:
            earlier = earlier_notes(list_notes(workspace), material)
            candidates, outcome.dropped = self._ask(self._backend, material, earlier)
        else:
            candidates = list(plain_candidates(workspace, material))
        for candidate in candidates if self._is_known(material) else ():
            if note := save(workspace, material, candidate, earlier, draft=not self._backend):
                outcome.notes.append(note)
            else:
                outcome.dropped.append(Dropped(candidate.title, "a note says it already"))

    def _is_known(self, material: Material) -> bool:
        """A run is long, and the user may forget a session meanwhile."""
        return session_row(self._workspace.db, material.session_id) is not None

    def _ask(
        self, backend: Backend, material: Material, earlier: list[Note]
    ) -> tuple[list[Candidate], list[Dropped]]:
        text, attempt = self._compose(material, earlier), 1
        while True:
            try:
                return read_reply(backend.complete(INSTRUCTIONS, text), material)
            except CallFailedError as error:
                if attempt == ATTEMPTS or error.final:
                    raise
                pause = _PAUSE_SECONDS * attempt**2 if error.wait is None else error.wait
                time.sleep(min(pause, _LONGEST_PAUSE))
                attempt += 1
