"""A worker's job: bring one session's archive up to date, and parse it."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from lore_parsers.agent import READING_VERSION, Record, Source, UnreadableError
from lore_parsers.events import Event, Skipped
from lore_parsers.jsonl import UNFINISHED
from lore_parsers.registry import AGENTS, load_agent
from lore_why.errors import LoreError
from lore_why.scan.cleaning import PrivacyRules
from lore_why.scan.mending import joined, mend
from lore_why.scan.rows import SessionRows, session_rows
from lore_why.store.archive import LOST, Archive, DamagedArchiveError, Header, file_name

_Parsed = tuple[Header, list[Event]]


@dataclass(slots=True)
class SessionJob:
    private_folder: Path
    copy_folder: Path | None
    rules: PrivacyRules
    session_id: str  # empty if only the archive's files know it
    sources: list[Source]  # those that changed
    files: list[str]  # what the archive already holds


@dataclass(slots=True)
class ArchivedSession:
    rows: SessionRows | None = None
    unreadable: dict[Source, str] = field(default_factory=dict)


class _SourceError(Exception):
    """Sets a transcript that cannot be read apart from an archive that cannot be written."""


def archive_session(job: SessionJob) -> ArchivedSession:
    archive, outcome = Archive(job.private_folder), ArchivedSession()
    parsed: dict[str, _Parsed] = {}
    for source in job.sources:
        name = file_name(source.agent, job.session_id, source.name)
        try:
            parsed |= _mending(job, name, partial(_take_in, archive, job, source, name))
        except _SourceError as error:
            outcome.unreadable[source] = str(error)
    for name in job.files:
        if name not in parsed:
            parsed |= _mending(job, name, partial(_reread, archive, job.rules, name))
    if parsed:
        transcripts = [parsed[name] for name in sorted(parsed)]
        # The user's own record of a session is fuller than what a teammate shared of it.
        if own := [each for each in transcripts if not each[0].shared_by]:
            outcome.rows = session_rows(own)
        else:
            from lore_why.scan.shared_rows import shared_rows

            outcome.rows = shared_rows(transcripts)
        outcome.rows.stamp = archive.stamp(list(parsed))
    return outcome


def describe(error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    if isinstance(error, UnreadableError):
        return str(error)
    return f"unexpected {type(error).__name__}"


def _mending(job: SessionJob, name: str, read: Callable[[], _Parsed | None]) -> dict[str, _Parsed]:
    try:
        found = read()
    except DamagedArchiveError:
        spare = Archive(job.copy_folder) if job.copy_folder else None
        mend(Archive(job.private_folder), name, job.rules, spare)
        found = read()
    return {name: found} if found else {}


def _take_in(archive: Archive, job: SessionJob, source: Source, name: str) -> _Parsed | None:
    if not os.path.exists(archive.folder / name):
        return _archive_source(archive, job, source, None, ())
    old = archive.header(name)
    if old.reading < READING_VERSION:
        old.cursor = ""
    elif (old.source, old.stamp) == (_place(source), source.stamp):
        return _reread(archive, job.rules, name)
    return _archive_source(archive, job, source, old, archive.records(name))


def _place(source: Source) -> str:
    return os.fsencode(source.path).decode("utf-8", "replace")


def _archive_source(
    archive: Archive, job: SessionJob, source: Source, old: Header | None, kept: Iterable[Record]
) -> _Parsed:
    agent, rules = load_agent(source.agent), job.rules
    header = Header(source.agent, job.session_id, source.name, _place(source), source.stamp)
    header.policy, header.reading = rules.digest, READING_VERSION
    try:
        reading = agent.read(source, old.cursor if old and old.source == header.source else "")
    except Exception as error:
        raise _SourceError(describe(error)) from error
    fresh = _guarded(reading.records)
    problems = Counter(old.problems if old and reading.resumed else ())
    del problems[UNFINISHED]
    stored = partial(rules.stored, header, problems=problems)
    # An excluded file's result can follow a call that was archived earlier, so all is read again.
    append = bool(
        old and reading.resumed and old.policy == header.policy and not rules.excluded_paths
    )
    # A first copy need not wait for the disk: after a power cut it is made again.
    with archive.writing(header, append=append, durable=old is not None) as writer:
        if append:
            records: Iterator[Record] = chain(kept, stored(fresh, writer))
        elif reading.resumed or old is None:
            records = stored(chain(kept, fresh), writer)
        elif LOST in old.problems:  # what is left has gaps, so the order is the transcript's
            records = stored(joined(source.agent, list(stored(fresh)), list(stored(kept))), writer)
        elif old.reading < READING_VERSION:
            earlier, now = list(stored(kept)), list(stored(fresh))
            has_all = len(list(agent.merge(now, earlier))) == len(now)
            records = stored(now if has_all else agent.merge(earlier, now), writer)
        else:
            # Both sides are cleaned first, or a redacted record would differ from its original.
            records = stored(agent.merge(stored(kept), stored(fresh)), writer)
        events = _parse(header, rules.shown(header, records))
        header.cursor, header.problems = reading.cursor, dict(problems + reading.problems)
    return header, events


def _reread(archive: Archive, rules: PrivacyRules, name: str) -> _Parsed | None:
    if not os.path.exists(archive.folder / name):
        return None  # damage has left nothing of it
    header, records = archive.header(name), archive.records(name)
    if header.policy == rules.digest:
        return header, _parse(header, rules.shown(header, records))
    header.policy = rules.digest_for(header)
    with archive.writing(header, name) as writer:
        return header, _parse(header, rules.shown(header, rules.stored(header, records, writer)))


def _guarded(records: Iterator[Record]) -> Iterator[Record]:
    try:
        yield from records
    except Exception as error:
        raise _SourceError(describe(error)) from error


def _parse(header: Header, records: Iterator[Record]) -> list[Event]:
    """Always reads `records` to the end: a parser's fault must not cost the archive anything."""
    failures: list[Exception] = []

    def watched() -> Iterator[Record]:
        try:
            yield from records
        except Exception as error:
            failures.append(error)

    events: list[Event] = []
    stream = watched()
    try:
        events.extend(_parser(header)((record for record in stream), header.session_id))
    except Exception as error:
        events.append(Skipped(reason=f"transcript not understood ({describe(error)})"))
    for _ in stream:
        pass
    if failures:
        raise failures[0]
    return events


def _parser(header: Header) -> Callable[[Iterable[Record], str], Iterator[Event]]:
    if header.shared_by:
        from lore_why.scan.shared_rows import parse

        return parse
    if header.agent not in AGENTS:
        raise LoreError(f"unknown agent {header.agent}", "newer-format")
    return load_agent(header.agent).parse
