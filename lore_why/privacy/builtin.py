"""The rules that always apply."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from lore_why.privacy import shapes
from lore_why.privacy.engine import Span, compile_linear

# Group 1 of each is the secret.
_IN_CONTEXT = (
    rf"{shapes.WEBHOOK}([\w/@-]{{16,}})",
    r"""://[^\s/:"'@]*:([^\s/"'`\\]+)@[\w\[$]""",
    r"://(\w{20,})@",
    r"(?i:authorization: *(?:basic|bearer|token|digest|negotiate|apikey|bot)) +([\w.~+/=-]{6,})",
    r"\b(?i:bearer) +([\w.~+/=-]{20,}|[\w.~+/=-]{5,}\d[\w.~+/=-]*)",
    r"[?&](?:sig|X-Amz-Signature)=([\w%+/=-]{16,})",
    r"""\bcurl\b.*? (?:-u|--user)[ =]*["']?[^\s:]+:([^\s"'`\\]+)""",
    r"""^[-+\s]* (?:-u|--user)[ =]+["']?[A-Za-z][^\s:]*:([^\s"'`\\]+)""",
    r"""\b(?:mysql\w*|mariadb)(?: [^|;&\\]*?)? -p["']?([^\s"'`\\]+)""",
    r"""\b(?:sshpass|(?:docker|podman|az) login(?: [^|;&\\]*?)?) -p *["']?([^\s"'`\\]+)""",
    r"(?i:identified by|(?:with|encrypted) password) '([^'\\]+)'",
    r"\bmachine \S+ login \S+ password (\S+)",
)
# A line of a key's body, also behind a diff mark, a comment sign or a line number, or in quotes.
_KEY_LINE = (
    r"""^[-+\s#>]*(?:\d+(?:\t|\xe2\x86\x92|[:|] ?)\s*)?["']?"""
    r"""([A-Za-z0-9/][A-Za-z0-9+/]{59,75}={0,2})(?:\\n)?["']?[\s,+\\]*$"""
)


@cache
def _compiled(pattern: str) -> Any:
    return compile_linear(pattern)


class BuiltInRules:
    """Only the hint is compiled up front: most text never needs the rest."""

    covers_keys = True

    def __init__(self) -> None:
        self._hints = _compiled(shapes.hint_pattern())

    def hint(self, data: bytes, start: int) -> Span | None:
        found = self._hints.search(data, start)
        return found.span() if found else None

    def secrets(self, line: bytes) -> Iterator[Span]:
        from lore_why.privacy.assignments import assigned_secrets, is_placeholder

        for found in _tokens().finditer(line):
            yield found.span(1)
        if _compiled("|".join(_IN_CONTEXT)).search(line):
            for pattern in _IN_CONTEXT:
                matches = _compiled(pattern).finditer(line)
                yield from (found.span(1) for found in matches if not is_placeholder(found[1]))
        if len(line) >= 60 and (found := _compiled(_KEY_LINE).match(line)) and _is_dense(found[1]):
            yield found.span(1)
        yield from assigned_secrets(line)

    def hides(self, key: bytes, value: bytes) -> bool:
        from lore_why.privacy.assignments import is_secret_field

        if key.lower().endswith(b"authorization") and value.startswith((b"Basic ", b"token ")):
            value = value.partition(b" ")[2]
        return is_secret_field(key, value)

    def spares(self, key: bytes, value: bytes) -> bool:
        return False


@cache
def _tokens() -> Any:
    return compile_linear(shapes.token_pattern())


def _is_dense(text: bytes) -> bool:
    """Encoded bytes are about two fifths capitals; digests, paths and long names have fewer."""
    capitals = sum(65 <= byte <= 90 for byte in text)
    return capitals * 4 >= len(text) and not text[2:].isupper()
