"""`lore rules`."""

import sys
from collections.abc import Iterator
from typing import Annotated

from typer import Option

from lore_why.cli.options import AsJson, UsageError, Yes, with_workspace
from lore_why.cli.output import line, say_result, styled, table, unstyled, warn
from lore_why.cli.prompts import require_consent
from lore_why.corrections import confirm_rules, release_rules
from lore_why.queries.rules import Hidden, Rules, rules_in_force
from lore_why.store.workspace import Workspace
from lore_why.text import count


@with_workspace
def rules(
    workspace: Workspace,
    erase: Annotated[
        bool, Option("--erase", help="Let the repository's rules erase what they hide, for good.")
    ] = False,
    release: Annotated[
        bool, Option("--release", help="End the confirmed rules that no config has any more.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """List the privacy rules, and confirm the repository's.

    Your own rules erase. The repository's only hide until you confirm them.

    Examples:
      lore rules
      lore rules --erase
    """
    if erase and release:
        raise UsageError("Give --erase or --release, not both.")
    found = rules_in_force(workspace)
    warn(*found.warnings)
    outcome = []
    if erase and found.hidden:
        if not yes:
            print(unstyled("\n".join(map(line, _rule_lines(found)))), file=sys.stderr)
            question = f"Erase {_amount(found.hidden)}, in every clone on this machine, for good?"
            require_consent(question, undone="Nothing was erased")
        warn(*confirm_rules(workspace, workspace.policy.unconfirmed, found.hidden.sessions))
        outcome = [f"Erased {_amount(found.hidden)}. Backups keep theirs until you replace them."]
    elif erase:
        outcome = ["No rule waits for confirmation."]
    elif release:
        outcome = [f"Ended {count(release_rules(workspace), 'rule')}."]
    if outcome:
        found = rules_in_force(workspace)
    elif found.hidden:
        outcome = [f"Hidden, but archived: {_amount(found.hidden)}. --erase erases it."]
    say_result(found, as_json, [*_rule_lines(found), *outcome])


def _rule_lines(found: Rules) -> Iterator[str]:
    rows: list[list[str]] = [
        [
            "erases" if rule.erases else styled("hides", "yellow"),
            rule.key,
            rule.value.replace("\n", " "),
            styled(rule.source or "confirmed earlier", "dim"),
        ]
        for rule in found.rules
    ]
    yield from table(rows)
    if not rows:
        yield "No rules but the built-in redaction of secrets."


def _amount(hidden: Hidden) -> str:
    records = f"{hidden.records_changed:,} of {count(hidden.records, 'record')}"
    parts = [f"text in {records}, of {count(hidden.sessions_changed, 'session')}"]
    if hidden.sessions:
        parts.append(count(len(hidden.sessions), "whole session"))
    if hidden.notes_changed:
        parts.append(f"text in {count(hidden.notes_changed, 'private note')}")
    return " and ".join(parts)
