"""Joins a session's transcripts into one conversation, as rows for the index."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import TYPE_CHECKING

from lore_matcher.borrowing import borrowed_lines
from lore_parsers.events import (
    Command,
    CommitMade,
    Details,
    Edit,
    Event,
    Message,
    Place,
    Refusal,
    Role,
    Skipped,
    Usage,
)
from lore_parsers.evidence import told_by
from lore_parsers.syntax.shell.later_runs import with_later_runs
from lore_why.scan.clues import clues_in
from lore_why.scan.library import encode_body
from lore_why.store.archive import Header
from lore_why.store.clues import Clue
from lore_why.store.edits import EditRow
from lore_why.store.makers import CommitMadeRow
from lore_why.store.sessions import SessionRow
from lore_why.store.steps import EVIDENCE, OPENERS, StepRow
from lore_why.store.usage import UsageRow

if TYPE_CHECKING:
    from lore_why.store.documents import SharedDocument

_MAX_MESSAGE_CHARS = 100_000
_MAX_COMMAND_CHARS = 2_000
_UNIQUE_KEY_CHARS = 16
_STEPS = (Message, Edit, Command, CommitMade, Usage, Refusal)


@dataclass(slots=True)
class SessionRows:
    id: str
    agent: str
    shared_by: str
    stamp: str = ""
    title: str = ""
    model: str = ""
    directory: str = ""
    branch: str = ""
    continues: str = ""
    first_seen: float = 0.0  # the time of one in which nothing was said
    problems: Counter[str] = field(default_factory=Counter)
    steps: list[StepRow] = field(default_factory=list)
    edits: list[EditRow] = field(default_factory=list)
    commits: list[CommitMadeRow] = field(default_factory=list)
    usage: list[UsageRow] = field(default_factory=list)
    refusals: list[tuple[str, int, float, list[str]]] = field(default_factory=list)
    clues: set[Clue] = field(default_factory=set)
    shared: "SharedDocument | None" = None

    def session_row(self) -> SessionRow:
        times = [step.time for step in self.steps if step.time and not step.marked]
        times = times or [self.first_seen]
        return SessionRow(
            id=self.id,
            agent=self.agent,
            title=self.title,
            model=self.model,
            started=min(times),
            ended=max(times),
            turns=max((step.turn for step in self.steps), default=0),
            directory=self.directory,
            branch=self.branch,
            continues=self.continues,
            shared_by=self.shared_by,
            problems=json.dumps(self.problems, sort_keys=True),
            stamp=self.stamp,
        )


def session_rows(transcripts: list[tuple[Header, list[Event]]]) -> SessionRows:
    first = transcripts[0][0]
    rows = SessionRows(first.session_id, first.agent, first.shared_by)
    # The main conversation comes last, so that its title and folder prevail over a subagent's.
    for header, events in sorted(transcripts, key=lambda pair: _is_main(pair[1])):
        rows.problems.update(header.problems)
        rows.clues |= clues_in(event for event in events if isinstance(event, Place))
        _note_facts(rows, events)
    steps: list[list[Event]] = [[e for e in es if isinstance(e, _STEPS)] for _, es in transcripts]
    repeats: Counter[str] = Counter()
    events = with_later_runs(_in_order(steps))
    rows.clues |= clues_in(events)
    timeline = list(_with_evidence(_in_turns(events)))
    rows.usage = _usage(timeline)
    timeline = [(turn, event) for turn, event in timeline if not isinstance(event, Usage)]
    borrowed = borrowed_lines([event for _, event in timeline if isinstance(event, Edit)])
    for turn, event in timeline:
        seq = len(rows.steps)
        if isinstance(event, Refusal):
            rows.refusals += [(event.path, seq, event.time, event.lines)] * (not event.replayed)
            continue
        rows.steps.append(_step(seq, turn, event))
        if isinstance(event, Edit):
            body = encode_body(event)
            name = f"{rows.id} {event.time} {event.path} {event.overwrite}"
            repeats[name] += 1
            edit_id = blake2b(f"{name} {repeats[name]}".encode() + body, digest_size=10).hexdigest()
            flags = event.overwrite, event.anywhere
            loans = json.dumps(borrowed[len(rows.edits)]) if len(rows.edits) in borrowed else None
            added = sum(len(hunk.added) for hunk in event.hunks)
            place = edit_id, seq, turn, event.time, event.model, added, event.path
            rows.edits.append(EditRow(*place, event.tool, *flags, body, loans))
        elif isinstance(event, CommitMade):
            period = event.started or event.time, event.time
            rows.commits.append(
                CommitMadeRow(seq, event.sha, event.subject, event.directory, *period)
            )
    return rows


def _usage(timeline: list[tuple[int, Event]]) -> list[UsageRow]:
    replies: dict[object, UsageRow] = {}
    for turn, x in timeline:
        if isinstance(x, Usage) and any(counts := (x.input, x.output, x.cache_read, x.cache_write)):
            identity = _identity(x, "usage") if x.key else None
            row = UsageRow(turn, x.time, x.model, identity, x.replayed, *counts)
            if row.output >= replies.get(name := x.key or len(replies), row).output:
                replies[name] = row
    return list(replies.values())


def _with_evidence(timeline: Iterable[tuple[int, Event]]) -> Iterator[tuple[int, Event]]:
    """A document or an error that comes again within a turn counts once."""
    told: set[tuple[int, str]] = set()
    for turn, step in timeline:
        for event in (step, *told_by(step)) if isinstance(step, Command) else (step,):
            if isinstance(event, Message) and event.role in EVIDENCE:
                if (turn, event.text) in told:
                    continue
                told.add((turn, event.text))
            yield turn, event


def _is_main(events: list[Event]) -> bool:
    return any(isinstance(event, Message) and not event.thread for event in events)


def _note_facts(rows: SessionRows, events: list[Event]) -> None:
    places = [event for event in events if isinstance(event, Place)]
    rows.directory = places[0].directory if places else rows.directory
    rows.branch = next((place.branch for place in places if place.branch), rows.branch)
    models: dict[str, str] = defaultdict(str)  # by thread
    for event in events:
        rows.first_seen = rows.first_seen or event.time
        if isinstance(event, Skipped):
            rows.problems[event.reason] += 1
        elif isinstance(event, Edit):
            event.model = models[event.thread]
        elif isinstance(event, Details):
            models[event.thread] = event.model or models[event.thread]
            if not event.thread:
                rows.title = event.title or rows.title
                rows.continues = event.continues or rows.continues
    rows.model = models[""] or rows.model


def _step(seq: int, turn: int, event: Event) -> StepRow:
    failed, output, content = False, "", ""
    rewinds = 0
    if isinstance(event, Message):
        role, text = event.role.value, event.text[:_MAX_MESSAGE_CHARS]
        output, rewinds = event.about, event.rewinds
    elif isinstance(event, Edit):
        role, text = "edit", event.path
        content = "".join("".join(line for hunk in event.hunks for line in hunk.added).split())
    elif isinstance(event, Command):
        role, text = "command", event.text[:_MAX_COMMAND_CHARS]
        failed, output = event.failed, event.output
    else:
        assert isinstance(event, CommitMade)
        role, text = "commit", event.subject
    identity = _identity(event, f"{role} {text} {content}") if event.key else None
    origin = event.thread, event.key, identity, event.replayed
    return StepRow(seq, turn, event.time, role, *origin, failed, text, output, rewinds)


def _identity(event: Event, content: str) -> int:
    """Equal for a fork's copy. Local models number their calls, so an id alone proves nothing."""
    moment = event.time if len(event.key) < _UNIQUE_KEY_CHARS else ""
    digest = blake2b(f"{event.key} {moment} {content}".encode(), digest_size=7).digest()
    return int.from_bytes(digest)


def _in_turns(events: list[Event]) -> Iterator[tuple[int, Event]]:
    """A subagent's work stays with the turn that gave it its task."""
    turn, turn_of_thread = 0, dict[str, int]()
    for event in events:
        turn += _opens_turn(event)
        is_task = isinstance(event, Message) and event.role is Role.TASK
        if event.thread and (is_task or event.thread not in turn_of_thread):
            turn_of_thread[event.thread] = turn
        yield turn_of_thread.get(event.thread, turn), event


def _opens_turn(event: Event) -> bool:
    return not event.thread and isinstance(event, Message) and event.role in OPENERS


def _in_order(transcripts: list[list[Event]]) -> list[Event]:
    """Each event once."""
    seen: set[tuple[str, type]] = set()
    timed: list[tuple[float, Event]] = []
    # A parent may mirror its subagent's rows. The subagent's own file is the fuller record.
    for events in sorted(transcripts, key=lambda events: not all(e.thread for e in events)):
        fresh = [event for event in events if (event.key, type(event)) not in seen]
        seen.update((event.key, type(event)) for event in fresh if event.key)
        timed += _never_backwards(fresh)
    timed.sort(key=lambda pair: pair[0])
    return [event for _, event in timed]


def _never_backwards(events: Iterable[Event]) -> Iterator[tuple[float, Event]]:
    """Within a thread the file's order holds, whatever the clock says."""
    latest: dict[str, float] = {}
    previous = 0.0
    for event in events:
        previous = event.time = event.time or previous
        latest[event.thread] = max(latest.get(event.thread, 0.0), event.time)
        yield latest[event.thread], event
