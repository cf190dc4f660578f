"""Privacy rules as settings state them, and those that a clone remembers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lore_why.config import Settings
from lore_why.files import write_versioned
from lore_why.store.corrections import VERSION, load_fields
from lore_why.text import id_from_word

FILE = "rules.json"
PATTERN, PATH, SESSION = KEYS = "redact.patterns", "exclude.paths", "exclude.sessions"
SHORTEST_ID = 8  # as `lore sessions` prints it


class Rule(NamedTuple):
    key: str
    value: str  # for a path, the pattern and then its exceptions, one on each line

    def covers_session(self, session_id: str) -> bool:
        """An id may be cut short, and a misjudged capital must not undo an exclusion."""
        name, start = session_id.lower(), id_from_word(self.value).lower()
        fits = name.startswith(start) if len(start) >= SHORTEST_ID else name == start
        return self.key == SESSION and fits


def rules_in(settings: Settings) -> set[Rule]:
    """Each stands by itself, so no other file's `!` can make an exception to it."""
    rules = {Rule(PATTERN, pattern) for pattern in settings.strings(PATTERN)}
    rules |= {Rule(SESSION, name.strip()) for name in settings.strings(SESSION)}
    lines = [line for entry in settings.strings(PATH) for line in entry.splitlines() if line]
    for at, line in enumerate(lines):
        if not line.startswith("!"):
            rules.add(Rule(PATH, "\n".join([line, *(x for x in lines[at:] if x[0] == "!")])))
    return rules


def values_of(rules: set[Rule], key: str) -> tuple[str, ...]:
    return tuple(sorted(rule.value for rule in rules if rule.key == key))


@dataclass(slots=True)
class KeptRules:
    """The repository's rules that hold whatever is checked out. Saved under the scan lock."""

    confirmed: set[Rule] = field(default_factory=set)  # these erase
    branch: str = ""  # the main one
    of_branch: set[Rule] = field(default_factory=set)  # as of the last scan

    @classmethod
    def load(cls, folder: Path) -> "KeptRules":
        values = load_fields(folder / FILE, confirmed=list, branch=str, of_branch=list)
        confirmed, of_branch = ({Rule(*x) for x in values[k]} for k in ("confirmed", "of_branch"))
        return cls(confirmed, values["branch"], of_branch)

    def save(self, folder: Path) -> None:
        rules = {"confirmed": sorted(self.confirmed), "of_branch": sorted(self.of_branch)}
        write_versioned(folder / FILE, VERSION, {"branch": self.branch, **rules})
