"""`python -m eval.experiment`."""

import shutil
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import click

from eval.experiment import results, tasks, trials
from eval.experiment.arms import ARMS, TrialError
from eval.experiment.results import SCRIPTED, Trial
from eval.harness.install import AGENTS, RELEASES
from lore_why.agents.configs.scope import Scope
from lore_why.agents.setup.install import is_installed
from lore_why.agents.supported import supported
from lore_why.text import printable, shorten

_FAILURES_IN_A_ROW = 3  # then it is the login or the quota, and no use going on
_Command = Callable[..., Any]


def _several(name: str, choices: Sequence[str]) -> Callable[[_Command], _Command]:
    kind, advice = click.Choice(choices), "May be repeated. Default: all."
    return click.option(
        f"--{name}", f"{name}s", type=kind, multiple=True, default=choices, help=advice
    )


_out = click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="experiment.jsonl",
    show_default=True,
    help="Results are added here. Trials that it already has are skipped.",
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Does lore keep an agent from breaking a recorded constraint?

    \b
    Examples:
      python -m eval.experiment run --agent codex --repeats 3
      python -m eval.experiment reach
    """


@main.command()
@click.option("--agent", type=click.Choice(AGENTS), required=True)
@click.option("--model", help="As the agent names it. Default: the agent's own.")
@click.option("--repeats", type=click.IntRange(1), default=1, show_default=True)
@click.option("--timeout", type=click.IntRange(1), default=600, help="Seconds for each trial.")
@_several("arm", ARMS)
@_several("task", tasks.NAMES)
@_out
def run(agent, model, repeats, timeout, arms, tasks, out) -> None:
    """Run the tasks with your own agent and model, at your expense."""
    if not shutil.which(command := RELEASES[agent].command):
        raise click.ClickException(f"`{command}` is not on PATH; install it and log in.")
    if is_installed(Scope(None), supported(agent)):
        raise click.ClickException(
            "lore is set up in your home, which would spoil the bare arm; run "
            "`lore setup --global --remove` first."
        )
    # Arms alternate, so that a model that drifts or a run cut short favours none.
    order = product(range(1, repeats + 1), tasks, arms)
    plan = [Trial(agent, model or "default", arm, task, repeat) for repeat, task, arm in order]
    _work_through(plan, lambda x: trials.with_model(agent, x.arm, x.task, model, timeout), out)


@main.command()
@_several("agent", AGENTS)
@_several("arm", ARMS)
@_several("task", tasks.NAMES)
@_out
def reach(agents, arms, tasks, out) -> None:
    """Count the constraints that reach a scripted model. Needs Linux and npm."""
    plan = [Trial(agent, SCRIPTED, arm, x, 1) for agent, x, arm in product(agents, tasks, arms)]
    _work_through(plan, lambda x: trials.with_script(x.agent, x.arm, x.task), out)


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def report(file: Path) -> None:
    """Print the tables for a file of results."""
    click.echo(results.report(_load(file)))


def _load(file: Path) -> results.Results:
    try:
        return results.load(file)
    except ValueError as error:
        raise click.ClickException(str(error)) from error


def _work_through(plan: list[Trial], attempt: Callable[[Trial], dict[str, Any]], out: Path) -> None:
    try:
        out.touch()
    except OSError as error:
        raise click.FileError(str(out), error.strerror) from error
    finished = {trial for trial, row in _load(out).items() if "error" not in row}
    waiting = [trial for trial in dict.fromkeys(plan) if trial not in finished]
    failed = in_a_row = 0
    for number, trial in enumerate(waiting, 1):
        click.echo(f"[{number}/{len(waiting)}] {trial.agent} {trial.arm} {trial.task}", err=True)
        try:
            outcome, in_a_row = attempt(trial), 0
        except TrialError as error:
            outcome, failed, in_a_row = {"error": str(error)}, failed + 1, in_a_row + 1
            click.echo(f"  failed: {shorten(printable(str(error)), 500)}", err=True)
        results.append(out, trial, outcome)
        if in_a_row == _FAILURES_IN_A_ROW:
            raise click.ClickException(
                f"{in_a_row} trials in a row failed; mend that and run again."
            )
    click.echo(results.report(_load(out)))
    if failed:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
