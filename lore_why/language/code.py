"""Which lines of a file do something. Hooks load this module."""

import re

_PROSE = (".md", ".mdx", ".rst", ".adoc")
_INERT = r"""\s*(?://|/\*|\*[ /]|#[ #]|--\s|import\b|from \S+ import|"[\w./-]+"$|@\w+$)"""
_RESTORING = (
    r"\b(?:revert|restor|reinstat|re-?add|re-?introduc|regress|(?:put|bring|add)\w* .{0,40}back\b"
    r"|(?:accidentally|mistakenly|was|were|got|you|i|we) (?:removed|deleted|dropped|lost))"
)
_FEWEST_LETTERS = 6
_TELLING_CHARACTERS = 16


def squeezed(line: str) -> str:
    return "".join(line.split())


def has_behaviour(path: str, line: str) -> bool:
    """Prose, comments, imports and brackets have none to lose."""
    if path.lower().endswith(_PROSE) or re.match(_INERT, line):
        return False
    return re.match(rf"(?:[\W_]*+[^\W_]){{{_FEWEST_LETTERS}}}", line) is not None


def telling_lines(path: str, lines: list[str]) -> dict[str, str]:
    """Those that are too long to come again by chance, by their squeezed text."""
    long = ((key, line) for line in lines if len(key := squeezed(line)) >= _TELLING_CHARACTERS)
    return {key: line for key, line in long if has_behaviour(path, line)}


def speaks_of_restoring(text: str) -> bool:
    return re.search(_RESTORING, text.lower()) is not None
