"""Which of a session's commands ran tests or linters, and what is known of how they ended."""

import posixpath
import re
import shlex
from dataclasses import dataclass
from typing import Literal

from lore_parsers.syntax.shell.grammar import Node, Script, parse
from lore_parsers.syntax.shell.text import TooLargeError

_LAUNCHER = re.compile(
    r"(?:\w+=\S* |(?:env|time|npx|bunx|uvx|(?:uv|poetry|pdm|pipenv|hatch) run|(?:bundle|pnpm) exec)"
    r" |timeout \S+ |mise (?:exec|x) -- |(?:\S*/)?python[\d.]* -m )*(?:\S*/)?"
)
_CHECK = re.compile(
    r"(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|gotestsum"
    r"|mypy|pyright|tsc|eslint|ruff check|golangci-lint run|shellcheck|cargo (?:clippy|nextest)"
    r"|go vet|node --test|(?:go|cargo|dotnet|swift|mix|deno|bazel|playwright|flutter) test"
    r"|(?:npm|pnpm|yarn|bun|make|just|task|mise|rake|mvnw?|gradlew?)(?: run)?(?: -\S+)*"
    r" (?:tests?|lint|check|typecheck|verify)(?:[:_-]\S+)?)(?: |$)"
)
_RUNS_NOTHING = re.compile(r" --?(?:help|version|collect-only|co|list|no-run|dry-run|init)(?: |$)")
_FAILED = re.compile(
    r"(?m)^\s*(?:--- )?FAIL(?:ED)?\b|\b[1-9]\d* (?:failed|failing|errors?|issues?)\b|^not ok\b"
    r"|test result: FAILED|^error: test|BUILD FAIL|\berror TS\d"
    r"|^panic: |ERROR task failed|\*\*\* .*Error \d"
)
_PASSED = re.compile(
    r"(?m)^ok\s+\S|^PASS$|^OK\b|\b[1-9]\d* (?:passed|passing)\b|BUILD SUCCESS|All checks passed"
    r"|\b0 issues|no issues found"
)
_NO_RESULT = re.compile(
    r"(?i)running in (?:the )?background|Process running with|no tests ran|command not found"
)
# These could hide the line that tells of a failure.
_CUTS_THE_END = frozenset({"awk", "grep", "head", "rg", "sed"})


@dataclass(frozen=True)
class CheckRun:
    command: str
    outcome: Literal["passed", "failed", "outcome not shown"]


def check_in(command: str, output: str, failed: bool) -> CheckRun | None:
    """The checks of one shell command, as one. None if it has none or they did not run."""
    try:
        script = parse(command)
    except TooLargeError:
        return None
    texts = {n: text for n, step in enumerate(script) if (text := _check_text(step.nodes[0]))}
    if not texts or _NO_RESULT.search(output):
        return None
    text = " && ".join(texts.values())
    if _status_tells(script, min(texts)) and not failed:
        return CheckRun(text, "passed")
    if _FAILED.search(output):
        return CheckRun(text, "failed")
    if failed and not _PASSED.search(output):
        return None  # it may have been refused, or stopped at an earlier step
    filters = {posixpath.basename(_words(x)[0]) for n in texts for x in script[n].nodes[1:]}
    whole = len(texts) == 1 and not failed and filters.isdisjoint(_CUTS_THE_END)
    return CheckRun(text, "passed" if whole and _PASSED.search(output) else "outcome not shown")


def _status_tells(script: Script, first: int) -> bool:
    """Whether exit status 0 means that every step from `first` on ran and succeeded."""
    chained = all(step.joined_by == "&&" for step in script[first + 1 :])
    unpiped = all(len(step.nodes) == 1 for step in script[first:] if _check_text(step.nodes[0]))
    return chained and unpiped and script[first].joined_by != "||"


def _check_text(node: Node) -> str:
    words = _words(node)
    spelled = " ".join(words)
    launcher = _LAUNCHER.match(spelled)
    if not _CHECK.match(spelled, launcher.end() if launcher else 0) or _RUNS_NOTHING.search(
        spelled
    ):
        return ""
    # Variables and the folder of a program tell of one machine, and may be private.
    while re.match(r"\w+=", words[0]):
        words.pop(0)
    return shlex.join(
        [posixpath.basename(words[0]) if words[0][:1] in "/~" else words[0], *words[1:]]
    )


def _words(node: Node) -> list[str]:
    return ["".join(x if isinstance(x, str) else "…" for x in word) for word in node.words] or [""]
