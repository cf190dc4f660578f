"""Answers "what did we reject?", which asks for a kind of thing and not for a word."""

import re
from collections.abc import Iterator

from lore_why.search.ranking import Hit
from lore_why.search.scope import SearchScope
from lore_why.search.tables import documents
from lore_why.search.terms import terms_of
from lore_why.store.team_documents import stored_sections

_TURNED_DOWN = r"(?:(?:reject|abandon|discard)(?:ed)?|ruled? out|turn(?:ed)? down|decided? against)"
_THINGS = r"(?:approach(?:es)?|alternatives?|options?|ideas?|designs?|things?)"
_ASKS = (
    rf"(?:what|which)(?: {_THINGS})? (?:did|do|have|had|has|was|were)(?: (?:we|i|you|the team))?"
    rf"(?: (?:already|been|ever|tr(?:y|ied) and))* {_TURNED_DOWN}"
    rf"|(?:(?:list|show)(?: me)? |what (?:are|were) )?(?:all |the |our )*"
    rf"(?:rejected|abandoned) {_THINGS}"
)
_TOPIC = r"(?: so far| before)?(?:,? (?:for|about|on|in|around|regarding|when) (.+))?"
_ASKS_IN_CHINESE = r"(?:我们)?(?:否决|拒绝|放弃)[了过]?(?:什么|哪些)(?:方案)?()"
_ALTERNATIVES = r"(?i)alternatives?|options considered|considered options|rejected"


def asked_topic(question: str) -> str | None:
    """None if it is another question, and empty if it is about no topic in particular."""
    words = question.lower().strip("?？.! ")
    if not re.search("reject|rul|turn|aband|discard|against|否决|拒绝|放弃", words):
        return None
    found = re.fullmatch(f"(?:{_ASKS}){_TOPIC}", words) or re.fullmatch(_ASKS_IN_CHINESE, words)
    return (found[1] or "") if found else None


def beyond_notes(scope: SearchScope) -> Iterator[Hit]:
    """What records list as rejected, and then what users refused in so many words, latest first."""
    db = scope.note_tables.db
    statuses = {x.file: x.status for x in stored_sections(db, scope.tree)}
    for document, found in documents.selected(db, scope.selection).items():
        hit = Hit(document, *found)
        if found.type == "document" and (
            status := statuses.get(documents.document_file(found.source))
        ):
            own_heading = found.title.partition(" › ")[2]
            if status.startswith("rejected") or re.search(_ALTERNATIVES, own_heading):
                passages = [x.text for x in documents.passages_of(db, document).values()]
                hit.passage = next((x for x in passages if "eject" in x), passages[0])
                yield hit
        elif found.type == "conversation" and _refuses(found.title):
            hit.role, hit.passage = "prompt", found.title
            yield hit


def _refuses(prompt: str) -> bool:
    if not re.search("instead|rather|not |n['’]?t ", prompt):
        return False
    from lore_why.language.rules import stated_in

    return any(rule.kind == "rejected-approach" for rule in stated_in(prompt))


def about(hits: list[Hit], topic: str) -> list[Hit]:
    wanted = set(terms_of(topic).split()) - set(terms_of("the a our this").split())
    for hit in hits if wanted else ():
        hit.score = len(wanted.intersection(terms_of(f"{hit.title} {hit.passage}").split()))
    return sorted((x for x in hits if x.score or not wanted), key=lambda hit: -hit.score)
