"""Tells from a server's count of tokens that it may have cut a prompt to fit its context."""

import re
from typing import Any, NamedTuple

from lore_why.distill.backends.protocol import CallFailedError

_SMALLEST_WINDOW = 1000  # a lower count is what a cache left to read, or no count at all
_WINDOW_STEP, _WINDOW_SLACK = 1024, 4  # Ollama reports 4,096 or, when it halves that, 2,050
_MARGIN = 0.7
_FEWEST_CHARACTERS = 4000  # that --max-chars takes
# What no tokenizer joins with its neighbour: a word, three ideographs, or a run of punctuation.
_PIECE = re.compile(r"[\u2e80-\ud7ff]{1,3}|[^\W\u2e80-\ud7ff]+|[^\w\s]{2,}")


class PromptTokens(NamedTuple):
    read: int
    cached: int  # some servers count these in `read` too, and some do not

    @classmethod
    def reported(cls, usage: Any) -> "PromptTokens":
        cached = _count(usage, "prompt_tokens_details", "cached_tokens")
        cached = cached or _count(usage, "cache_read_input_tokens")
        return cls(_count(usage, "prompt_tokens"), cached)

    def looks_cut(self, prompt: str) -> bool:
        """Too few for the text, or just the size of a window. Neither is proof."""
        if self.read < _SMALLEST_WINDOW:
            return False
        at_a_limit = (self.read + _WINDOW_SLACK) % _WINDOW_STEP <= 2 * _WINDOW_SLACK
        return at_a_limit or self.read + self.cached < len(_PIECE.findall(prompt)) * _MARGIN

    def require_growth(self, longer: "PromptTokens", prompt: str) -> None:
        """A longer prompt that counts no more shows the limit."""
        if _SMALLEST_WINDOW <= longer.read <= self.read + _WINDOW_SLACK:
            # Two bytes to a token leave room for the reply.
            fitting = round(2 * self.read * len(prompt) // len(prompt.encode(errors="replace")), -3)
            raise CallFailedError(
                f"the server cut the text to {self.read:,} tokens; raise its context (for Ollama, "
                f"OLLAMA_CONTEXT_LENGTH=32768), or pass --max-chars "
                f"{max(fitting, _FEWEST_CHARACTERS)}",
                final=True,
            )


def _count(value: Any, *keys: str) -> int:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, int) else 0
