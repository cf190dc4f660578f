"""The guide in force: lore's own, with the sections that a project has replaced or added."""

from collections.abc import Sequence
from difflib import unified_diff
from pathlib import Path

from lore_why.agents.guide.sections import FORMAT, GuideSection, parse
from lore_why.errors import LoreError
from lore_why.files import decode_text, write_atomically
from lore_why.notes.folders import leaves_repository
from lore_why.store.workspace import Workspace
from lore_why.text import printable

GUIDE_FILE = ".lore/guide.md"
_PREAMBLE = f"""\
<!-- lore guide format {FORMAT}. Each section replaces lore's own of the same name; delete it to go
back. A skill's first paragraph says when to use it. After an edit, run `lore-why setup`. -->
"""


def built_in() -> dict[str, GuideSection]:
    file = Path(__file__).with_name("guide.md")
    return parse(file.read_text("utf-8"), "built-in", file.name)


def load(workspace: Workspace | None) -> dict[str, GuideSection]:
    return built_in() | (_own_sections(_read(workspace)) if workspace else {})


def select(workspace: Workspace | None, names: Sequence[str]) -> list[GuideSection]:
    """The named sections, or all of them."""
    guide = load(workspace)
    if unknown := [name for name in names if name not in guide]:
        raise LoreError(
            f"The guide has no section {unknown[0]}; choose from {', '.join(guide)}.", "not-found"
        )
    return [guide[name] for name in dict.fromkeys(names) or guide]


def copy_to_project(workspace: Workspace, names: Sequence[str]) -> list[str]:
    """Append the sections that the project's file lacks, and return their names."""
    missing = [section for section in select(workspace, names) if section.source == "built-in"]
    if missing:
        text = _read(workspace) or _PREAMBLE
        added = "".join(f"\n{section.markdown}" for section in missing)
        added = added if text.endswith("\n") else f"\n{added}"
        text += added.replace("\n", "\r\n") if "\r\n" in text else added
        write_atomically((workspace.root / GUIDE_FILE).resolve(), text.encode(), private=False)
    return [section.name for section in missing]


def difference(sections: Sequence[GuideSection]) -> list[str]:
    """A unified diff from lore's own text to these sections."""
    originals = {name: section.markdown for name, section in built_in().items()}
    return [
        line
        for section in sections
        for line in unified_diff(
            originals.get(section.name, "").splitlines(),
            section.markdown.splitlines(),
            f"built-in/{section.name}",
            f"project/{section.name}",
            lineterm="",
        )
    ]


def _own_sections(text: str) -> dict[str, GuideSection]:
    return parse(printable(text), "project", GUIDE_FILE)


def _read(workspace: Workspace) -> str:
    path = workspace.root / GUIDE_FILE
    if leaves_repository(workspace, path):
        raise LoreError(
            f"{GUIDE_FILE} is a link out of the repository; make it a plain file.", "refused"
        )
    try:
        return decode_text(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, UnicodeError) as error:
        raise LoreError(
            f"Cannot read {GUIDE_FILE} ({error}); save it as UTF-8 text.", "unreadable"
        ) from error
