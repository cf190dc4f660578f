"""The privacy rules in force, and how much of the archive the unconfirmed ones hide."""

from contextlib import suppress
from dataclasses import dataclass

from lore_why.notes import private
from lore_why.queries.freshness import refresh
from lore_why.scan.cleaning import PrivacyRules
from lore_why.store.archive import Archive, DamagedArchiveError
from lore_why.store.corrections import load_checkouts
from lore_why.store.mistakes import setting_doubts, setting_mistakes
from lore_why.store.workspace import Workspace


@dataclass(slots=True)
class RuleInForce:
    key: str
    value: str
    source: str  # empty for one that is confirmed, and no longer in any config
    erases: bool


@dataclass(slots=True)
class Hidden:
    """What confirming would erase."""

    sessions: list[str]  # whole
    sessions_changed: int
    records_changed: int
    records: int  # in the whole archive
    notes_changed: int  # private ones


@dataclass(slots=True)
class Rules:
    rules: list[RuleInForce]
    hidden: Hidden | None  # None if no rule waits for confirmation
    warnings: list[str]


def rules_in_force(workspace: Workspace) -> Rules:
    refresh(workspace)  # the count must include what the agents have written since the last scan
    policy = workspace.policy
    sources = policy.declared | dict.fromkeys(policy.own, str(workspace.user_settings.path))
    listed = [
        RuleInForce(*rule, sources.get(rule, ""), rule in policy.erasing.rules)
        for rule in sorted(policy.rules)
    ]
    hidden = _hidden(workspace) if policy.unconfirmed else None
    return Rules(listed, hidden, setting_mistakes(workspace) + setting_doubts(workspace))


def _hidden(workspace: Workspace) -> Hidden:
    policy, folder = workspace.policy, workspace.private_folder
    archive, rules = Archive(folder), PrivacyRules.of(policy, load_checkouts(folder))
    whole, changed, records_changed, total = set(), set(), 0, 0
    for name in archive.names():
        with suppress(DamagedArchiveError, FileNotFoundError):
            header, records = archive.header(name), list(archive.records(name))
            total += len(records)
            if policy.hides_session(header.session_id):
                if not policy.refuses_session(header.session_id):
                    whole.add(header.session_id)
            elif rules.hiding:
                shown = rules.shown(header, archive.records(name))
                differing = sum(a != b for a, b in zip(records, shown, strict=False))
                records_changed += differing
                changed |= {header.session_id} if differing else set()
    notes = {name: (folder / name).read_bytes() for name in private.file_names(folder)}
    notes_changed = sum(private.cleaned(*x, policy.redactor, whole) != x for x in notes.items())
    return Hidden(sorted(whole), len(changed), records_changed, total, notes_changed)
