"""OpenCode, which keeps sessions in SQLite or, before that, in a tree of JSON files."""

from lore_parsers.opencode.rows import merge
from lore_parsers.opencode.session import parse
from lore_parsers.opencode.storage import default_locations, discover, origin, read

__all__ = ["default_locations", "discover", "merge", "origin", "parse", "read"]
