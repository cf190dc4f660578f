"""Whether a prompt plainly touches a note. A missed reminder costs less than a habit of them."""

import re
from collections import Counter, defaultdict
from functools import cache

from lore_why.notes.records import Record

_OPENING = 600  # characters; the rest of a long prompt is mostly pasted
_WINDOW = 6  # telling words; further apart, any two will turn up somewhere
_NOT_PROSE = re.compile(r"```[\s\S]*?(?:```|\Z)|(?<!\S)\S*/\S*[/.]\w\S*")  # code, paths and URLs
_WORD = re.compile(r"[^\W_]+")
_NAME = re.compile(r"(?<=\w )[A-Z][A-Za-z0-9]{2,}|\b[A-Z]?[a-z]+[A-Z][A-Za-z]*")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")  # Chinese and Japanese
_COMMON = """
    about add after again all also always and any are avoid because been before being both but can
    change check code could did does don done each every file fix for from get had has have how
    instead into its just keep let like make may more must need never new not now off once one only
    other our out over own per please rather reject remove run same see set should some stay still
    such than that the their them then there these they this those through too try update use used
    uses using via want was way were what when where which while who why will with without work
    would yes you your
"""


def touched_by(prompt: str, notes: list[Record]) -> list[Record]:
    """The best first."""
    prompt = prompt[:_OPENING]
    places = defaultdict(list)
    for place, word in enumerate(_telling_words(_NOT_PROSE.sub(" ", prompt))):
        places[word].append(place)
    paths = {x.removeprefix("./").rstrip(".") for x in re.findall(r"[\w./-]+", prompt)}
    titles = [set(_telling_words(note["title"])) for note in notes]
    spread = Counter(word for title in titles for word in title)
    scored = []
    for note, title in zip(notes, titles, strict=True):
        shared = _close_together({word: places[word] for word in title if word in places})
        # Words that many notes have in common are the project's vocabulary, and tell little.
        rare = {word for word in shared if spread[word] <= max(2, len(notes) // 50)}
        if (rare and _is_plain(note, title, shared, rare)) or _names_its_file(note, paths):
            scored.append((len(shared) / (len(title) or 1) + len(rare), note))
    return [note for _, note in sorted(scored, key=lambda pair: -pair[0])]


def _is_plain(note: Record, title: set[str], shared: set[str], rare: set[str]) -> bool:
    if len(shared) >= max(2, min(0.6 * len(title), 4)) or (len(rare) == 2 and len(title) == 4):
        return True
    if note["kind"] != "rejected-approach" or len(title) > 4:
        return False
    # To name the thing that was rejected is enough: "Redis" for "Cache prices in Redis".
    names = set(_telling_words(" ".join(_NAME.findall(note["title"]))))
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
    pairs = []
    if not text.isascii():
        runs = _UNSPACED.findall(text)
        pairs = [run[start : start + 2] for run in runs for start in range(len(run) - 1)]
        text = _UNSPACED.sub(" ", text)
    common = _common_stems()
    stems = (_stem(word) for word in _WORD.findall(text.lower()) if len(word) > 2)
    return [stem for stem in stems if stem not in common] + pairs


@cache
def _common_stems() -> set[str]:
    return set(map(_stem, _COMMON.split()))


@cache
def _stem(word: str) -> str:
    for ending, rest in (
        ("ies", "y"),
        ("ied", "y"),
        ("ie", "y"),
        ("ing", ""),
        ("ed", ""),
        ("s", ""),
    ):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending) + rest
            break
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
