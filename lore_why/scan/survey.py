"""A worker's job: look at a session that began elsewhere for signs that it worked here."""

from contextlib import suppress
from dataclasses import dataclass

from lore_parsers.agent import Source
from lore_parsers.registry import load_agent
from lore_why.scan.clues import clues_in
from lore_why.store.clues import Clue

_BLOCK_BYTES = 4 << 20
_OVERLAP_BYTES = 4096


@dataclass(slots=True)
class SurveyJob:
    session_id: str
    sources: list[Source]
    # Set where the session began in another repository. It can then have touched this one only
    # by naming it, and a search for these words is much quicker than parsing.
    names: list[bytes] | None


def survey(job: SurveyJob) -> set[Clue]:
    clues: set[Clue] = set()
    for source in job.sources:
        with suppress(Exception):  # another project's trouble is not this scan's
            if job.names is None or _may_mention(source.path, job.names):
                agent = load_agent(source.agent)
                clues |= clues_in(agent.parse(agent.read(source, "").records, job.session_id))
    return clues


def _may_mention(path: str, names: list[bytes]) -> bool:
    if not path.endswith(".jsonl"):
        return True
    with open(path, "rb") as file:
        tail = b""
        while block := file.read(_BLOCK_BYTES):
            seam = tail + block[:_OVERLAP_BYTES]
            if any(name in block or name in seam for name in names):
                return True
            tail = block[-_OVERLAP_BYTES:]
    return False
