"""Lays out answers for a terminal."""

import re
from collections.abc import Iterator

from lore_why.cli.output import line, styled, terminal_size
from lore_why.cli.sheet import LABEL_WIDTH, Row, lay_out
from lore_why.cli.wrapping import clip
from lore_why.explain.excerpts import BEFORE_THE_REQUEST, KINDS, Excerpt
from lore_why.explain.explanation import from_message
from lore_why.notes.model import Note
from lore_why.queries.commits import Commit
from lore_why.queries.credit import Credit
from lore_why.queries.why import BLIND_SPOTS, Why
from lore_why.store.sessions import short_id
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time

_USUAL_LINES, _SLACK, _MOST_LINES = 17, 3, 30
_CODE_LINES = 3
_CUE = 110  # characters
_NOTES = 3
_TRAILERS = 2
_ORIGINS = 5
_NOTE_LABELS = {"constraint": "Constraint", "decision": "Decision", "rejected-approach": "Rejected"}
# When not all excerpts fit, they are left out in this order.
_LEAST_NEEDED = ("detail", "said", "earlier", "reasoning", "closing", "context", "choice")
_FOOTER = re.compile(r"^(?:[A-Z]\w*(?:-\w+)+: .*|\W*Generated with .*)$", re.MULTILINE)


def why_lines(workspace: Workspace, answer: Why) -> Iterator[str]:
    width = _width()
    span = f"-{answer.last_line}" if answer.last_line > answer.line else ""
    place = f"{answer.file}:{answer.line}{span}"
    yield styled(place if len(place) <= width else f"…{place[1 - width :]}", "bold")
    origins = _origins(answer)
    if len(origins) > 1:
        rows = [None, *_range_rows(workspace, origins, width), *_note_rows(answer.notes)]
        rows.append(Row("More", "`lore why` on one of these lines, or `lore blame`", style="dim"))
        yield from lay_out(rows, width, _MOST_LINES - 1)[: _MOST_LINES - 1]
        return
    code = _code_lines(answer.text, width)
    yield from code
    part = max(origins[0], key=lambda each: each.last_line - each.line)
    credit = part.attributions[0] if part.attributions else None
    story = _story_rows(credit) if credit else _unattributed_rows(part, "yellow", 3)
    context = [*_commit_rows(workspace, part, credit), *_note_rows(answer.notes)]
    source = _source_rows(workspace, credit) if credit else []
    # Notes, trailers and steps add lines, instead of taking them from the conversation.
    height = min(_USUAL_LINES + max(len(context) - 2, 0) + len(code) - 1, _MOST_LINES - _SLACK)
    rows = [None, *story, *context, *source]
    yield from lay_out(rows, width, height - 1 - len(code), _SLACK)[: _MOST_LINES - 1 - len(code)]


def credit_lines(workspace: Workspace, code: str, credit: Credit) -> Iterator[str]:
    yield from _code_lines(code, _width())
    rows: list[Row | None] = [*_story_rows(credit), *_source_rows(workspace, credit)]
    yield from lay_out(rows, _width(), _USUAL_LINES - 4, _SLACK)


def note_lines(notes: list[Note]) -> Iterator[str]:
    for note in notes:
        yield line(styled(note.kind, "magenta"), f"  {note.title} ", styled(note.id, "dim"))


def _width() -> int:
    return min(terminal_size().columns, 110)


def _code_lines(text: str, width: int) -> list[str]:
    lines = [each.rstrip() for each in text.split("\n") if each.strip()]
    margin = min((len(each) - len(each.lstrip()) for each in lines[:_CODE_LINES]), default=0)
    shown = [line("  ", clip(each[margin:], width - 2)) for each in lines[:_CODE_LINES]]
    if len(lines) > _CODE_LINES:
        shown[-1] = styled("  …", "dim")
    return [*shown]


def _story_rows(credit: Credit) -> list[Row]:
    def row(excerpt: Excerpt) -> Row:
        colour = "green" if excerpt.role == "user" else "cyan"
        spare = _LEAST_NEEDED[::-1].index(excerpt.kind) + 1 if excerpt.kind in _LEAST_NEEDED else 0
        most, least = (3, 2) if spare else (4, 3)
        return Row(KINDS[excerpt.kind], excerpt.text, colour, "", most, least, spare, True)

    asked = Row("Asked", credit.prompt, "green", "bold", 7, 4, keeps_end=True)
    if not credit.prompt:
        asked = Row("Asked", "The transcript no longer holds the request.", style="dim")
    # The agent's reasoning and its announcement overlap, unless the announcement is only a cue.
    is_told = any(each.kind == "said" and len(each.text) > _CUE for each in credit.excerpts)
    shown = [each for each in credit.excerpts if not (is_told and each.kind == "reasoning")]
    before = [row(each) for each in shown if each.kind in BEFORE_THE_REQUEST]
    after = [row(each) for each in shown if each.kind not in BEFORE_THE_REQUEST]
    return [*before, asked, *after]


def _unattributed_rows(part: Why, colour: str, most: int) -> list[Row]:
    if not (theirs := part.git_ai):
        return [Row("Unknown", part.reason or "", colour, most=most)]
    asked = [Row("Asked", theirs.prompt, "green", "bold", 2 * most, 2)] if theirs.prompt else []
    weak = f" {BLIND_SPOTS['weak']}" if part.blind_spot == "weak" else ""
    return [*asked, Row("Written by", theirs.sentence + weak, most=4, least=2)]


def _source_rows(workspace: Workspace, credit: Credit) -> list[Row]:
    name = short_id(workspace.db, credit.session_id)
    writer = credit.agent + " subagent" * credit.subagent
    shared = f", shared by {credit.shared_by}" if credit.shared_by else ""
    evidence = f"{credit.tier} {credit.confidence:.2f}: {credit.evidence}"
    return [
        Row(
            "Written by",
            f"{writer}, session {name}, {local_time(credit.date)}{shared}",
            most=2,
            least=2,
        ),
        Row("Evidence", evidence, style="yellow" * (credit.tier == "weak"), most=2, least=2),
        Row("More", f"lore show {name}:{credit.turn}", most=2, least=2),
    ]


def _commit_rows(workspace: Workspace, part: Why, credit: Credit | None) -> Iterator[Row]:
    commit = part.commit
    if commit is None:
        yield Row("Commit", "Not committed yet.", "yellow")
    else:
        yield Row("Commit", _headline(commit, credit is None), "yellow", most=3, least=2)
        body = _FOOTER.sub("", commit.body).strip()
        if body:
            body = from_message(body, part.written_as, part.text) if credit else body
            yield Row("", body, most=2 if credit else 8, least=2)
        # Constraint, Rejected and Directive come again as notes.
        noted = {note.trailer for note in part.notes if note.commit == commit.sha}
        trailers = [each for each in commit.trailers if each["key"] not in {*noted, "Lore-id"}]
        if trailers:
            yield Row("", " · ".join(f"{x['key']}: {x['value']}" for x in trailers), most=_TRAILERS)
        if commit.committed_by and not (credit and credit.session_id == commit.committed_by):
            name = short_id(workspace.db, commit.committed_by)
            yield Row("", f"committed by session {name}, whose edits do not explain this line")
    if part.steps:
        steps = [f"{x.change} in {x.sha[:7] if x.sha else 'the worktree'}" for x in part.steps]
        was = f"; it was in {part.written_as}" if part.written_as != part.file else ""
        yield Row("Since", ", ".join(reversed(steps)) + was, "yellow", most=2)
    elif part.written_as != part.file:
        yield Row("Since", f"moved here from {part.written_as}", "yellow", most=2)


def _headline(commit: Commit, with_byline: bool) -> str:
    byline = f" ({commit.author}, {local_time(commit.date)})" if with_byline else ""
    return f"{commit.sha[:7]} {commit.subject}{byline}"


def _note_rows(notes: list[Note]) -> Iterator[Row]:
    for note in notes[:_NOTES]:
        yield Row(
            _NOTE_LABELS.get(note.kind, "Note"), f"{note.title} [{note.id}]", "magenta", most=2
        )
    if len(notes) > _NOTES:
        yield Row("", f"and {len(notes) - _NOTES} more; --json lists them all", style="dim")


def _origins(answer: Why) -> list[list[Why]]:
    """The stretches of a range, grouped by commit and request."""
    groups: dict[object, list[Why]] = {}
    for part in answer.parts or [answer]:
        asked = [(each.session_id, each.prompt) for each in part.attributions[:1]]
        groups.setdefault((part.commit and part.commit.sha, part.git_ai, *asked), []).append(part)
    return list(groups.values())


def _range_rows(workspace: Workspace, origins: list[list[Why]], width: int) -> Iterator[Row | None]:
    """The origins with the most lines, in the file's order."""

    def size(parts: list[Why]) -> int:
        return sum(part.last_line - part.line + 1 for part in parts)

    shown = sorted(origins, key=lambda x: (not x[0].attributions, not x[0].git_ai, -size(x)))[
        :_ORIGINS
    ]
    for parts in sorted(shown, key=lambda parts: parts[0].line):
        part = max(parts, key=lambda each: each.last_line - each.line)
        spans, commit = _spans(parts), part.commit
        facts = [_headline(commit, False) if commit else "not committed yet"]
        facts += [f"also {', '.join(spans[1:])}"] * (len(spans) > 1)
        room = width - LABEL_WIDTH - 2
        first = clip(facts[0], room - sum(min(len(x) + 3, room // 2) for x in facts[1:]))
        yield Row(spans[0], " · ".join([first, *facts[1:]]), "bold", "yellow")
        if not part.attributions:
            yield from _unattributed_rows(part, "dim", 2)
            continue
        credit = part.attributions[0]
        story = _story_rows(credit)
        asked = next(row for row in story if row.label == "Asked")
        others = sorted(
            (row for row in story if row.label not in (asked.label, KINDS["assent"])),
            key=lambda row: row.spare,
        )
        asked.most, asked.least = 3, 2
        yield asked
        for row in others[:1]:
            row.most, row.least, row.spare = 2, 2, row.spare + 1
            yield row
        name = f"{short_id(workspace.db, credit.session_id)}:{credit.turn}"
        sure = f"{credit.tier} {credit.confidence:.2f}"
        yield Row("Written by", f"{credit.agent}, {sure} · lore show {name}", style="dim")
    yield None
    if rest := [parts for parts in origins if not any(parts is each for each in shown)]:
        lines = count(sum(map(size, rest)), "line")
        yield Row("Not shown", f"{lines} from {count(len(rest), 'other origin')}")


def _spans(parts: list[Why]) -> list[str]:
    spans: list[list[int]] = []
    for part in parts:
        if spans and spans[-1][1] == part.line - 1:
            spans[-1][1] = part.last_line
        else:
            spans.append([part.line, part.last_line])
    return [f"{first}-{last}" if last > first else str(first) for first, last in spans]
