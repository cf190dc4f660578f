"""Applies the privacy rules to a transcript's records."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import orjson

from lore_parsers.agent import CallLayout, Record
from lore_parsers.jsonl import encode
from lore_parsers.registry import AGENTS, load_agent
from lore_why.privacy.exclusion import PathFilter
from lore_why.privacy.redaction import Redactor
from lore_why.store.archive import Header
from lore_why.store.frames import FrameWriter
from lore_why.store.policy import Policy

_BATCH_BYTES = 256 * 1024
_NO_CALLS = CallLayout(arguments=(), call_ids=(), result_ids=(), outputs=(), status_lines=())


@dataclass(frozen=True)
class PrivacyRules:
    """What is taken out of records before they are stored."""

    patterns: tuple[str, ...]
    excluded_paths: tuple[str, ...]
    roots: tuple[str, ...] = ()  # where those paths start
    hiding: "PrivacyRules | None" = None  # what is also taken out on the way to the index

    @classmethod
    def of(cls, policy: Policy, checkouts: dict[str, str]) -> "PrivacyRules":
        roots = roots_among(checkouts)
        erasing = cls(policy.erasing.patterns, policy.erasing.excluded_paths, roots)
        hiding = cls(policy.patterns, policy.excluded_paths, roots)
        if hiding == erasing:
            return erasing
        return cls(erasing.patterns, erasing.excluded_paths, roots, hiding)

    @cached_property
    def digest(self) -> str:
        both = f"{Redactor(self.patterns).fingerprint} {self.excluded_paths}"
        return hashlib.blake2b(both.encode(), digest_size=8).hexdigest()

    def digest_for(self, header: Header) -> str:
        """Empty for an unknown agent: the version that knows it must still apply the rules."""
        return self.digest if header.shared_by or header.agent in AGENTS else ""

    def stored(
        self,
        header: Header,
        records: Iterable[Record],
        writer: FrameWriter | None = None,
        problems: Counter[str] | None = None,
    ) -> Iterator[Record]:
        """The records as the archive holds them, written on the way if there is a writer."""
        redactor, path_filter = _tools(self)
        known = header.agent in AGENTS and not header.shared_by
        layout = load_agent(header.agent).CALL_LAYOUT if known else _NO_CALLS
        counted = Counter[str]() if problems is None else problems
        own = path_filter.apply(layout.without_imports(records), layout)
        for batch, lines in _batches(own, counted):
            text = b"".join(lines)
            redacted = redactor.json_lines(text)
            if writer:
                writer.write(redacted)
            if redacted == text:
                yield from batch
                continue
            for record, line, clean in zip(batch, lines, redacted.split(b"\n"), strict=False):
                yield record if line[:-1] == clean else orjson.loads(clean)

    def shown(self, header: Header, stored: Iterable[Record]) -> Iterator[Record]:
        return self.hiding.stored(header, stored) if self.hiding else iter(stored)


def roots_among(checkouts: dict[str, str]) -> tuple[str, ...]:
    return tuple(root for root, part in checkouts.items() if not part)


@cache
def _tools(rules: PrivacyRules) -> tuple[Redactor, PathFilter]:
    return Redactor(rules.patterns), PathFilter(rules.excluded_paths, rules.roots)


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
