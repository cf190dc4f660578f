"""The guide's text as sections: the always-on instructions, and one for each skill."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lore_why.errors import LoreError, NewerFormatError

FORMAT = 1
INSTRUCTIONS = "instructions"

_FORMAT_MARK = re.compile(r"<!--\s*lore guide format (\S+?)[.\s]")
_HEADING = re.compile(r"#{1,2} +(?:instructions|skill *: *(?P<name>.*?))\s*", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_CONFLICT = re.compile(r"(?:<{7}|>{7})(?: |$)")
# Names become folders beside other people's skills, so they stay within lore's own.
_SKILL_NAME = re.compile(r"(?=.{,64}$)lore(?:-[a-z0-9]+)*")
_LONGEST_DESCRIPTION = 1024  # agents refuse a skill with a longer one


@dataclass(frozen=True)
class GuideSection:
    name: str
    source: str  # "built-in" or "project"
    text: str  # without its heading; empty turns a skill off

    @property
    def markdown(self) -> str:
        heading = "Instructions" if self.name == INSTRUCTIONS else f"Skill: {self.name}"
        return f"# {heading}\n\n{self.text}".rstrip() + "\n"

    @property
    def description(self) -> str:
        """A skill's first paragraph, from which an agent decides whether to load the rest."""
        return " ".join(self.text.partition("\n\n")[0].split())

    @property
    def body(self) -> str:
        return self.text.partition("\n\n")[2].strip("\n")


def parse(text: str, source: str, file: str) -> dict[str, GuideSection]:
    if (mark := _FORMAT_MARK.search(text)) and mark[1] != str(FORMAT):
        raise NewerFormatError(file, mark[1])
    lines = [line if line.strip() else "" for line in text.splitlines()]
    starts = list(_headings(lines, file))
    if not starts and re.sub(r"(?s)<!--.*?-->", "", text).strip():
        raise LoreError(
            f"{file} has no section; start one with `# Instructions` or `# Skill: lore`.",
            "settings",
        )
    sections: dict[str, GuideSection] = {}
    ends = [start for start, _ in starts[1:]] + [len(lines)]
    for (start, name), end in zip(starts, ends, strict=False):
        section = GuideSection(name, source, "\n".join(lines[start + 1 : end]).strip("\n"))
        if name in sections:
            raise _mistake(file, start, f"{name} has a second section; merge the two")
        if name != INSTRUCTIONS and section.text and not _is_described(section):
            raise _mistake(
                file, start, "start the skill with a short paragraph on when to use it, then steps"
            )
        sections[name] = section
    return sections


def _headings(lines: list[str], file: str) -> Iterator[tuple[int, str]]:
    fence, opened = "", 0
    for index, line in enumerate(lines):
        mark = _FENCE.match(line)
        if _CONFLICT.match(line):
            raise _mistake(file, index, "a merge left conflict markers; keep one side")
        if fence:
            fence = "" if mark and mark[1].startswith(fence) else fence
        elif mark:
            fence, opened = mark[1], index
        elif heading := _HEADING.fullmatch(line):
            name = heading["name"]
            if name is not None and not _SKILL_NAME.fullmatch(name):
                raise _mistake(file, index, "name the skill in lower case, like lore-release")
            yield index, name or INSTRUCTIONS
    if fence:
        raise _mistake(file, opened, f"a code block never ends; close it with {fence}")


def _is_described(skill: GuideSection) -> bool:
    is_prose = not skill.description.startswith(("#", "```"))
    return is_prose and bool(skill.body) and len(skill.description) <= _LONGEST_DESCRIPTION


def _mistake(file: str, index: int, advice: str) -> LoreError:
    return LoreError(f"In line {index + 1} of {file}: {advice}.", "settings")
