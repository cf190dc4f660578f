"""What is probably behind a line that no recorded edit holds."""

import re
from collections.abc import Iterator
from posixpath import basename

from lore_matcher.keys import is_distinctive, keys_of
from lore_matcher.model import LOOKBACK
from lore_why.explain.excerpts import LIMIT, Excerpt
from lore_why.explain.passages import best, quote, split
from lore_why.explain.topic import Topic
from lore_why.git.blame import Spot
from lore_why.git.history import CommitInfo, commits_with_text
from lore_why.queries.commits import commit_info, earliest_work, latest_work, sessions_behind
from lore_why.queries.credit import Probable
from lore_why.store.makers import makers_of
from lore_why.store.sessions import session_row
from lore_why.store.steps import Step, commit_step, steps_naming
from lore_why.store.workspace import Workspace
from lore_why.text import shorten

_BRANCH_AGE = 30 * 86400
_SAYS_WRITE = {
    "task": re.compile(r"(?i)\b(?:create|implement|write|add|modify|update|change|fix|edit)\b"),
    "report": re.compile(
        r"(?i)\b(?:created|implemented|wrote|added|modified|updated|changed|fixed|applied)\b"
    ),
}
_ONLY_LOOKS = re.compile(
    r"(?i)\W*(?:\w+ ){0,4}(?:explore|research|investigate|find|search|read|review|look|understand)"
)


def probable(workspace: Workspace, spot: Spot, code: list[str]) -> Probable | None:
    db, commit = workspace.db, commit_info(workspace, spot.sha)
    original = _branch_commit(workspace, commit, spot.path, code[0]) or commit
    makers = makers_of(db, original.sha)
    own = sessions_behind(db, original.sha)
    # A session that made the commit, or wrote other lines of it, rules out those that did neither.
    since = (
        original.author_time - LOOKBACK if own else earliest_work(workspace, original, spot.path)
    )
    steps = steps_naming(db, basename(spot.path), since, latest_work(original))
    steps = [step for step in steps if step.session_id in (makers or own) or not own]
    for step, evidence, excerpts in _leads(steps, spot.path, code) if steps else ():
        return _told(workspace, step, spot.path, code, excerpts, evidence)
    if original is not commit and makers and (made := commit_step(db, makers[0], original.subject)):
        evidence = f"it made {original.sha[:7]}, a branch commit that has this line"
        message = Excerpt("assistant", shorten(original.subject, LIMIT), "writeup", made.turn)
        return _told(workspace, made, spot.path, code, [message], evidence)
    return None


def _branch_commit(
    workspace: Workspace, commit: CommitInfo, path: str, line: str
) -> CommitInfo | None:
    """The first commit to have the line among those that were squashed, while a ref keeps them."""
    line = line.strip().partition("\n")[0][:200]
    if not commit.parents or "\0" in line or not is_distinctive(keys_of([line])[0]):
        return None
    period = (
        f"--max-age={max(commit.author_time - _BRANCH_AGE, 0)}",
        f"--min-age={commit.commit_time}",
    )
    scope = ["--branches", "--remotes", "--tags", f"^{commit.sha}", *period]
    found = commits_with_text(workspace.repo, line, scope, path)
    return commit_info(workspace, found[-1]) if found else None


def _leads(
    steps: list[Step], path: str, code: list[str]
) -> Iterator[tuple[Step, str, list[Excerpt]]]:
    """The best first. A bare file name could be any folder's, so one folder must come with it."""
    name = "/".join(path.split("/")[-2:])
    named = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)")
    target = rf"""["']?(?:[^\s"';&|]*/)?{re.escape(name)}["']?"""
    writes = re.compile(
        rf"(?:>|\btee\s|\s-o\s|\s--out\w*[\s=])\s*{target}(?!\S)"
        rf"|\b(?:cp|mv|install|rsync)\s[^;&|\n]{{1,500}}\s{target}[ \t]*(?:$|[;&|\n])"
    )
    for step in steps:
        if step.role == "command" and (found := writes.search(step.text)):
            start = step.text.rfind("\n", 0, found.start()) + 1
            command = shorten(step.text[start:].partition("\n")[0], LIMIT)
            yield (
                step,
                "its command wrote this file",
                [Excerpt("assistant", command, "command", step.turn)],
            )
    topic = Topic(path, [], code)
    told = [
        step
        for step in steps
        if step.role != "command" and not _ONLY_LOOKS.match(step.text)
        if any(_is_written(step, at.start()) for at in named.finditer(step.text))
    ]
    scores = topic.scores(step.text for step in told)
    for _, _, step in sorted(zip((-x for x in scores), range(len(told)), told, strict=True)):
        turn = [x for x in told if (x.session_id, x.turn) == (step.session_id, step.turn)]
        pair = {x.role: x for x in sorted(turn, key=lambda x: -abs(x.seq - step.seq))}
        excerpts = [_part(pair[role], topic) for role in ("task", "report") if role in pair]
        yield step, f"a subagent's {step.role} names this file", excerpts


def _is_written(step: Step, at: int) -> bool:
    return _SAYS_WRITE[step.role].search(step.text[max(at - 300, 0) : at + 80]) is not None


def _part(step: Step, topic: Topic) -> Excerpt:
    passages = split(step.text)
    text = quote(passages, best(passages, topic)[0], topic, LIMIT) if passages else step.text
    return Excerpt("assistant", shorten(text, LIMIT + 30), step.role, step.turn)


def _told(
    workspace: Workspace,
    step: Step,
    path: str,
    code: list[str],
    excerpts: list[Excerpt],
    evidence: str,
) -> Probable | None:
    if not (session := session_row(workspace.db, step.session_id)):
        return None
    from lore_why.explain.explanation import request_at

    prompt = request_at(workspace.db, step, path, code)
    return Probable(session.id, session.agent, step.turn, prompt, excerpts, evidence)
