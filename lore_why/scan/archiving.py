"""A worker's job: bring one session's archive up to date, and parse it."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path

import orjson

from lore_parsers.agent import CallLayout, Record, Source, UnreadableError
from lore_parsers.events import Event, Skipped
from lore_parsers.jsonl import UNFINISHED, encode
from lore_parsers.registry import AGENTS, load_agent
from lore_why.errors import LoreError
from lore_why.privacy.exclusion import PathFilter
from lore_why.privacy.redaction import Redactor
from lore_why.scan.rows import SessionRows, session_rows
from lore_why.store.archive import Archive, DamagedArchiveError, Header, RecordWriter

_BATCH_BYTES = 256 * 1024
_NO_CALLS = CallLayout(arguments=(), call_ids=(), result_ids=(), outputs=(), status_lines=())


@dataclass(frozen=True)
class PrivacyRules:
    """What is taken out of records before they are stored."""

    patterns: tuple[str, ...]
    excluded_paths: tuple[str, ...]
    roots: tuple[str, ...] = ()  # where those paths start

    @cached_property
    def digest(self) -> str:
        both = f"{Redactor(self.patterns).fingerprint} {self.excluded_paths}"
        return hashlib.blake2b(both.encode(), digest_size=8).hexdigest()


@cache
def _tools(rules: PrivacyRules) -> tuple[Redactor, PathFilter]:
    return Redactor(rules.patterns), PathFilter(rules.excluded_paths, rules.roots)


@dataclass(slots=True)
class SessionJob:
    private_folder: Path
    rules: PrivacyRules
    session_id: str  # empty if only the archive's files know it
    sources: list[Source]  # those that changed
    files: list[str]  # what the archive already holds


@dataclass(slots=True)
class ArchivedSession:
    rows: SessionRows | None = None
    unreadable: dict[Source, str] = field(default_factory=dict)
    damaged: list[str] = field(default_factory=list)


class _SourceError(Exception):
    """Sets a transcript that cannot be read apart from an archive that cannot be written."""


def archive_session(job: SessionJob) -> ArchivedSession:
    archive, outcome = Archive(job.private_folder), ArchivedSession()
    parsed: dict[str, tuple[Header, list[Event]]] = {}
    for source in job.sources:
        name = archive.file_name(source.agent, job.session_id, source.name)
        try:
            parsed[name] = _take_in(archive, job, source, name)
        except _SourceError as error:
            outcome.unreadable[source] = str(error)
    for name in job.files:
        try:
            parsed[name] = parsed.get(name) or _reread(archive, job.rules, name)
        except DamagedArchiveError:
            outcome.damaged.append(name)
    if parsed:
        transcripts = [parsed[name] for name in sorted(parsed)]
        # The user's own record of a session is fuller than what a teammate shared of it.
        if own := [each for each in transcripts if not each[0].shared_by]:
            outcome.rows = session_rows(own)
        else:
            from lore_why.scan.shared_rows import shared_rows

            outcome.rows = shared_rows(transcripts)
        outcome.rows.stamp = archive.stamp([*parsed, *outcome.damaged])
    return outcome


def describe(error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    if isinstance(error, UnreadableError):
        return str(error)
    return f"unexpected {type(error).__name__}"


def _take_in(
    archive: Archive, job: SessionJob, source: Source, name: str
) -> tuple[Header, list[Event]]:
    if not os.path.exists(archive.folder / name):
        return _archive_source(archive, job, source, None, ())
    try:
        old = archive.header(name)
        if (old.source, old.stamp, old.policy) == (_place(source), source.stamp, job.rules.digest):
            return old, _parse(old, archive.records(name))
        return _archive_source(archive, job, source, old, archive.records(name))
    except DamagedArchiveError:
        archive.set_aside(name)
        return _archive_source(archive, job, source, None, _up_to_damage(archive, name, Counter()))


def _place(source: Source) -> str:
    return os.fsencode(source.path).decode("utf-8", "replace")


def _archive_source(
    archive: Archive, job: SessionJob, source: Source, old: Header | None, kept: Iterable[Record]
) -> tuple[Header, list[Event]]:
    agent, rules = load_agent(source.agent), job.rules
    header = Header(source.agent, job.session_id, source.name, _place(source), source.stamp)
    header.policy = rules.digest
    try:
        reading = agent.read(source, old.cursor if old and old.source == header.source else "")
    except Exception as error:
        raise _SourceError(describe(error)) from error
    fresh = _guarded(reading.records)
    problems = Counter(old.problems if old and reading.resumed else ())
    del problems[UNFINISHED]
    stored = partial(_stored, rules, agent.CALL_LAYOUT, problems)
    # An excluded file's result can follow a call that was archived earlier, so all is read again.
    append = bool(
        old and reading.resumed and old.policy == header.policy and not rules.excluded_paths
    )
    # A first copy need not wait for the disk: after a power cut it is made again.
    with archive.writing(header, append=append, durable=kept != ()) as writer:
        if append:
            records: Iterator[Record] = chain(kept, stored(fresh, writer))
        elif reading.resumed or kept == ():
            records = stored(chain(kept, fresh), writer)
        else:
            # Both sides are cleaned first, or a redacted record would differ from its original.
            both = agent.merge(stored(kept, None), stored(fresh, None))
            records = stored(both, writer)
        events = _parse(header, records)
        header.cursor, header.problems = reading.cursor, dict(problems + reading.problems)
    return header, events


def _reread(archive: Archive, rules: PrivacyRules, name: str) -> tuple[Header, list[Event]]:
    header = archive.header(name)
    problems = Counter(header.problems)
    if header.policy == rules.digest:
        events = _parse(header, _up_to_damage(archive, name, problems))
        return replace(header, problems=dict(problems)), events
    if header.shared_by:
        layout, header.policy = _NO_CALLS, rules.digest
    elif header.agent in AGENTS:
        layout, header.policy = load_agent(header.agent).CALL_LAYOUT, rules.digest
    else:  # the version that knows this agent must still apply the rules
        layout, header.policy = _NO_CALLS, ""
    with archive.writing(header) as writer:
        events = _parse(header, _stored(rules, layout, problems, archive.records(name), writer))
    return header, events


def _up_to_damage(archive: Archive, name: str, problems: Counter[str]) -> Iterator[Record]:
    try:
        yield from archive.records(name)
    except DamagedArchiveError:
        problems["damaged archive file"] += 1


def _guarded(records: Iterator[Record]) -> Iterator[Record]:
    try:
        yield from records
    except Exception as error:
        raise _SourceError(describe(error)) from error


def _stored(
    rules: PrivacyRules,
    layout: CallLayout,
    problems: Counter[str],
    records: Iterable[Record],
    writer: RecordWriter | None,
) -> Iterator[Record]:
    """The records as the archive holds them, written on the way if there is a writer."""
    redactor, path_filter = _tools(rules)
    for batch, lines in _batches(path_filter.apply(records, layout), problems):
        text = b"".join(lines)
        redacted = redactor.json_lines(text)
        if writer:
            writer.write(redacted)
        if redacted == text:
            yield from batch
            continue
        for record, line, clean in zip(batch, lines, redacted.split(b"\n"), strict=False):
            yield record if line[:-1] == clean else orjson.loads(clean)


def _batches(
    records: Iterable[Record], problems: Counter[str]
) -> Iterator[tuple[list[Record], list[bytes]]]:
    batch, lines, size = list[Record](), list[bytes](), 0
    for record in records:
        if not (line := encode(record, problems)):
            continue
        batch.append(record)
        lines.append(line)
        size += len(line)
        if size >= _BATCH_BYTES:
            yield batch, lines
            batch, lines, size = [], [], 0
    yield batch, lines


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
