"""A review as Markdown, for a job summary or a comment."""

from lore_why.privacy.markdown import literal
from lore_why.review.model import Review
from lore_why.review.outline import HINT, Part, Section, headline, sections

_PROSE, _NAME = 240, 200
_LARGEST_COMMENT = 60_000  # GitHub refuses more than 65,536 characters


def review_markdown(review: Review, *, everything: bool = False, leading: bool = False) -> str:
    """`leading` keeps to the first screen."""
    title = f"## lore review of {review.merge_base[:7]}..{review.head[:7]}"
    blocks = [title, headline(review)]
    blocks += [f"> Warning: {literal(warning, _PROSE)}" for warning in review.warnings[:5]]
    found = [x for x in sections(review, everything=everything) if x.leading or not leading]
    hint = [HINT] if review.requests else []
    while True:
        text = "\n\n".join([*blocks, *map(_section, found), *hint])
        listed = [section for section in found if section.shown]
        if everything or len(text) <= _LARGEST_COMMENT or not listed:
            return text
        longest = max(listed, key=lambda section: len(_section(section)))
        longest.shown //= 2


def _section(section: Section) -> str:
    lines = [
        "- " + "\\\n  ".join("".join(map(_part, row)) for row in item)
        for item in section.items[: section.shown]
    ]
    if hidden := len(section.items[section.shown :]):
        lines.append(f"- and {hidden:,} more, which `lore review --all` lists")
    title, body = f"{section.title} ({len(section.items):,})", "\n".join(lines)
    if section.minor:
        return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
    return f"### {title}\n\n{body}"


def _part(part: Part) -> str:
    if part.form == "alert":
        return f" **{part.text.strip()}**"
    if part.form in ("plain", "label", "sha"):  # a forge links the id of its own commit
        return part.text
    return literal(part.text, _PROSE if part.form == "prose" else _NAME)
