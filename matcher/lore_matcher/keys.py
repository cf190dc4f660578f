"""Lines reduced to what a formatter leaves alone, and how much each one proves."""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b

_ONE_QUOTE = bytes.maketrans(b"'`", b'""')
_LAYOUT = b" \t\r\f\v\0,;"
_TYPOGRAPHY = (("‘", "'"), ("’", "'"), ("“", '"'), ("”", '"'), ("\u00a0", " "), ("\ufeff", ""))
# What wrapping adds or moves: brackets around a split expression, and each line's comment mark.
_WRAPPING = b'()"\\/#*'
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())

_LOWER_CASE = bytes(range(256)).lower()
_RESPELLED = _PUNCTUATION + b"0"  # formatters add and drop the zeros of 0.50

_DISTINCTIVE_LETTERS = 6
_STOCK_WORDS = (
    "async|await|begin|break|catch|const|continue|ctx|default|defer|div|done|elif|else|endif|end"
    "|error|err|esac|exception|except|export|false|finally|function|func|if|import|let|main|name"
    "|nil|none|null|ok|override|pass|private|public|raise|result|return|self|span|then|this|throw"
    "|true|try|undefined|var|ase|e|0|1"
)
_BOILERPLATE = re.compile(
    rf"(?:{_STOCK_WORDS})++|(?:import|package|use|include)\w{{1,12}}|t(?:parallel|helper)".encode(),
    re.IGNORECASE,
)


def line_keys(text: bytes) -> list[bytes]:
    """A key for each line of UTF-8 `text`, ignoring layout, separators and the style of quotes."""
    if not text.isascii():
        decoded = unicodedata.normalize("NFC", text.decode("utf-8", "replace"))
        for fancy, plain in _TYPOGRAPHY:
            decoded = decoded.replace(fancy, plain)
        text = decoded.encode()
    return text.translate(_ONE_QUOTE, _LAYOUT).split(b"\n")


def keys_of(lines: list[str]) -> list[bytes]:
    return line_keys("\n".join(lines).encode("utf-8", "replace")) if lines else []


def rejection_key(key: bytes) -> str:
    """Names a line in a user's rejection without storing its text."""
    return blake2b(key, digest_size=8).hexdigest()


def unwrapped(key: bytes) -> bytes:
    """The part of a key that stays when lines are split or joined."""
    return key.translate(None, _WRAPPING)


def unpunctuated(key: bytes) -> bytes:
    """The part of a key that stays when a formatter also respells marks and numbers."""
    return key.translate(_LOWER_CASE, _RESPELLED)


def is_blank(key: bytes) -> bool:
    """Empty, or only braces and other punctuation."""
    return not key.translate(None, _PUNCTUATION)


@lru_cache(maxsize=1 << 16)
def is_distinctive(key: bytes) -> bool:
    """Unlikely to be typed by two authors by chance."""
    letters = key.translate(None, _PUNCTUATION)
    if not letters.isascii():
        return sum(map(_worth, letters.decode("utf-8", "replace"))) >= _DISTINCTIVE_LETTERS
    return len(letters) >= _DISTINCTIVE_LETTERS and not _BOILERPLATE.fullmatch(letters)


def _worth(character: str) -> int:
    """In letters. A ruler of box-drawing characters has none, and an ideograph counts double."""
    if unicodedata.category(character)[0] in "PS" and character != "\ufffd":
        return 0
    return 2 if unicodedata.east_asian_width(character) == "W" else 1
