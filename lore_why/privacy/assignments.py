"""Tells a secret that is given to a name from code that only mentions one."""

import re
from collections.abc import Iterator

from lore_why.privacy import shapes
from lore_why.privacy.engine import Span

_NAMES = (
    f"(?i:(?P<password>{shapes.PASSWORD_NAME})|(?P<secret>{shapes.SECRET_NAME})"
    f"|(?P<token>{shapes.TOKEN_NAME})|(?P<key>{shapes.KEY_NAME}))"
    f"(?i:{shapes.NAME_SUFFIX})"
).encode()
_NAME_ENDING = re.compile(_NAMES + rb"(?![A-Za-z0-9_])")
# A name may go on after its telling word, unless what follows says that it is about the secret.
_SUFFIXED = re.compile(
    f"(?i:(?P<password>pass(?:word|wd|phrase))|{shapes.SECRET_NAME}|token)".encode()
    + rb"(?P<suffix>(?:_[A-Za-z0-9]{1,24}+|(?<=[a-z])[A-Z][a-z0-9]{1,24}+){1,4}+)(?!\w)"
)
_ABOUT_IT = re.compile(
    rb"(?i)(?:file|path|dir|ur[il]|endpoint|host|id|arn|names?|ref|env|var|header|field|label|type"
    rb"|prefix|pattern|regex|format|mode|method|policy|version|length|ttl|expir\w*|at|hash\w*"
    rb"|sha\d*|digest|algo\w*|command|cmd|prompt|message|error|text|hint|placeholder|route|address"
    rb"|required|enabled|column|param|storage|store|backend|provider|source|template|key)\Z"
)
_GENERATED = re.compile(
    rb"(?!\d{4}-\d\d-)(?=.*?[A-Za-z]\d+[A-Za-z]|.*?\d[A-Za-z]+\d|.*[A-Z].*\d\W*$)\S{8,}"
)
_NAME_START = re.compile(rb"[\w.-]*\Z")
_QUOTED = re.compile(
    rb"""(?:["'`]?\]?[ \t]*+(?:(?:[: ][ \t]*+[&\w]++[ \t]*+)?:?=>?|:)[ \t]*+[bru]?)"""
    rb"""(["'`])(?P<value>(?:\\.|(?!\1)[^\\]){1,4096}+)\1"""
)
_ARGUMENT = re.compile(rb"""(?:["'], | +)(["'])(?P<value>[^"'\\]{1,4096}+)\1""")
_ELEMENT = re.compile(rb">(?P<value>[^\s<]++)</")
_BARE = re.compile(rb"""(?P<sign>[ \t]*+[:=][ \t]*+| +)(?P<value>[^\s"'`\\,;()]++)(?P<next>.?)""")
_SETTING = re.compile(rb"""=(?P<value>[^\s"'`\\=][^\s"'`\\]*+)""")
# Reading all of every unquoted value would make a line of many names quadratic.
_ENOUGH_TO_JUDGE = 256
_VALUE_END = re.compile(rb"""[\s"'`\\]""")
_NEXT_PARAMETER = re.compile(rb"[&;,][\w.-]+=|&&|[;,)]+$")
_CODE = re.compile(
    rb"[a-z_][\w.]*[(\[](?:[\w.]*[)\]]?)$|(?:os|self|process|args|config|settings)\."
)

_PLACEHOLDER = re.compile(
    rb"\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_.:]*)\W*$|[\s+,)]|[\w :/-]*%[sdvq]\b|%\("
    rb"|.*(?:\$\{|\$\(|\{\{|\.\.\.|\[REDACTED\]|\xe2\x80\xa6)"
    rb"|.*\{[\w.]*\}|<.*>$|%\w+%$|\W+$|[xX]+$|(?:\.{0,2}|~)/[\w.-]+(?:/[a-z_.-][\w.-]*)*$|\w+://"
    rb"|(?i:true|false|null|none|nil|undefined|required|optional|string|include|same-origin|omit"
    rb"|bearer|basic|redacted|password|secret|token|write|read)\s*$"
)
_VARIABLE_NAME = re.compile(rb"[A-Z]+(?:_[A-Z0-9]+)+")
_DOTTED_NAME = re.compile(rb"[a-z]+(?:\.[A-Za-z-]+)+|[\^~]?\d+(?:\.\d+){2,}")
_EXPRESSION = re.compile(rb"[=>&*!:\[{<$-]|[A-Za-z_]\w*+(?:\??\.[A-Za-z_]|[\[{<]|::|->)")
_IDENTIFIER = re.compile(rb"_*(?:[A-Za-z][a-z]*+(?:32|64|256)?_*)++[\]}?!.:]*")
_TYPE = re.compile(rb"bytes|bool|boolean|text|number|object|unknown|varchar|char|u?int\d*|await")
_RANDOM = re.compile(rb"(?=[\w+/=-]++$)(?=.*?\d[A-Za-z]+\d)(?=.*[A-Za-z0-9+/]{16})[\w+/=-]{20,}")
_OBJECT_ID = re.compile(rb"[0-9a-f]{40}|(?:toolu|call|msg|ses|prt|req)_\w+")


def is_placeholder(value: bytes) -> bool:
    return _PLACEHOLDER.match(value) is not None


def looks_generated(value: bytes) -> bool:
    """Or made up as a password is: letters and digits are mixed."""
    return _GENERATED.fullmatch(value[:_ENOUGH_TO_JUDGE]) is not None


def is_secret_field(name: bytes, value: bytes) -> bool:
    """Whether a quoted value is a secret, going by its name."""
    name = name[-64:].replace(b" ", b"_")
    for pattern, kind_of in _SORTS:
        endings = (found for found in pattern.finditer(name) if found.end() == len(name))
        if (ending := next(endings, None)) and _is_secret(kind_of(ending, name), name, value):
            return True
    return False


def assigned_secrets(line: bytes) -> Iterator[Span]:
    for pattern, kind_of in _SORTS:
        position = 0
        while ending := pattern.search(line, position):
            position = ending.end()
            start = _NAME_START.search(line, max(ending.start() - 64, 0), ending.start())
            name = (start[0] if start else b"") + ending[0]
            if span := _value(line, position, name, kind_of(ending, name)):
                yield span
                position = span[1]


def _suffixed_kind(ending: re.Match[bytes], name: bytes) -> str:
    if _ABOUT_IT.match(re.split(rb"_|(?<=[a-z])(?=[A-Z])", ending["suffix"])[-1]):
        return ""
    return "suffixed password" if ending["password"] and name.isupper() else "suffixed"


def _kind(ending: re.Match[bytes], name: bytes) -> str:
    """Which of the four sorts of name this is. Empty for the likes of `bypass` and `PWD`."""
    word, before = ending[ending.lastgroup or 0], name[: -len(ending[0])]
    if word.lower() in (b"pass", b"pwd", b"auth"):
        if before[-1:].isalpha() and not (before[-1:].islower() and word.istitle()):
            return ""
        if not before and word in (b"PASS", b"Pass", b"PWD"):
            return ""
    if word.lower() == b"pass" and not name.isupper():
        return "token"
    if word.lower() == b"token" and before:
        return "secret"
    return ending.lastgroup or ""


_SORTS = ((_NAME_ENDING, _kind), (_SUFFIXED, _suffixed_kind))


def _value(line: bytes, at: int, name: bytes, kind: str) -> Span | None:
    found = _QUOTED.match(line, at) or _ELEMENT.match(line, at)
    if not found and (name.startswith(b"--") or _VARIABLE_NAME.fullmatch(name)):
        found = _ARGUMENT.match(line, at)
        if found and line[at : at + 1] == b" " and not name.startswith(b"--"):
            return None
    if found:
        return found.span("value") if _is_secret(kind, name, found["value"]) else None
    limit = at + _ENOUGH_TO_JUDGE
    if (name.isupper() or name.startswith(b"--")) and (found := _SETTING.match(line, at, limit)):
        return _setting(found, name, kind)
    if not (found := _BARE.match(line, at, limit)):
        return None
    value = _NEXT_PARAMETER.split(found["value"], maxsplit=1)[0]
    if _is_secret(kind, name, value) and _is_literal(found, name, kind, value):
        return _unquoted_span(found, value)
    return None


def _setting(found: re.Match[bytes], name: bytes, kind: str) -> Span | None:
    """In `NAME=value` and `--name=value`, the value may hold any punctuation."""
    value = _NEXT_PARAMETER.split(found["value"], maxsplit=1)[0]
    if _CODE.match(value) or not _is_secret(kind, name, value):
        return None
    return _unquoted_span(found, value)


def _unquoted_span(found: re.Match[bytes], value: bytes) -> Span:
    start = found.start("value")
    if start + len(value) < found.endpos:
        return start, start + len(value)
    end = _VALUE_END.search(found.string, found.endpos)
    return start, end.start() if end else len(found.string)


def _is_secret(kind: str, name: bytes, value: bytes) -> bool:
    if kind == "key":
        return bool(_RANDOM.fullmatch(value[:_ENOUGH_TO_JUDGE])) and not _OBJECT_ID.fullmatch(value)
    if not kind or len(value) < 4 or is_placeholder(value[:_ENOUGH_TO_JUDGE]):
        return False
    if name.lower().endswith(b"cookie") and re.fullmatch(rb"[\w.-]+=[^=;]{1,5}", value):
        return False  # a setting, such as the theme
    if _VARIABLE_NAME.fullmatch(value) or _letters(value) == _letters(name):
        return False
    if kind.startswith("suffixed"):
        is_word = kind == "suffixed password" and len(value) >= 6 and not value.isdigit()
        return b" " not in value and (is_word or looks_generated(value))
    if kind == "password":
        return b" " not in value or not (b"pass" in value.lower() or value[:1].isupper())
    if len(value.split()) > 1 or _DOTTED_NAME.fullmatch(value):
        return False
    if kind == "token" and not name.isupper():
        return len(value) >= 8 and (len(value) >= 16 or not _IDENTIFIER.fullmatch(value))
    return len(value) >= 6


def _letters(text: bytes) -> bytes:
    return text.lower().translate(None, b"_-. ")


def _is_literal(found: re.Match[bytes], name: bytes, kind: str, value: bytes) -> bool:
    """Without quotes, a value may as well be a variable, a type or the next word of a sentence."""
    sign, following = found["sign"], found["next"]
    if following == b"(" or (sign.isspace() and not name.startswith(b"--")):
        return False
    if sign == b":" and found.string.endswith(b":" + name, 0, found.start()):
        return False  # one field of an ARN or the like
    if _EXPRESSION.match(value) or _TYPE.fullmatch(value):
        return False
    if value.isdigit():
        return kind == "password" or len(value) >= 12
    if value.isalnum() and following in (b",", b")") and len(value) < 16 and sign != b"=":
        return False
    if not _IDENTIFIER.fullmatch(value):
        return not re.fullmatch(rb"[A-Za-z]+(?:[-/][A-Za-z]+)+\W*", value) or not following
    if sign.isspace():
        return kind == "password" and (not following or found.string.startswith(b"-", found.end()))
    plain_word = value.isalpha() and (value.islower() or name.isupper())
    ends = following in (b"", b'"', b"'") or (sign == b"=" and following in (b" ", b";"))
    return (
        plain_word and ends and not sign.startswith(b" ") and kind.endswith(("password", "secret"))
    )
