"""lore, the intent layer for git.

The stable interfaces are the command line, its JSON, the MCP tools and the viewer's HTTP API.
Of the Python names, only `__version__` is public.
"""

from lore_why.version import __version__

__all__ = ["__version__"]
