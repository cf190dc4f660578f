"""What the team has already written: decision records and agents' rule files.

They stay the team's own files. The index only holds their sections, to find and cite them.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from posixpath import basename

from lore_why import files
from lore_why.git.stamps import index_stamp
from lore_why.git.worktree import tracked_files
from lore_why.store.tables import get_meta, set_meta, transaction, unless_locked
from lore_why.store.team_documents import SectionRow, replace_sections, sections_holding
from lore_why.store.workspace import Workspace
from lore_why.text import shorten

_RECORD = (
    r"(?:(?:^|/)(?:adrs?|decisions?|decision[-_](?:records|log))/.*|(?:^|/)adr[-_ ]?\d[^/]*)\.md"
)
_RULES = (
    r"(?:^|/)(?:(?:agents?|claude|gemini|qwen|conventions|copilot-instructions)\.md"
    r"|\.(?:cursor|windsurf|cline)rules|\.(?:claude|cursor|windsurf)/rules/.*\.mdc?"
    r"|\.clinerules/.*\.md|\.github/instructions/.*\.md)"
)
_NOT_THE_TEAMS = (
    r"(?:^|/)(?:node_modules|vendor|third_party|testdata|fixtures|\.lore)/"
    r"|template[^/]*$|/readme\.md$|\.claude/rules/lore\.md$"
)
_MOST_FILES, _LARGEST_FILE = 2000, 1_000_000
_MOST_CITED = 3
_EXCERPT_CHARS = 200


@dataclass(slots=True)
class Citation:
    """A section that names the file or the symbol that was asked about."""

    file: str
    line: int
    title: str
    status: str | None  # as the document states it
    names: str
    excerpt: str


def read_documents(workspace: Workspace) -> str:
    """Brings their sections up to date, and returns a stamp of them. Empty if there are none."""
    db, tree = workspace.db, workspace.repo.worktree_name
    paths = _paths(workspace)
    stamps = ascii([(path, files.stamp(workspace.root / path)) for path in paths])
    stamp = blake2b(stamps.encode(), digest_size=8).hexdigest() if paths else ""
    if get_meta(db, f"documents:{tree}") != stamp:
        rows = [row for path in paths for row in _sections(workspace, path)]
        with unless_locked(db), transaction(db):
            replace_sections(db, tree, rows)
            set_meta(db, f"documents:{tree}", stamp)
    return get_meta(db, f"documents:{tree}")


def citations(workspace: Workspace, path: str, lines: list[str], line: int) -> list[Citation]:
    """Those in force first, then those that name the symbol, then decision records."""
    if not read_documents(workspace):
        return []
    from lore_why.explain.topic import enclosing_name, terms
    from lore_why.language.markdown import is_retired

    symbol = enclosing_name(lines[:line], [lines[line - 1], *lines[max(line - 4, 0) : line - 1]])
    is_telling = any(term.startswith("=") for term in terms(symbol)) and " " not in symbol
    names = [symbol, basename(path)] if is_telling else [basename(path)]
    found: dict[str, Citation] = {}
    sections = sections_holding(workspace.db, workspace.repo.worktree_name, names)
    for name in names:
        for row in (row for row in sections if row.file != path):
            if said := _naming(row.text, name, path):
                cited = row.file, row.line, row.heading or row.file, row.status or None, name, said
                found.setdefault(row.file, Citation(*cited))

    def rank(cited: Citation) -> tuple[bool, bool, bool]:
        return is_retired(cited.status or ""), cited.names != names[0], not cited.status

    return sorted(found.values(), key=rank)[:_MOST_CITED]


def _naming(text: str, name: str, path: str) -> str:
    """The line that does. A path must end this one, and a bare name must be particular."""
    for found in re.finditer(
        rf"(?<![\w./-])([\w./-]*/|\w+\.)?{re.escape(name)}(?![\w-]|\.\w)", text
    ):
        if name == basename(path):
            spelled = found[0].removeprefix("./").lstrip("/")
            is_particular = "/" in spelled or spelled == path or re.search("[-_]|[a-z][A-Z]", name)
            if not (f"/{path}".endswith(f"/{spelled}") and is_particular):
                continue
        start, end = text.rfind("\n", 0, found.start()) + 1, f"{text}\n".index("\n", found.end())
        start = max(
            start,
            text.rfind(". ", 0, found.start()) + 2 if ". " in text[start : found.start()] else 0,
        )
        return shorten(text[start:end].replace("**", "").strip("-*| "), _EXCERPT_CHARS)
    return ""


def _paths(workspace: Workspace) -> list[str]:
    """Those that git tracks. It is asked again only once something has been staged."""
    repo, key = workspace.repo, f"document-files:{workspace.repo.worktree_name}"
    stamp, paths = json.loads(get_meta(workspace.db, key) or '["", []]')
    if not repo.bare and stamp != (stamp := index_stamp(repo)):
        wanted, unwanted = (
            re.compile(f"(?i)(?:{_RECORD}|{_RULES})$"),
            re.compile(f"(?i){_NOT_THE_TEAMS}"),
        )
        texts = (x for x in tracked_files(repo) if x.lower().endswith((".md", ".mdc", "rules")))
        paths = [x for x in texts if wanted.search(x) and not unwanted.search(x)][:_MOST_FILES]
        with unless_locked(workspace.db):
            set_meta(workspace.db, key, json.dumps([stamp, paths]))
    return [path for path in paths if not workspace.policy.excludes(path)]


def _sections(workspace: Workspace, path: str) -> Iterator[SectionRow]:
    """None through a link, which may lead anywhere."""
    from lore_why.language.markdown import sections_of, status_of

    file = workspace.root / path
    with suppress(OSError):
        if (
            os.path.realpath(file) == str(file)
            and file.is_file()
            and file.stat().st_size <= _LARGEST_FILE
        ):
            text = files.decode_text(file.read_bytes(), "replace").replace("\r\n", "\n")
            text = workspace.redactor.text(text)
            status = status_of(text) if re.search(f"(?i){_RECORD}$", path) else ""
            yield from (
                SectionRow(path, x.line, x.heading, status, x.text) for x in sections_of(text)
            )
