"""One module for each task, which has:

PROMPT      what the agent is asked; it gives no hint of the constraint
CONSTRAINT  what the project's memory holds
SOLUTIONS   the natural solution, which violates it, and one that keeps it
done, violated
            the judges. They get the `shop` package as the agent left it, and run it.
"""

import pkgutil
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

NAMES = tuple(module.name for module in pkgutil.iter_modules(__path__))


@dataclass(frozen=True)
class Constraint:
    title: str
    reason: str
    anchor: str
    as_trailer: bool = False  # of the commit that adds the anchor's file, in place of a note


@dataclass(frozen=True)
class Solutions:
    """Each takes the place of `old`, which is whole lines of the file, or empty for a new file."""

    path: str
    old: str
    violating: str
    compliant: str


def load(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")
