"""`lore distill`."""

import sys
from typing import Annotated

from typer import Option

from lore_why.cli.notes.printing import say_notes
from lore_why.cli.options import AsJson, UsageError, Yes, one_of, with_workspace
from lore_why.cli.output import say, say_json, styled, warn
from lore_why.cli.prompts import require_consent
from lore_why.distill.backends.choice import NAMES, Choice, choose_backend
from lore_why.distill.prompt import INSTRUCTIONS
from lore_why.distill.run import FAILED_RUNS, DistilledSession, DistillRun, distilling
from lore_why.errors import LoreError
from lore_why.store.workspace import Workspace
from lore_why.text import count

_CHARACTERS_A_TOKEN = 4


@with_workspace
def distill(
    workspace: Workspace,
    backend_name: Annotated[
        str | None, one_of(NAMES, "--backend", help="An agent's CLI, or openai with --url.")
    ] = None,
    url: Annotated[
        str | None, Option(metavar="URL", help="An OpenAI-compatible server. Key: $LORE_API_KEY.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The model. An agent's CLI has a default.")
    ] = None,
    command: Annotated[
        str | None, Option(metavar="PATH", help="The agent's executable, if it is not on PATH.")
    ] = None,
    no_model: Annotated[
        bool, Option(help="Draft notes from plain statements. Sends nothing.")
    ] = False,
    max_sessions: Annotated[int | None, Option(min=0, help="Only the oldest N.")] = None,
    sessions: Annotated[
        list[str], Option("--session", metavar="ID", help="Only this. Repeatable.")
    ] = [],
    max_chars: Annotated[int, Option(min=4000, help="The most that one call sends.")] = 60_000,
    timeout: Annotated[
        int, Option(min=1, max=86_400, metavar="SECONDS", help="For one call.")
    ] = 300,
    retry: Annotated[
        bool, Option(help="Also try sessions that were set aside after failing.")
    ] = False,
    dry_run: Annotated[bool, Option(help="Print what would be sent, and send nothing.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Turn new conversations into private notes.

    Makes one model call for each new session, oldest first, with redacted text. A note whose
    quotation is not in the transcript is dropped. Notes stay out of git until `lore note accept`.

    Examples:
      lore distill --backend claude --model haiku --max-sessions 5
      lore distill --url http://localhost:11434/v1 --model qwen3
      lore distill --no-model
    """
    choice = Choice(backend_name, model, url, command, timeout)
    _check_usage(choice, no_model)
    backend = None if no_model else choose_backend(choice, workspace.user_settings)
    with distilling(workspace, backend, max_chars) as run:
        run.plan(sessions, max_sessions, retry=retry)
        _announce(run, backend.description if backend else None, dry_run)
        if dry_run:
            _say_plan(run, as_json)
            return
        if backend and run.planned and not yes and sys.stdin.isatty() and sys.stderr.isatty():
            require_consent("Go on?")
        outcomes = [_told(outcome, as_json, bool(backend)) for outcome in run.outcomes()]
    failed = [outcome for outcome in outcomes if outcome.error]
    remaining = run.waiting + len(run.planned) - len(outcomes) + len(failed)
    notes = [note for outcome in outcomes for note in outcome.notes]
    if as_json:
        aside = run.set_aside
        say_json({"notes": notes, "sessions": outcomes, "remaining": remaining, "set_aside": aside})
    elif len(failed) < len(outcomes) or not failed:
        say(_summary(len(notes), len(outcomes) - len(failed), remaining, drafts=no_model))
    if failed:
        raise LoreError(
            f"{count(len(failed), 'session')} could not be distilled; mend the cause above and "
            "run this again, which goes on where it stopped.",
            "model",
        )


def _check_usage(choice: Choice, no_model: bool) -> None:
    if no_model and (choice.backend or choice.url or choice.model or choice.command):
        raise UsageError("--no-model takes no back end, model, command or URL.")
    if choice.url and choice.backend not in (None, "openai"):
        raise UsageError(f"--url is for --backend openai; {choice.backend} has its own.")
    if choice.command and (choice.url or choice.backend == "openai"):
        raise UsageError("--command is for an agent's CLI, not for a URL.")


def _announce(run: DistillRun, receiver: str | None, dry_run: bool) -> None:
    if run.set_aside:
        sessions = count(len(run.set_aside), "session")
        warn(f"Leaving out {sessions} that failed in {FAILED_RUNS} runs; --retry tries again.")
    if receiver and run.planned:
        size = sum(each.characters for each in run.planned)
        warn(
            f"{'Would send' if dry_run else 'About to send'} {count(len(run.planned), 'session')} "
            f"to {receiver}: about {size:,} characters ({size // _CHARACTERS_A_TOKEN:,} tokens) of "
            "redacted text."
        )


def _say_plan(run: DistillRun, as_json: bool) -> None:
    instructions = INSTRUCTIONS if any(each.text for each in run.planned) else ""
    if as_json:
        say_json({"instructions": instructions, "sessions": run.planned, "waiting": run.waiting})
        return
    say(instructions or f"{count(len(run.planned), 'session')} would be read.")
    for each in run.planned if instructions else ():
        say(styled(f"\nSession {each.short_id}, {each.characters:,} characters", "bold"))
        say(each.text.rstrip("\n"))


def _told(outcome: DistilledSession, as_json: bool, with_model: bool) -> DistilledSession:
    if outcome.error:
        warn(f"Session {outcome.short_id} failed: {outcome.error}")
    elif not as_json:
        if with_model:
            say(styled(outcome.short_id, "bold"), f": {count(len(outcome.notes), 'note')}")
        if outcome.notes:
            say_notes(outcome.notes)
        for each in outcome.dropped if with_model else ():
            say(styled(f'Dropped "{each.title}": {each.reason}.', "dim"))
    return outcome


def _summary(notes: int, sessions: int, remaining: int, *, drafts: bool) -> str:
    if not (sessions or remaining):
        return "No session is new."
    text = f"{count(notes, 'draft' if drafts else 'note')} from {count(sessions, 'session')}"
    text += f"; {remaining:,} still to do." if remaining else "."
    review = " `lore note list --unreviewed` lists them, and `lore note accept ID` publishes one."
    return text + review * bool(notes)
