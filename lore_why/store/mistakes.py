"""Privacy settings that can be read, but do not do what their writer meant."""

import re
from collections.abc import Iterator

from lore_why.config import Settings
from lore_why.store.archive import Archive
from lore_why.store.clones import known_clones
from lore_why.store.rules import KEYS, PATH, PATTERN, SESSION, SHORTEST_ID, Rule, rules_in
from lore_why.store.sources import known_sources
from lore_why.store.workspace import Workspace

COPY = "archive.copy"
_KEYS = (*KEYS, COPY)
_TABLES = {key.partition(".")[0] for key in _KEYS}
_TELLING_WORD = re.compile(r"redact|exclu|privacy|(^|\.)(patterns?|paths?|sessions?)$", re.I)
_NEVER_MATCHES = re.compile(r"(\.\.?|~|[A-Za-z]:)[/\\]|/(home|Users)/|.*\w\\\w")


def setting_mistakes(workspace: Workspace) -> list[str]:
    found = [
        *_mistakes_in(workspace.user_settings, users_own=True),
        *_mistakes_in(workspace.repo_settings, users_own=False),
    ]
    return [*found, *workspace.policy.passed_over]


def setting_doubts(workspace: Workspace, *, own_only: bool = False) -> list[str]:
    """Perhaps no mistakes: the agent may have purged the session, or it may be a teammate's."""
    files = [workspace.user_settings] + [workspace.repo_settings] * (not own_only)
    named = [(each.path, name.strip()) for each in files for name in each.strings(SESSION)]
    if not named:
        return []
    folders = [workspace.private_folder, *(clone.copy for clone in known_clones())]
    known = {key for folder in folders for key in Archive(folder).listing()}
    known |= {source.session_id for source in known_sources(workspace.db).values()}
    known |= workspace.policy.forgotten
    return [
        f"In {path}, the excluded session {name} is none that lore has seen."
        for path, name in named
        if len(name) >= SHORTEST_ID and not any(map(Rule(SESSION, name).covers_session, known))
    ]


def _mistakes_in(settings: Settings, *, users_own: bool) -> Iterator[str]:
    where = f"In {settings.path},"
    for name in settings.names():
        if name == COPY and not users_own:
            yield f"{where} {name} has no effect; only your own config can set it."
        elif name not in _KEYS and (meant := _meant(name)):
            yield f"{where} {name} is no setting, and protects nothing; did you mean {meant}?"
    for key, value in sorted(rules_in(settings)):
        first = value.partition("\n")[0]
        if key == PATTERN and re.search(r"[\b\n]", value):
            yield (
                f"{where} the pattern {value!r} holds a backspace or a line break, so it matches "
                "nothing; write it in single quotes, for one line."
            )
        elif key == PATH and _NEVER_MATCHES.match(first):
            yield (
                f"{where} the path {first} matches nothing; spell it from the repository's root, "
                "with forward slashes."
            )
        elif key == SESSION and len(value) < SHORTEST_ID:
            yield f"{where} the session id {value} is too short; give {SHORTEST_ID} characters."


def _meant(name: str) -> str:
    """Empty for a key that has nothing to do with privacy, such as a later lore may have."""
    from difflib import get_close_matches

    table = name.partition(".")[0].lower()
    about_privacy = _TELLING_WORD.search(name) or get_close_matches(table, _TABLES, cutoff=0.75)
    return get_close_matches(name.lower(), _KEYS, 1, 0)[0] if about_privacy else ""
