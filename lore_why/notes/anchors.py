"""The spelling of anchors: `path`, `folder/`, `glob*`, `path::Class.method` and `entity:Name`."""

import posixpath
import re
from collections import namedtuple
from fnmatch import fnmatchcase

TYPE_CHECKING = False

ENTITY_PREFIX = "entity:"
_MOST_ALTERNATIVES = 64


if TYPE_CHECKING:
    from typing import NamedTuple

    class Anchor(NamedTuple):
        form: str  # path (a file or a folder), glob, symbol or entity
        target: str  # the path, the folder in which a glob starts, or the entity's key
        detail: str = ""  # the symbol's name, or the whole glob

else:  # hooks cannot afford to import typing
    Anchor = namedtuple("Anchor", "form target detail", defaults=[""])


def parse(text: str) -> Anchor:
    if text.lower().startswith(ENTITY_PREFIX):
        return Anchor("entity", entity_key(text[len(ENTITY_PREFIX) :]))
    path, _, symbol = text.partition("::")
    if symbol:
        return Anchor("symbol", _tidy(path), symbol.strip().replace("::", "."))
    # Brackets are no wildcard: web frameworks use them in file names.
    if wildcard := re.search(r"[*?]|\{[^{}]*,", path := _tidy(path)):
        return Anchor("glob", path[: wildcard.start()].rpartition("/")[0], path)
    return Anchor("path", path)


def _tidy(path: str) -> str:
    path = posixpath.normpath(path.strip().replace("\\", "/")).lstrip("/")
    return "" if path == "." else path


def entity_key(name: str) -> str:
    """Letter case and the choice of separator do not tell entities apart."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def renamed(text: str, old: str, new: str) -> str:
    """The anchor `text` once `old`, which may be a folder, file or class around it, is `new`."""
    anchor, wanted, place = parse(text), parse(old), parse(new)
    if anchor == wanted:
        return new + "/" if text.endswith("/") and place.form == "path" and new[-1] != "/" else new
    if wanted.form == place.form == "symbol" and anchor[:2] == wanted[:2]:
        inner = anchor.detail.startswith(f"{wanted.detail}.")
        return new + anchor.detail[len(wanted.detail) :] if inner else text
    inside = anchor.form != "entity" and f"{anchor.target}/".startswith(f"{wanted.target}/")
    if not (inside and wanted.form == place.form == "path"):
        return text
    path = anchor.detail if anchor.form == "glob" else anchor.target
    moved = (place.target + path[len(wanted.target) :]).lstrip("/")
    if anchor.form == "symbol":
        return f"{moved}::{anchor.detail}"
    return f"{moved}/" if text.endswith("/") else moved


def split_list(text: str) -> list[str]:
    """The items of `a.py, src/*.{ts,tsx}`."""
    items = (item.strip() for item in re.split(r",(?![^{}]*\})", text))
    return [item for item in items if item]


def with_parents(path: str) -> list[str]:
    """`a/b` gives `a/b`, `a` and the root, which is the empty string."""
    parts = path.split("/") if path else []
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]


def glob_matches(glob: str, path: str) -> bool:
    """As in .gitignore, a glob without a slash holds at any depth, and a folder holds its files."""
    names = path.split("/")
    return any(
        _parts_match(pattern.split("/") if "/" in pattern else ["**", pattern], names)
        for pattern in _expand_braces(glob.replace("[", "[[]"))
    )


def _expand_braces(glob: str) -> list[str]:
    done: list[str] = []
    pending = [glob]
    while pending and len(done) < _MOST_ALTERNATIVES:
        pattern = pending.pop()
        if "{" in pattern and (group := re.search(r"\{([^{},]*,[^{}]*)\}", pattern)):
            before, after = pattern[: group.start()], pattern[group.end() :]
            pending += [before + choice + after for choice in group[1].split(",")]
        else:
            done.append(pattern)
    return done


def _parts_match(parts: list[str], names: list[str]) -> bool:
    reached = {0}  # how many names the parts so far can have used up
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and _name_matches(part, names[n])}
        if not reached:
            return False
    return True


def _name_matches(part: str, name: str) -> bool:
    if "?" in part or "[" in part or part.count("*") > 1:
        return fnmatchcase(name, part)
    # The usual cases need no regular expression, which a hook has no time to compile.
    head, star, tail = part.partition("*")
    return name.startswith(head) and name[len(head) :].endswith(tail) if star else name == part
