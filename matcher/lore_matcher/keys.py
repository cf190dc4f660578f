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
# A line of nothing but these, such as `return nil` or `} catch (Exception e) {`, is stock code.
_STOCK_WORDS = """
    async await begin break catch const continue default defer elif else end endif ensure esac done
    except export final finally fn fun func function guard if import init internal let override pass
    private protected pub public raise rescue return static super then throw throws try var void
    false nil none null nullptr self this true undefined 0 1
    ase ctx div e err error ex exception main name ok result span
"""
_ONLY_STOCK_WORDS = "(?:{})++".format("|".join(sorted(_STOCK_WORDS.split(), key=len, reverse=True)))
# Whole lines, spelled as letters and digits alone.
_STOCK_LINES = (
    r"(?:import|include|package|use(?!r)|using)\w{1,12}",
    r"(?:usestd|usingsystem|importjavax?(?=util|io|time)|importkotlin|fromtypingimport)\w*",
    r"derive(?:debug|clone|copy|default|(?:partial)?(?:eq|ord)|hash|(?:de)?serialize)+",
    r"t(?:parallel|helper)|cfgtest|modtests|tokiotest|(?:before|after)(?:each|all)(?:async)?",
    r"(?:static|class|abstract|test)method|dataclass|property|fromfutureimportannotations",
    r"(?:public)?(?:static)?(?:void|int)main(?:stringargs|intargccharargv|void)?",
    r"pragmaonce|usingnamespacestd|frozenstringliteraltrue|declarestricttypes1|mainactor",
)
_STOCK_CODE = re.compile("|".join([_ONLY_STOCK_WORDS, *_STOCK_LINES]).encode(), re.IGNORECASE)
# With its quotes, which tell it from an assertion such as `require.NoError(t, err)`.
_REQUIRED_MODULE = re.compile(rb'require\w*\(?"[\w./-]{1,12}"\)?')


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
    if len(letters) < _DISTINCTIVE_LETTERS or _STOCK_CODE.fullmatch(letters):
        return False
    return not (key.startswith(b"require") and _REQUIRED_MODULE.fullmatch(key))


def _worth(character: str) -> int:
    """In letters. A ruler of box-drawing characters has none, and an ideograph counts double."""
    if unicodedata.category(character)[0] in "PS" and character != "\ufffd":
        return 0
    return 2 if unicodedata.east_asian_width(character) == "W" else 1
