"""lore, the intent layer for git: which conversation wrote this line, and why.

The names in `__all__` are public, and docs/python.md is their manual. No submodule is.
"""

from lore_why.errors import LoreError
from lore_why.version import __version__

__all__ = ["Answer", "Blame", "History", "Lore", "LoreError", "ScanReport", "Why", "__version__"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lore_why.api import Lore
    from lore_why.queries.files import Blame, History
    from lore_why.queries.why import Why
    from lore_why.scan.run import ScanReport
    from lore_why.search.results import Answer
else:

    def __getattr__(name: str) -> object:
        """Hooks import this package too, and have no time to load the API."""
        if name not in __all__:
            raise AttributeError(f"module 'lore_why' has no attribute {name!r}")
        from lore_why import api

        return getattr(api, name)
