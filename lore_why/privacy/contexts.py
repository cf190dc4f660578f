"""Where a line shows a secret by its place: in a URL, a header, a command or a default."""

from lore_why.privacy.shapes import WEBHOOK

_BARE = r"""[^\s"'`\\]+"""
_ARGUMENT = r"""(?:"([^"\\]+)"|'([^'\\]+)'|([^\s"'`\\;|&-][^\s"'`\\;|&]*))"""
_OPTIONS = r"(?: [^|;&\\]*?)?"
_NAME = r"([\w./:@-]*(?i:pass|pwd|secret|credential|token|auth|key)[\w.-]*)"

# The last group that has matched is the secret.
PLACES = (
    rf"{WEBHOOK}([\w/@-]{{16,}})",
    r"""://[^\s/:"'@]*:([^\s/"'`\\]+)@[\w\[$]""",
    r"://(\w{20,})@",
    r"""\b[\w.-]+:([^\s"'`\\/][^\s"'`\\]*)@(?:tcp6?|unix)\(""",  # Go's MySQL
    r"""\b[\w.-]+:([^\s"'`\\/:]*\d[^\s"'`\\/:]*)@/\w""",
    rf"""(?:jdbc:oracle:\w+:|\b(?:sqlplus|expdp|impdp)(?: -\w+)* )\w+/({_BARE})@""",
    r"(?i:authorization: *(?:basic|bearer|token|digest|negotiate|apikey|bot)) +([\w.~+/=-]{6,})",
    r"\b(?i:bearer) +([\w.~+/=-]{20,}|[\w.~+/=-]{5,}\d[\w.~+/=-]*)",
    r"[?&](?:sig|X-Amz-Signature)=([\w%+/=-]{16,})",
    rf"""\bcurl\b.*? (?:-u|--user)[ =]*["']?[^\s:]+:({_BARE})""",
    rf"""^[-+\s]* (?:-u|--user)[ =]+["']?[A-Za-z][^\s:]*:({_BARE})""",
    rf"""\b(?:mysql\w*|mariadb){_OPTIONS} -p["']?({_BARE})""",
    rf"""\b(?:sshpass|(?:docker|podman|az) login{_OPTIONS}) -p *["']?({_BARE})""",
    rf"\b(?:mongo(?:sh|dump|restore|export|import)? (?:[^|;&\\]*? )?-p|sqlcmd{_OPTIONS} -P"
    rf"|ldap(?:search|add|modify){_OPTIONS} -w|(?:redis|valkey)-cli{_OPTIONS} (?:-a|--pass|AUTH)"
    rf"|gh secret set{_OPTIONS} (?:-b|--body)|aws{_OPTIONS} --secret-string)[ =]{_ARGUMENT}",
    rf"(?:^[-+\s]*|--|(?i:config set ))(?:requirepass|masterauth) {_ARGUMENT}",
    rf" -pass(?:in|out)? pass:{_ARGUMENT}",
    rf"\becho (?:-n )?{_ARGUMENT} *\| *[\w .:/-]*"
    r"(?:--password-stdin|--with-token|secret (?:set|put))",
    r"(?i:identified(?: with \w+)? by|(?:with|encrypted|login|(?:role|user) \S+) password"
    r"|set password[^=']*=) ?'([^'\\]+)'",
    r"""\bPASSWORD[ (]'([^'\\]+)'""",
    r"""\bIDENTIFIED BY "?([^\s"'`\\;]+)""",
    r"\bmachine \S+ login \S+ password (\S+)",
    r"""(?:BasicAuth\(|\bauth ?= ?\()["'][^"'\\]+["'], ?["']([^"'\\]+)["']\)""",
)
# The same, if the first group is the name of a secret.
NAMED_PLACES = (
    rf"\$\{{{_NAME}(?::[-=]?|[-=])([^\s\"'`\\{{}}?+][^\"'`\\{{}}]*)\}}",
    rf"""{_NAME}["']?[ \t]*[:=][ \t]*["']?\$\{{[\w.]+:[-=]([^"'`\\{{}}]+)\}}""",
    rf"""{_NAME}["'\])]*[ \t]*(?:\|\||\?\?|\?:|[)\]] or|\.unwrap_or\(|, default ?=)"""
    r"""[ \t]*["'`]([^"'`\\]+)["'`]""",
    rf"""{_NAME}[ \t]*:?[:=][ \t]*[\w.]*(?i:env)[\w.]*(?:[(\[]["']\w+["'][)\]]?)?[ \t]*"""
    r"""(?:\|\||\?\?|or|,)[ \t]*["'`]([^"'`\\]+)["'`]""",
    rf"""(?:^[-+\s]*(?:\d+\t)?ENV|(?i:\bsetenv|\bsetx)|\bset -[a-zU]+"""
    rf"""|\b(?:config(?:ure)?|secrets?) (?:set|put)(?: --?\w+)*) +["']?{_NAME}["']? +{_ARGUMENT}""",
    r"""\*\*(?:\w+ )?((?i:(?:api|access|secret) key)|[\w-]{5,})(?::\*\*|\*\*:) +"""
    r"""(?:`([^`\s\\]+)`|([^\s"'`\\]*\d[^\s"'`\\]*)$)""",
    r"""\.(?:set|with)_?(\w+)\(["']([^"'\\]+)["']\)""",
)
COOKIES = r"""(?:(?i:cookie)["']?[:,] *|(?: -b|--cookie) +)["'`]?((?:[\w.-]+=[^\s;"'`\\]*;? *)+)"""
