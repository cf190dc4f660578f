"""Makes one sound archive file of a damaged one, or of two versions, losing no intact record."""

import os
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import orjson

from lore_parsers.agent import Record
from lore_parsers.events import Command, Edit, Message
from lore_parsers.registry import AGENTS, load_agent
from lore_why.files import write_atomically
from lore_why.scan.cleaning import PrivacyRules
from lore_why.store.archive import (
    FILE_NAME,
    LOST,
    Archive,
    DamagedArchiveError,
    Header,
    file_name,
    fits,
    slug_of,
)


@dataclass(slots=True)
class Version:
    """What one file has of a transcript."""

    header: Header | None  # None if damage has left no sign of whose records these are
    records: list[Record]
    sound: bool

    @property
    def whole(self) -> bool:
        return bool(self.sound and self.header and LOST not in self.header.problems)


def read_version(archive: Archive, name: str, stands_for: str = "") -> Version:
    """`stands_for` is the proper name of a file that has another."""
    with suppress(DamagedArchiveError):
        return Version(archive.header(name), list(archive.records(name)), sound=True)
    found, records = archive.remains(name)
    return Version(_likely_header(found, records, stands_for or name), records, sound=False)


def _likely_header(found: Header | None, records: list[Record], name: str) -> Header | None:
    """Only what the file's name vouches for, or else the agent whose records these are."""
    problems = {LOST: 1}
    if found and found.shared_by:
        return None  # a pull brings it back
    if found and isinstance(found.session_id, str) and fits(found, name):
        return Header(found.agent, found.session_id, found.name, problems=problems)
    understood = Counter({agent: _understood(agent, records, slug_of(name)) for agent in AGENTS})
    best = (+understood).most_common(1)
    return Header(best[0][0], slug_of(name), "", problems=problems) if best else None


def _understood(agent: str, records: list[Record], session_id: str) -> int:
    events = load_agent(agent).parse(records, session_id)
    return sum(isinstance(event, Message | Edit | Command) for event in events)


def mend(archive: Archive, name: str, rules: PrivacyRules, spare: Archive | None = None) -> None:
    """Of a damaged file, what is intact stays, and lore's copy makes up for the rest."""
    copied = spare and (spare.folder / name).exists() and read_version(spare, name)
    merge_version(archive, name, copied or Version(None, [], sound=False), rules)


def redact(archive: Archive, name: str, rules: PrivacyRules) -> None:
    try:
        header = archive.header(name)
        if header.policy != rules.digest:
            header.policy = rules.digest_for(header)
            with archive.writing(header, name) as writer:
                deque(rules.stored(header, archive.records(name), writer), maxlen=0)
    except DamagedArchiveError:
        mend(archive, name, rules)


def merge_file(source: Archive, here: Archive, name: str, rules: PrivacyRules) -> bool:
    """Returns whether the file here has changed."""
    data, target = (source.folder / name).read_bytes(), here.folder / name
    if not target.exists() and source.is_sound(name):
        write_atomically(target, data)
        return True
    if target.exists() and target.read_bytes() == data:
        return False
    return merge_version(here, name, read_version(source, name), rules)


def merge_version(here: Archive, name: str, theirs: Version, rules: PrivacyRules) -> bool:
    exists = (here.folder / name).exists()
    ours = read_version(here, name) if exists else Version(None, [], sound=True)
    if not ours.sound:
        here.set_aside(name)
    headers = [x.header for x in sorted((ours, theirs), key=lambda x: not x.whole) if x.header]
    if not headers or not (ours.sound or ours.records or theirs.records):
        (here.folder / name).unlink(missing_ok=True)
        return exists
    header = headers[0]
    # Both sides are cleaned first, or a redacted record would differ from its original.
    kept, other = (list(rules.stored(header, each.records)) for each in (ours, theirs))
    if ours.whole == theirs.whole:  # the other is the earlier reading, unless it goes further
        kept_first = other[:1] == kept[:1] and len(other) > len(kept)
    else:  # the order is the whole one's, since the other may have gaps
        kept_first = ours.whole
    merged = joined(header.agent, *((kept, other) if kept_first else (other, kept)))
    if ours.sound and merged == kept and header is ours.header:
        return False
    # With no place in the transcript, the next scan reads it again if it still exists.
    header = replace(header, cursor="", stamp="", reading=1, policy=rules.digest_for(header))
    with here.writing(header, name) as writer:
        deque(rules.stored(header, merged, writer), maxlen=0)
    return True


def joined(agent: str, earlier: list[Record], later: list[Record]) -> list[Record]:
    if includes(earlier, later):
        return earlier
    if includes(later, earlier):
        return later
    if agent in AGENTS:
        return list(load_agent(agent).merge(earlier, later))
    known = set(map(orjson.dumps, earlier))
    return [*earlier, *(record for record in later if orjson.dumps(record) not in known)]


def includes(whole: Iterable[Record], part: Iterable[Record]) -> bool:
    return Counter(map(orjson.dumps, part)) <= Counter(map(orjson.dumps, whole))


def gather_strays(archive: Archive, rules: PrivacyRules) -> None:
    """A copy under another name would be read twice, and missed by `forget`."""
    for stray in archive.strays():
        if not (archive.folder / stray).is_file():
            continue
        if header := archive.remains(stray)[0]:
            name = file_name(str(header.agent), str(header.session_id), header.name)
            if archive.is_sound(stray):
                merge_version(archive, name, read_version(archive, stray), rules)
                (archive.folder / stray).unlink()
                continue
        archive.set_aside(stray)
        (archive.folder / stray).unlink()


def drop_set_aside(archive: Archive, rules: PrivacyRules) -> None:
    """What damage has left unreadable cannot be redacted, so only the rest may stay."""
    for aside, name in archive.put_aside().items():
        if FILE_NAME.fullmatch(name):
            merge_version(archive, name, read_version(archive, aside, name), rules)
        (archive.folder / aside).unlink()


def lost_files(archive: Archive) -> list[str]:
    """Those that damage has cost records. Deleting what was set aside dismisses one."""
    lost = []
    for name in sorted(set(archive.put_aside().values())):
        with suppress(DamagedArchiveError, FileNotFoundError):
            if LOST not in archive.header(name).problems:
                continue
        lost.append(name)
    return lost


def damage_warnings(archive: Archive) -> list[str]:
    return [
        f"The archive's file {name} was damaged, and only its intact records are left; restore a "
        f"backup, or delete {archive.folder / name}.*.damaged to accept that."
        for name in lost_files(archive)
    ]


def mended_warnings(archive: Archive, aside_before: dict[str, str]) -> list[str]:
    found = {name for aside, name in archive.put_aside().items() if aside not in aside_before}
    mended = sorted(found.difference(lost_files(archive)))
    return [f"The archive's file {name} was damaged, and is whole again." for name in mended]


def find_damage(archive: Archive) -> list[str]:
    """Checks every byte. Rot leaves a file's time alone, so this moves it for the next scan."""
    damaged = []
    for name in archive.names():
        with suppress(OSError):  # it is read-only, or a scan has just removed it
            if not archive.is_sound(name):
                damaged.append(name)
                os.utime(archive.folder / name)
    return damaged
