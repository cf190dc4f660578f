"""Replaces secrets with `[REDACTED]`, in text and in JSON records."""

from collections.abc import Callable, Sequence
from functools import cached_property

from lore_why.privacy import shapes
from lore_why.privacy.builtin import BuiltInRules, redact_key_blocks
from lore_why.privacy.engine import SecretRules, redact_records, redact_text

# Raise this when a rule outside `shapes` changes, so that archives are redacted again.
RULES_VERSION = 3


class Redactor:
    """Every method keeps the number of lines, and changes nothing when applied a second time."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        """`patterns` are the user's own, in RE2 syntax. Raises ValueError for a bad one."""
        self._patterns = sorted(set(patterns))
        self._custom: SecretRules | None = None
        if patterns:
            from lore_why.privacy.custom import CustomRules

            self._custom = CustomRules(self._patterns)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the same input could come out differently."""
        import hashlib

        rules = [RULES_VERSION, shapes.token_pattern(), shapes.hint_pattern(), self._patterns]
        return hashlib.sha256(ascii(rules).encode()).hexdigest()[:16]

    def text(self, text: str) -> str:
        data = text.encode(errors="surrogatepass")
        clean = self.plain(data)
        try:
            return clean.decode(errors="surrogatepass")
        except UnicodeDecodeError:  # a pattern with \C cut a character in two
            return clean.decode(errors="replace")

    def plain(self, data: bytes) -> bytes:
        """Redact text in any encoding that agrees with ASCII."""
        return self._redact(redact_text, data)

    def json_lines(self, data: bytes) -> bytes:
        """Redact the string values of JSON records, one record to a line."""
        return self._redact(redact_records, data)

    @cached_property
    def _built_in(self) -> BuiltInRules:
        return BuiltInRules()

    def _redact(self, apply: Callable[[SecretRules, bytes], bytes], data: bytes) -> bytes:
        while True:
            data = apply(self._built_in, self._built_in.across_lines(redact_key_blocks(data)))
            if self._custom is None or (clean := apply(self._custom, data)) == data:
                return data
            data = clean
