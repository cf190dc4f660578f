"""`lore commit` and `lore validate`."""

import os
import stat
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from lore_why.cli.options import AsJson, UsageError, a_file, with_workspace
from lore_why.cli.output import say, say_json, say_result, styled, warn
from lore_why.errors import LoreError
from lore_why.files import decode_text
from lore_why.language.trailer_keys import CHOICES, KEYS, Trailer
from lore_why.programs import find_program
from lore_why.store.workspace import Workspace
from lore_why.text import count, shorten
from lore_why.trailers.git_hook import install_hook, uninstall_hook
from lore_why.trailers.message import (
    CommitMessage,
    commit_with,
    committed_at,
    finished,
    from_json,
    trailer,
)
from lore_why.trailers.validation import Verdict, validate_commits, validate_text


def _graded(key: str, meaning: str) -> Any:
    return Option(metavar="|".join(CHOICES[key]), help=meaning)


def _message_file(meaning: str) -> Any:
    return Option("-F", "--file", metavar="FILE", parser=a_file, help=f"{meaning}; - is stdin.")


@with_workspace
def commit(
    workspace: Workspace,
    context: Context,
    git_arguments: Annotated[list[str], Argument(metavar="-- GIT_ARGUMENTS")] = [],
    intent: Annotated[
        str, Option("-m", "--intent", help="The first line: why the change is made.")
    ] = "",
    body: Annotated[str, Option(help="The paragraphs below it.")] = "",
    constraint: Annotated[list[str], Option(help="A rule that shaped the change.")] = [],
    rejected: Annotated[
        list[str], Option(metavar="'OPTION | REASON'", help="An alternative that was turned down.")
    ] = [],
    confidence: Annotated[list[str], _graded("Confidence", "How sure you are of it.")] = [],
    scope_risk: Annotated[list[str], _graded("Scope-risk", "How much it could affect.")] = [],
    reversibility: Annotated[list[str], _graded("Reversibility", "How hard it is to undo.")] = [],
    directive: Annotated[list[str], Option(help="A warning for whoever edits this next.")] = [],
    tested: Annotated[list[str], Option(help="What was checked.")] = [],
    not_tested: Annotated[list[str], Option(help="What was not.")] = [],
    supersedes: Annotated[
        list[str], Option(metavar="LORE_ID", help="A decision that this one replaces.")
    ] = [],
    depends_on: Annotated[
        list[str], Option(metavar="LORE_ID", help="A decision that this one needs.")
    ] = [],
    related: Annotated[list[str], Option(help="A Lore-id, commit or issue.")] = [],
    trailer: Annotated[list[str], Option(metavar="'KEY: VALUE'", help="Any other trailer.")] = [],
    file: Annotated[str | None, _message_file("Read the message as JSON")] = None,
    draft: Annotated[
        bool, Option(help="Propose a message from the staged lines' sessions.")
    ] = False,
    edit: Annotated[
        bool, Option("-e", "--edit", help="Open the message in git's editor, then commit.")
    ] = False,
    amend: Annotated[bool, Option(help="Replace the last commit, keeping its Lore-id.")] = False,
    dry_run: Annotated[bool, Option(help="Only print the message.")] = False,
    as_json: AsJson = False,
) -> None:
    """Commit with Lore Protocol trailers.

    The message comes from flags, from JSON, or from both. A draft is only printed, unless you
    add --edit. Arguments after -- go to `git commit`.

    Examples:
      lore commit -m "Keep prices exact" --rejected "floats | they drift" --confidence high
      echo '{"intent": "Keep prices exact", "trailers": {"Tested": ["pytest"]}}' | lore commit
      lore commit --draft --edit
    """
    repo = workspace.repo
    given = _given_message(context.params, file, required=not draft)
    options = [*["--amend"] * amend, *["--edit"] * edit, *git_arguments]
    amending = "--amend" in options
    lore_id = committed_at(repo, "HEAD").lore_id if amending else None
    sources: dict[str, object] = {}
    if draft:
        from lore_why.trailers.draft import draft_message

        proposal = draft_message(workspace)
        given, sources = proposal.message.updated(given), {"sources": proposal.sources}
    message = finished(given, lore_id)
    # A draft quotes a private conversation, so it is never committed unseen.
    if dry_run or (draft and not edit):
        say_result(message.as_json() | sources, as_json, message.text().rstrip("\n"))
        if not dry_run:
            warn("This is a draft, and nothing was committed; add --edit to revise and commit it.")
        return
    committed = commit_with(repo, message, options, keep_stdout=as_json)
    if as_json:
        say_json(vars(committed))


def _given_message(flags: dict[str, Any], file: str | None, *, required: bool) -> CommitMessage:
    try:
        message = CommitMessage(flags["intent"], flags["body"], _flag_trailers(flags))
    except LoreError as error:
        raise UsageError(str(error)) from error
    if file:
        return from_json(_read(file)).updated(message)
    if message.intent or not required:
        return message
    if data := _piped():
        return from_json(data).updated(message)
    raise UsageError("Give --intent, JSON on stdin or in --file, or ask for a --draft.")


def _flag_trailers(flags: dict[str, Any]) -> list[Trailer]:
    flag_of = {key: key.lower().replace("-", "_") for key in KEYS if key != "Lore-id"}
    pairs = [(key, value) for key, flag in flag_of.items() for value in flags[flag]]
    for text in flags["trailer"]:
        key = text.replace("=", ":").partition(":")[0]  # git takes either separator
        pairs.append((key, text[len(key) + 1 :]))
    return [trailer(key, value) for key, value in pairs]


@with_workspace
def validate(
    workspace: Workspace,
    target: Annotated[str | None, Argument(metavar="COMMIT | RANGE | FILE | -")] = None,
    file: Annotated[str | None, _message_file("A file that holds a message")] = None,
    strict: Annotated[
        bool, Option(help="Require Confidence, Scope-risk, and a Constraint or Directive.")
    ] = False,
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print nothing but problems.")] = False,
    install: Annotated[
        bool, Option("--install-hook", help="Check every new commit's message.")
    ] = False,
    uninstall: Annotated[bool, Option("--uninstall-hook", help="Stop doing so.")] = False,
    as_json: AsJson = False,
) -> int:
    """Check the trailers of a message or of commits.

    With no argument it checks what is piped in, or else HEAD. An error exits 1; a warning does
    not. Merges, reverts and fixups are skipped.

    Examples:
      lore validate main..HEAD --strict
      lore validate --install-hook
    """
    if sum(map(bool, (target, file, install, uninstall))) > 1:
        raise UsageError("Give one of a target, --file, --install-hook and --uninstall-hook.")
    if install or uninstall:
        _change_hook(workspace, install=install, strict=strict, as_json=as_json)
        return 0
    verdicts = _verdicts(workspace, target, file, strict)
    valid = all(verdict.valid for verdict in verdicts)
    if as_json:
        results = [{**vars(verdict), "valid": verdict.valid} for verdict in verdicts]
        say_json({"valid": valid, "results": results})
    else:
        _report(verdicts, quiet)
    return 0 if valid else 1


def _verdicts(
    workspace: Workspace, target: str | None, file: str | None, strict: bool
) -> list[Verdict]:
    repo = workspace.repo
    if target and (target == "-" or (os.path.isfile(target) and not repo.commit_id(target))):
        file = target
    data = _read(file) if file else b"" if target else _piped()
    if file or data:
        return [validate_text(repo, decode_text(data, "replace"), strict=strict)]
    return validate_commits(repo, target or "HEAD", strict=strict)


def _report(verdicts: list[Verdict], quiet: bool) -> None:
    for verdict in verdicts:
        if verdict.problems:
            label = styled(verdict.commit[:9] if verdict.commit else "lore validate:", "bold")
            say(label, " ", shorten(verdict.subject, 72))
        for problem in verdict.problems:
            level = styled(problem.level, "red" if problem.level == "error" else "yellow")
            say("  ", level, f": {problem.message}")
    if not quiet:
        skipped = sum(bool(verdict.skipped) for verdict in verdicts)
        invalid = sum(not verdict.valid for verdict in verdicts)
        valid = len(verdicts) - skipped - invalid
        say(f"{count(len(verdicts), 'message')}: {valid} valid, {invalid} not, {skipped} skipped.")


def _change_hook(workspace: Workspace, *, install: bool, strict: bool, as_json: bool) -> None:
    repo = workspace.repo
    hook = install_hook(repo, strict=strict) if install else uninstall_hook(repo)
    if install and not find_program("lore-why"):
        warn("lore-why is not on PATH, and the hook lets every message pass until it is.")
    done = f"Installed the check in {hook}." if install else f"Removed the check from {hook}."
    text = done if hook else "The check is not installed."
    say_result({"installed": install, "path": hook and str(hook)}, as_json, text)


def _read(file: str) -> bytes:
    return sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()


def _piped() -> bytes:
    """What was sent to stdin. A terminal is not waited for."""
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (AttributeError, OSError, ValueError):  # there is no stdin
        return b""
    return b"" if stat.S_ISCHR(mode) else _read("-")
