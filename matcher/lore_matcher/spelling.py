"""One spelling for what formatters respell, beyond the layout and quotes that a key leaves out."""

import re
from collections.abc import Callable

_Rule = tuple[bytes, bytes | Callable[[re.Match[bytes]], bytes]]


def _lower(match: re.Match[bytes]) -> bytes:
    return match[0].lower()


_CODE: list[_Rule] = [
    (rb"""(?<![\w"'])(?:0[xX][\da-fA-F]++|[\d.]++[eE][-+]?\d++)\b""", _lower),
    (rb"""(?<![\w."'])0(?=\.\d)""", b""),
    (rb"""\\(?=["']|\r?$)""", b""),
]
_TRAILING_ZEROS: _Rule = (rb"""(?<![\w."'])(\d*+\.\d{1,20}?)0++(?![\d."'])""", rb"\1")
_PYTHON = [*_CODE, (rb"""(?<![\w"'])u(?=["'])""", b"")]
_SCRIPT = [
    *_CODE,
    _TRAILING_ZEROS,
    (rb"""\{["'] ["']\}""", b""),  # a space at the end of a line of JSX
    (rb"""(?:^|(?<=[{,]))[ \t]*+["'](\w++)["'](?=:)""", rb"\1"),  # a property's quotes
    (rb"(?<!\|)\|(?![|=])", b""),  # a union that is split gains a leading bar
]
_STYLE = [*_CODE, _TRAILING_ZEROS, (rb"#[\da-fA-F]{3,8}\b|\d[A-Z]{1,4}\b", _lower)]
_MARKDOWN: list[_Rule] = [
    (rb"^\|[ |:-]++(?=\r?$)", b"|-|"),
    (rb"^[ \t]*+(?:> ?|[-+] |\d++[.)] )++|[*_]", b""),
]
_RULES = {
    **dict.fromkeys(("py", "pyi"), _PYTHON),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "vue", "svelte"), _SCRIPT),
    **dict.fromkeys(("css", "scss", "less"), _STYLE),
    **dict.fromkeys(("md", "mdx", "markdown"), _MARKDOWN),
}
_IMPORT = re.compile(rb'import.|from.+import.|use[\w:]+::|using[\w.]+$|#include[<"]')


def respelled(text: bytes, path: str) -> bytes:
    """With as many lines as before."""
    for pattern, replacement in _RULES.get(path.rpartition(".")[2].lower(), ()):
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text


def import_key(key: bytes) -> bytes:
    """The same for an import whose names were sorted. Empty for any other line."""
    return bytes(sorted(key)) if _IMPORT.match(key) else b""
