"""A review as headed lists, in lore's words and other people's, for the terminal and Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lore_why.queries.credit import Request
from lore_why.queries.deliberate.marks import Deliberate
from lore_why.review.model import (
    Deletion,
    FileLines,
    PlacedRequest,
    Review,
    ReviewedCommit,
    TouchedNote,
)
from lore_why.text import count, local_time, spelled_ranges

_DECLARED = ("Constraint", "Directive", "Rejected", "Not-tested")
_FOOTERS = re.compile(r"(?m)^(?:[A-Z]\w*(?:-\w+)+: |\W*Generated with ).*")
_KINDS = {
    "constraint": "Constraints",
    "rejected-approach": "Rejected approaches",
    "decision": "Decisions",
}
_MOST_NOTES, _DISTANT_TRAILERS = 15, 3
_CHANGES = {
    "added": "added by this change",
    "edited": "this change edits the note",
    "retired": "this change retires the note",
    "deleted": "this change deletes or breaks the note",
}


class Part(NamedTuple):
    """`plain`, `label` and `alert` are lore's own words. All else may come from anyone."""

    form: str  # plain, label, alert, prose (which may be cut), name or sha
    text: str


Row = list[Part]


@dataclass(slots=True)
class Section:
    title: str
    items: list[list[Row]] = field(default_factory=list)  # each a first row, then its details
    shown: int = 10  # unless all are asked for
    minor: bool = False
    leading: bool = False  # on the first screen, which a pull request's comment has


HINT = "`lore show SESSION:TURN` opens the conversation of a request."


def headline(review: Review) -> str:
    totals = review.totals
    if not review.commits:
        return "The range has no commits that its base lacks; name another, such as HEAD~3..HEAD."
    size = f"{count(len(review.commits), 'commit')}, {count(totals.files, 'file')}"
    shares = [
        totals.explained and f"{totals.explained:,} from {count(len(review.requests), 'request')}",
        totals.carried and f"{totals.carried:,} only moved, reformatted or restored",
        f"{totals.unexplained:,} unexplained",
    ]
    added = f" Added lines: {', '.join(x for x in shares if x)}." if totals.added else ""
    return f"{size}, +{totals.added:,} -{totals.deleted:,}.{added}"


def sections(review: Review, *, everything: bool = False) -> Iterator[Section]:
    """Those that have something to say, most urgent first."""
    most = None if everything else 1
    found = [
        Section("Deliberate lines undone", list(map(_undone, review.deliberate)), leading=True)
    ]
    for kind, title in _KINDS.items():
        notes = [note for note in review.notes if note.kind == kind]
        shown = min(sum(not note.same_file_only for note in notes) + _DISTANT_TRAILERS, _MOST_NOTES)
        items = [_note(note, everything) for note in notes]
        found.append(Section(f"{title} touched", items, shown, leading=kind == "constraint"))
    unexplained = [[_sized([x], x.size, most, ranges=4)] for x in review.unexplained]
    found += [
        Section(
            "Requests behind the change", [_request(x, most) for x in review.requests], leading=True
        ),
        Section("Lines that no conversation explains", unexplained),
        Section("Requests that only removed lines", list(_removals(review)), 6),
        Section("Why the deleted lines were there", [_gone(x, most) for x in review.deleted], 6),
        Section("Commits", [_commit(x) for x in review.commits], minor=True),
    ]
    for section in found:
        if section.items:
            section.shown = len(section.items) if everything else section.shown
            yield section


def _undone(mark: Deliberate) -> list[Row]:
    place = Part("name", f"{mark.file}:{spelled_ranges(mark.lines, 3)}")
    source = Part("name", mark.address) if mark.address else Part("sha", (mark.commit or "")[:7])
    return [
        [Part("prose", mark.quotes[0].text)],
        [place, Part("plain", f", {mark.cause}, "), source],
    ]


def _note(note: TouchedNote, everything: bool) -> list[Row]:
    first = [Part("prose", note.title)]
    if note.change:
        form = "plain" if note.change == "added" else "alert"
        first.append(Part(form, f" ({_CHANGES[note.change]})"))
    facts = [Part("name", note.id)]
    if note.commit:
        facts += [Part("plain", f", {note.trailer} trailer of "), Part("sha", note.commit[:7])]
    if not note.reviewed:
        facts.append(Part("plain", ", unreviewed"))
    if note.touched:
        facts.append(Part("plain", ", on other lines of " if note.same_file_only else ", on "))
        facts += _listed(note.touched, None if everything else 2)
    return [first, *([[Part("prose", note.body)]] if note.body else []), facts]


def _request(request: PlacedRequest, most: int | None) -> list[Row]:
    where = _sized(request.files, request.lines, most)
    return [_asked(request), [*_source(request), Part("plain", " · "), *where]]


def _removals(review: Review) -> Iterator[list[Row]]:
    for commit in review.commits:
        for request in (each for each in commit.requests if each.removed):
            size = Part("plain", f" · {count(request.removed, 'line')} removed in ")
            turn = Part("name", f"{request.session_id}:{request.turn}")
            yield [_asked(request), [turn, size, Part("sha", commit.sha[:7])]]


def _asked(request: Request) -> Row:
    return [Part("prose", request.prompt) if request.prompt else Part("plain", "(no request kept)")]


def _source(request: PlacedRequest) -> Row:
    row = [Part("name", request.address)]
    if request.shared_by:
        row += [Part("plain", ", shared by "), Part("name", request.shared_by)]
    return row + ([Part("plain", ", weak match")] if request.tier == "weak" else [])


def _gone(deletion: Deletion, most: int | None) -> list[Row]:
    commit, where = deletion.commit, _sized(deletion.files, deletion.lines, most)
    written = [Part("sha", commit.sha[:7]), Part("plain", f" {local_time(commit.date)} ")]
    written.append(Part("prose", commit.subject))
    if request := deletion.request:
        return [_asked(request), written, [*_source(request), Part("plain", " · "), *where]]
    body = _FOOTERS.sub("", commit.body).strip().partition("\n\n")[0]
    return [written, *([[Part("prose", body)]] if body else []), where]


def _commit(commit: ReviewedCommit) -> list[Row]:
    first = [Part("sha", commit.sha[:7]), Part("plain", " "), Part("prose", commit.subject)]
    declared = (x for x in commit.trailers if x.key in _DECLARED)
    return [first, *([Part("label", f"{x.key}: "), Part("prose", x.value)] for x in declared)]


def _sized(places: list[FileLines], lines: int, most: int | None, ranges: int = 2) -> Row:
    names = [f"{place.path}:{_ranges(place, most and ranges)}" for place in places]
    return [Part("plain", f"{count(lines, 'line')} in "), *_listed(names, most)]


def _ranges(place: FileLines, most: int | None) -> str:
    """The longest ones, in the order of the file."""
    longest = sorted(sorted(place.lines, key=lambda pair: pair[0] - pair[1])[:most])
    spelled = (str(first) if first == last else f"{first}-{last}" for first, last in longest)
    return ",".join(spelled) + (",…" if len(longest) < len(place.lines) else "")


def _listed(names: list[str], most: int | None) -> Row:
    row = [part for name in names[:most] for part in (Part("plain", ", "), Part("name", name))]
    hidden = len(names) - len(names[:most])
    return row[1:] + ([Part("plain", f" and {hidden:,} more")] if hidden else [])
