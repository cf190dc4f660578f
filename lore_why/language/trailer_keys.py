"""The keys and values of the Lore Protocol, spelled as its author's tool requires."""

from typing import NamedTuple

# In the order in which they are written.
KEYS = (
    "Lore-id",
    "Constraint",
    "Rejected",
    "Confidence",
    "Scope-risk",
    "Reversibility",
    "Directive",
    "Tested",
    "Not-tested",
    "Supersedes",
    "Depends-on",
    "Related",
)
CHOICES = {
    "Confidence": ("low", "medium", "high"),
    "Scope-risk": ("narrow", "moderate", "wide"),
    "Reversibility": ("clean", "migration-needed", "irreversible"),
}
SINGLE_KEYS = ("Lore-id", *CHOICES)
ID_KEYS = ("Lore-id", "Supersedes", "Depends-on")
ID_PATTERN = r"[0-9a-f]{8}"
INTENT_LIMIT = 72

_SPELLINGS = {key.lower(): key for key in KEYS}


class Trailer(NamedTuple):
    key: str
    value: str


def known_key(spelling: str) -> str | None:
    """`Not-tested` for `not_tested`, `Not Tested` and the like."""
    return _SPELLINGS.get(spelling.lower().replace("_", "-").replace(" ", "-"))


def as_choice(key: str, value: str) -> str | None:
    """The one of the key's CHOICES that `value` spells, if any."""
    word = value.lower().rstrip(".,; ")
    word = "wide" if word == "broad" else word
    return word if word in CHOICES.get(key, ()) else None


def rejected(alternative: str, reason: str) -> str:
    """The value of a Rejected trailer. Its pipe has no escape, so a broken bar stands in."""
    return alternative.replace("|", "¦") + (f" | {reason}" if reason.strip() else "")
