"""Codex, which keeps one JSON Lines file, a "rollout", for each thread."""

from lore_parsers.codex.rollout import parse
from lore_parsers.codex.storage import default_locations, discover, merge, origin, read

__all__ = ["default_locations", "discover", "merge", "origin", "parse", "read"]
