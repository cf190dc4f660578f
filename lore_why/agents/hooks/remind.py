"""With a prompt: a line or two, if it plainly touches a note.

A missed reminder costs less than a habit of them.
"""

import re
from collections import Counter, defaultdict
from functools import cache

from lore_why.agents.evidence import present, quote
from lore_why.agents.hooks.already_said import AlreadySaid
from lore_why.agents.hooks.call import HookCall
from lore_why.agents.hooks.lookup import look_up
from lore_why.agents.hooks.note_lines import describe, key_of
from lore_why.language.stopwords import STOP_WORDS, VAGUE
from lore_why.language.words import is_unspaced, letter_pairs, stem, words_of
from lore_why.notes.binding import in_force
from lore_why.notes.rows import Record

_MOST = 2
_OPENING = 600  # characters; the rest of a long prompt is mostly pasted
_WINDOW = 6  # telling words; further apart, any two will turn up somewhere
_BRIEF = 12  # telling words; two rare ones are then what the prompt is about
_NOT_PROSE = r"```[\s\S]*?(?:```|\Z)|(?<!\S)\S*/\S*[/.]\w\S*"  # code, paths and URLs
_ACRONYM = r"\b[A-Z]{3,5}\b"
_NAME = r"(?<=\w )[A-Z][A-Za-z0-9]{2,}|\b[A-Z]?[a-z]+[A-Z][A-Za-z]*"
# Any request or rule might have these.
_INSTRUCTING = """add after always avoid change check code every file fix keep make more need never
new now off once out own per reject remove run same see set stay through try update via want without
work yes"""


def respond(call: HookCall) -> str:
    prompt = call.text("prompt").strip()
    if not prompt or prompt.startswith(call.dialect.notices):
        return ""
    if not (workspace := call.workspace()):
        return ""
    notes = look_up("remind", workspace.root, in_force)
    said = AlreadySaid(call)
    told = said.current()
    # Under a key of its own: a reminder is too short to stand in for guard.
    fresh = {f"remind {key_of(x)}": x for x in best_for(prompt, notes) if key_of(x) not in told}
    won = said.claim(fresh) if fresh else None
    chosen = [note for key, note in fresh.items() if won is None or key in won]
    return call.context("UserPromptSubmit", render(chosen))


def best_for(prompt: str, notes: list[Record]) -> list[Record]:
    return touched_by(prompt, notes)[:_MOST]


def render(notes: list[Record]) -> str:
    lines = "\n".join(describe(note, body=30) for note in notes)
    return present(quote(lines, "notes that this prompt touches")) if notes else ""


def touched_by(prompt: str, notes: list[Record]) -> list[Record]:
    """The best first."""
    if not notes:
        return []
    prompt = prompt[:_OPENING]
    words = _telling_words(re.sub(_NOT_PROSE, " ", prompt))
    places = defaultdict(list)
    for place, word in enumerate(words):
        places[word].append(place)
    paths = {x.removeprefix("./").rstrip(".") for x in re.findall(r"[\w./-]+", prompt)}
    titles = [set(_telling_words(note["title"])) for note in notes]
    spread = Counter(word for title in titles for word in title)
    scored = []
    for note, title in zip(notes, titles, strict=True):
        shared = _close_together({word: places[word] for word in title if word in places})
        # Words that many notes have in common are the project's vocabulary, and tell little.
        rare = {word for word in shared if spread[word] <= max(2, len(notes) // 50)}
        is_subject = len(rare) > 1 and len(words) <= _BRIEF
        is_plain = is_subject or (rare and _is_plain(note, title, shared, rare))
        if is_plain or _names_its_file(note, paths):
            scored.append((len(shared) / (len(title) or 1) + len(rare), note))
    return [note for _, note in sorted(scored, key=lambda pair: -pair[0])]


def _is_plain(note: Record, title: set[str], shared: set[str], rare: set[str]) -> bool:
    if len(shared) >= max(2, min(0.6 * len(title), 4)) or (len(rare) == 2 and len(title) == 4):
        return True
    if note["kind"] != "rejected-approach" or len(title) > 4:
        return False
    # To name the thing that was rejected is enough: "Redis" for "Cache prices in Redis".
    names = set(_telling_words(" ".join(re.findall(_NAME, note["title"]))))
    if len(names) > 1:  # and "GraphQL" for "GraphQL for the API"
        names -= set(_telling_words(" ".join(re.findall(_ACRONYM, note["title"]))))
    return len(title) == 1 or (len(names) == 1 and names <= rare)


def _names_its_file(note: Record, paths: set[str]) -> bool:
    files = (anchor.partition("::")[0] for anchor in note["anchors"])
    return note["kind"] != "decision" and any("." in x[1:] and x in paths for x in files)


def _close_together(places: dict[str, list[int]]) -> set[str]:
    groups = (
        {word for word, found in places.items() if any(0 <= x - start < _WINDOW for x in found)}
        for starts in places.values()
        for start in starts[:20]
    )
    return max(groups, key=len, default=set())


def _telling_words(text: str) -> list[str]:
    return [term for word in words_of(text.lower().replace("_", " ")) for term in _terms(word)]


@cache
def _terms(word: str) -> list[str]:
    if is_unspaced(word):
        return letter_pairs(word)
    is_short = len(word) < 3 and not re.fullmatch(r"[a-z]\d", word)  # but S3 is a name
    is_common = is_short or word in STOP_WORDS or word in VAGUE
    return [] if is_common or stem(word) in _instructing_stems() else [stem(word)]


@cache
def _instructing_stems() -> set[str]:
    return set(map(stem, _INSTRUCTING.split()))
