"""The always-on instructions, placed so that they hide none of the project's own."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_why.agents import guide
from lore_why.agents.setup.parts import Block, Part, WholeFile
from lore_why.agents.setup.scope import Scope
from lore_why.files import decode_text

_POINTER = (
    "This project keeps the reasons for its code in lore: `lore-why why FILE:LINE` and "
    '`lore-why ask "QUESTION"`. `.claude/rules/lore.md` says when to use them.\n'
)


def for_claude_code(scope: Scope, folder: Path) -> Iterator[Part]:
    yield WholeFile("guidance", folder / "rules/lore.md", guide.instructions(scope.workspace))
    if not scope.workspace:
        return
    path = scope.base / "CLAUDE.md"
    if os.path.realpath(path) == os.path.realpath(scope.base / "AGENTS.md"):
        yield agents_md(scope, scope.base)
        return
    # Claude Code reads AGENTS.md only while there is no CLAUDE.md.
    hides = not (_has_own_text(path) or _has_own_text(folder / "CLAUDE.md"))
    yield Block("guidance", path, _POINTER + ("\n@AGENTS.md\n" if hides else ""))


def agents_md(scope: Scope, folder: Path) -> Part:
    path, text = folder / "AGENTS.md", guide.instructions(scope.workspace)
    # OpenCode and Pi read CLAUDE.md only while there is no AGENTS.md.
    if not _has_own_text(path) and _has_own_text(folder / "CLAUDE.md"):
        text += "\nRead CLAUDE.md too: it holds this project's own instructions.\n"
    return Block("guidance", path, text)


def rules_file(scope: Scope, path: Path) -> Part:
    return Block("guidance", path, guide.instructions(scope.workspace))


def _has_own_text(path: Path) -> bool:
    with suppress(OSError, ValueError):
        text = decode_text(path.read_bytes(), "replace")
        return bool(Block("guidance", path, "").remove(text).strip())
    return path.exists()
