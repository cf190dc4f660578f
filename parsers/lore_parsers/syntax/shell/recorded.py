"""Which of the changes that an agent saw on disk during a command are that command's own.

A person or another session may save a file at any moment, so a change counts only where the
command could have made it.
"""

import posixpath
import re
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import pairwise

from lore_parsers import paths
from lore_parsers.events import OBSERVED, Edit, Hunk, Substitution
from lore_parsers.syntax.shell.grammar import without_quoted
from lore_parsers.syntax.shell.simulation import Call, Simulation
from lore_parsers.syntax.shell.text import GAP, Text

# Commands that fill files with text from elsewhere, or only lay it out anew.
_NOT_WRITING = re.compile(
    r"\bgit\b[^\n;&|]* (?:am|apply|checkout|cherry-pick|clone|merge|mv|pull|rebase|reset|restore"
    r"|revert|show|stash|submodule|switch|worktree|commit)(?![\w./-])"
    r"|(?<![\w.-])(?:\w*fmt|[\w-]*format|[\w-]*lint|prettier|black|isort|ruff|biome|rubocop|gofumpt"
    r"|goimports|autopep8|yapf|dprint|pre-commit|--fix|fix|tidy|install|checkout"
    r"|cp|mv|rsync|curl|wget|tar|unzip|patch|jj|hg|svn)(?![\w./-])"
)
# Their operands may be any word, and say nothing about what they do.
_UTILITIES = re.compile(
    r"cat|echo|printf|[ef]?grep|rg|ag|fd|find|ls|tree|head|tail|less|wc|diff|cmp|sort|uniq|cut|tr"
    r"|g?sed|g?awk|jq|tee|nl|stat|file|du|which|type|test|\[|mkdir|touch|rm|chmod|ln|ps|pgrep|kill"
    r"|git|gh|glab|lore|docker|kubectl|tmux|open|code|man|psql|sqlite3|source|\."
)
_INTERPRETERS = re.compile(r"ruby|perl|php|lua|Rscript|julia|swift|elixir")
_SCRIPT_FILE = re.compile(r"\.(?:py|[cm]?[jt]s|(?:ba|z)?sh|ps1|rb|pl|php|lua|R|jl|swift|exs)$")
# The first word of a command that is one of these two kinds says what the command is for.
_GENERATING = re.compile(
    r"(?:re|code|mock|type|bind|auto)?gen(?:erate|erator)?|scaffold\w*|\w*codemod|jscodeshift"
    r"|makemigrations|revision|startapp|init|new|create|bump\w*|protoc|stringer|cookiecutter"
)
_CHECKING = re.compile(
    r"\w*tests?|specs?|e2e|jest|rspec|tox|nox|mypy|tsc|\w*check|verify|validate|bench\w*|vet"
    r"|cov\w*|ci|smoke|serve|\w*server|watch|wait|sleep|poll|status|deploy|help|dry|\w*fmt|format"
    r"|\w*lint|train|profile|analy[sz]e|measure|monitor|debug|repro|inspect|show|print|demo"
)
# So are programs of these names, unless they are told to generate.
_MAIN_PROGRAM = re.compile(
    r"(?:build|compile|main|app|index|run|start|dev|setup|manage|gradlew|mvnw)\b"
)
_LEADING_WORDS = 4
_UNKNOWN_NAME = re.compile(rf"{GAP}+\d*")  # with the number that keeps unknown files apart
_EDITORS = {"ed", "ex", "vi", "vim", "nvim", "sd", "dd", "truncate", "ast-grep", "sg", "comby"}
_IN_PLACE = re.compile(r"-p?i(?:\.\w+)?|--in-?place|--write")
_IN_PLACE_EDITORS = {"ruby", "awk", "gawk", "yq", "dasel"}
_OUTPUT_OPTION = re.compile(r"-o|--out(?:put)?(?:-?file)?")
_PACKAGE_VERBS = {"add", "get", "remove", "uninstall", "update", "upgrade", "version", "pkg", "mod"}
_MANIFESTS = {"package.json", "Cargo.toml", "pyproject.toml", "go.mod", "Gemfile", "composer.json"}
_UPDATES_SNAPSHOTS = re.compile(r"-u|--?[\w-]*(?:update|bless)[\w-]*", re.IGNORECASE)
_SNAPSHOT = re.compile(r"snap|golden|testdata")


def with_recorded(command: str, simulation: Simulation, recorded: list[Edit]) -> list[Edit]:
    """The command's edits, where its share of a recorded diff replaces what was read from it."""
    diffs = {change.path: change for change in recorded if change.hunks}
    if not diffs or _NOT_WRITING.search(without_quoted(command)):
        return simulation.edits
    complete = len(diffs) == len(recorded)
    edits = [x for x in simulation.edits if not (complete if x.anywhere else x.path in diffs)]
    for path, change in diffs.items():
        typed = [edit for edit in simulation.edits if _covers(edit, path)]
        own, others = _split(change.hunks, typed)
        if own:
            edits.append(replace(change, hunks=own))
        if others and _may_have_computed(path, simulation):
            edits.append(replace(change, hunks=others, tool=OBSERVED))
    return edits


def _covers(edit: Edit, path: str) -> bool:
    return paths.relative(path, edit.path) is not None if edit.anywhere else edit.path == path


def _split(hunks: list[Hunk], typed: list[Edit]) -> tuple[list[Hunk], list[Hunk]]:
    """The lines that the command's text accounts for, and the rest."""
    if not typed:
        return [], hunks
    lines = {line.strip() for edit in typed for hunk in edit.hunks for line in hunk.added}
    substitutions = [each for edit in typed for each in edit.substitutions]
    own, others = [], []
    for hunk in hunks:
        applied = [each for each in substitutions if _applies(each, hunk)]
        known = {
            x for x in hunk.added if x.strip() in lines or any(_holds(x, y.new) for y in applied)
        }
        rest = [x for x in hunk.added if x not in known or not x.strip()]
        if any(map(str.strip, known)) or not hunk.added:
            own.append(replace(hunk, added=[x for x in hunk.added if x in known or not x.strip()]))
        if any(map(str.strip, rest)):
            others.append(replace(hunk, added=rest))
    return own, others


def _applies(substitution: Substitution, hunk: Hunk) -> bool:
    return not substitution.old or any(_holds(line, substitution.old) for line in hunk.removed)


def _holds(line: str, pieces: list[str]) -> bool:
    return all(piece.strip() in line for piece in pieces)


def _may_have_computed(path: str, simulation: Simulation) -> bool:
    """Whether the command could have put lines there that its text does not show."""
    return any(
        _is_computed(text) and (name == path or fnmatchcase(path, _UNKNOWN_NAME.sub("*", name)))
        for name, text in simulation.files.items()
    ) or any(_reaches(call, path) for call in simulation.calls)


def _is_computed(text: Text) -> bool:
    inserted = (change.new for change in text.changes if not change.by_pattern)
    return GAP in text.body or any(GAP in new for new in inserted) or not any(text.differences())


def _reaches(call: Call, path: str) -> bool:
    words = [part for word in call.arguments for part in word.split("=", 1)]
    if call.name in _EDITORS or (
        call.name in _IN_PLACE_EDITORS and any(map(_IN_PLACE.fullmatch, words))
    ):
        return any(paths.relative(path, call.path(word)) is not None for word in words if word)
    if _UTILITIES.fullmatch(call.name) or (call.was_read and not call.unread_script):
        return False
    outputs = (name for x, name in pairwise(words) if _OUTPUT_OPTION.fullmatch(x))
    return (
        path in map(call.path, outputs)
        or (posixpath.basename(path) in _MANIFESTS and not _PACKAGE_VERBS.isdisjoint(words[:2]))
        or bool(_SNAPSHOT.search(path) and any(map(_UPDATES_SNAPSHOTS.fullmatch, words)))
        or (_is_generator(call) and path not in map(call.path, _scripts(call)))
    )


def _scripts(call: Call) -> list[str]:
    """The project's own programs that it runs."""
    if _INTERPRETERS.fullmatch(call.name):
        return [word for word in call.arguments if _SCRIPT_FILE.search(word)][:1]
    name = call.unread_script
    is_task = call.name in ("bun", "deno") and not _SCRIPT_FILE.search(name)
    return [name] if name and not is_task else []


def _is_generator(call: Call) -> bool:
    """By its words. A script that they say nothing about may do anything, and a tool may not."""
    if call.unread_script == "-":
        return True
    operands = [x for x in call.arguments if not x.startswith("-")][:_LEADING_WORDS]
    if {"--check", "--dry-run", "--help"}.intersection(call.arguments):
        return False
    for word in (call.name, *operands):
        for part in re.split(r"[\W_]+", posixpath.basename(word).lower()):
            if _GENERATING.fullmatch(part):
                return True
            if _CHECKING.fullmatch(part):
                return False
    return any(not _MAIN_PROGRAM.match(posixpath.basename(name)) for name in _scripts(call))
