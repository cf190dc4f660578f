"""PowerShell, followed on paper: `grammar` parses it, and `evaluator` runs it with `cmdlets`."""

import re

_CMDLET = (
    r"(?:Set|Add|Get|New|Out|Push|Pop|Tee|Test|Write|Join|Copy|Move|Remove|Select|ForEach)"
    r"-(?:Content|Location|File|Item|ChildItem|Object|Path|Output|Host|Null|String)\b"
)
# Quoted text is passed over, since a POSIX command may be writing about PowerShell.
_SIGNS = re.compile(
    rf"""(?P<powershell>(?:^|(?<=[\s=(,]))@['"][ \t]*\r?\n
          | (?:^|(?<=[|;&\n({{=]))[ \t]*+
            (?i:{_CMDLET}|\$[\w:]++[ \t]*\+?=(?!=)|\[(?:System\.)?IO\.File\]::
              |(?:cd|git\ -C)\ +[a-z]:\\\w|\.\\\w)
          | >[ \t]*(?:\$null\b|[\w.:]++\\\w)
          | "[^"`\\]*+(?:`[nrt][^"`\\]*+)++")
      | (?P<posix><<)
      | '[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|\#[^\n]*""",
    re.VERBOSE | re.DOTALL,
)


def is_powershell(source: str) -> bool:
    """Whether its own syntax comes before any here-document."""
    kinds = (sign.lastgroup for sign in _SIGNS.finditer(source))
    return next(filter(None, kinds), "") == "powershell"
