"""Vendors' token shapes, the names of secrets, and one quick search for any kind of secret."""

MARK = b"[REDACTED]"

_ALNUM = "[A-Za-z0-9]"
_WORD = r"\w"
_URLSAFE = r"[\w-]"
_DOTTED = r"[\w.-]"
_BASE64 = "[A-Za-z0-9+/=]"
_HEX = "[0-9a-fA-F]"

# Prefix, the characters that follow it, and the least number of them.
_PREFIXED = (
    ("AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9]", "[A-Z0-9]", 16),  # AWS
    ("ABSK|bedrock-api-key-", _BASE64, 60),  # AWS Bedrock
    ("gh[pousr]_", _ALNUM, 20),  # GitHub
    ("github_pat_", _WORD, 22),
    ("gl(?:pat|dt|rt|ptt|ft|imt|oas|cbt|soat|agent|ffct)-|GR1348941", _DOTTED, 20),  # GitLab
    (r"xox[abceoprs]-|xoxe\.xox[bp]-|xapp-\d-", _URLSAFE, 10),  # Slack
    ("[sr]k_(?:live|test|prod)_", _ALNUM, 10),  # Stripe, Clerk
    ("whsec_", _BASE64, 24),
    ("sk-(?:ant|proj|svcacct|admin|or|lf|None)-", _URLSAFE, 16),  # Anthropic, OpenAI, OpenRouter
    ("sk-", _ALNUM, 20),
    ("sk_|gsk_|xai-|pplx-|r8_|csk-|tvly-(?:dev-|prod-)?", _ALNUM, 32),  # other model hosts
    ("nvapi-|pcsk_|lsv2_(?:pt|sk)_|wandb_v1_", _URLSAFE, 32),
    ("hf_|api_org_", _ALNUM, 30),  # Hugging Face
    ("AIza", _URLSAFE, 30),  # Google
    ("GOCSPX-|1//0", _URLSAFE, 24),
    (r"ya29\.", _DOTTED, 20),
    ("npm_", _ALNUM, 30),
    ("pypi-Ag", _URLSAFE, 30),
    ("rubygems_|CLOJARS_|oy2|AKCp|cmVmd", _ALNUM, 43),  # and NuGet, Artifactory
    ("dckr_[op]at_", _URLSAFE, 20),  # Docker
    ("SK", _HEX, 32),  # Twilio
    ("key-|dapi|shp(?:at|ca|pa|ss)_|PMAK-[0-9a-f]{24}-", _HEX, 32),  # Mailgun, Databricks, Shopify
    ("xkeysib-|xsmtpsib-", _URLSAFE, 60),  # Brevo
    ("do[opr]_v1_|sbp_|pul-|shippo_(?:live|test)_", _HEX, 40),  # DigitalOcean, Supabase, Pulumi
    ("sb_secret_|sq0(?:atp|csp)-", _URLSAFE, 22),  # Supabase, Square
    (r"hv[sbr]\.", _URLSAFE, 24),  # Vault
    (r"dp\.(?:pt|st|ct|sa)\.|pscale_(?:tkn|pw|oauth)_", r"[\w.=-]", 32),  # Doppler, PlanetScale
    ("lin_(?:api|oauth)_|ntn_|secret_|nfp_|vc[pi]_|phx_|pnu_|bkua_", _ALNUM, 36),
    ("figd_|CFPAT-|HRKU-|CCIPAT_|sgp_|fo1_|tskey-[a-z]+-", _URLSAFE, 28),
    ("AT[AC]TT3|ops_eyJ|sntry[su]_|glc_|fm[12][ar]?_", r"[\w+/=-]", 32),  # Atlassian, 1Password
    ("glsa_", _WORD, 32),  # Grafana
    ("NR(?:AK|II)-|LTAI", _ALNUM, 20),  # New Relic, Alibaba
    ("EAA[AMC]", _ALNUM, 56),  # Meta, Square
    ("p8e-|ico-|EZ[AT]K|s-s4t2(?:ud|af)-|_gitlab_session=", _ALNUM, 32),  # Adobe, EasyPost, 42
    ("duffel_(?:live|test)_|fio-u-", r"[\w=-]", 40),  # Duffel, Frame.io
    ("FLWSECK(?:_TEST)?-", _URLSAFE, 12),  # Flutterwave
    (r"dt0c01\.|v1\.0-[0-9a-f]{24}-", _DOTTED, 80),  # Dynatrace, Cloudflare
    ("eyJrIjoi|ZXlKaGJHY2lP", _BASE64, 40),  # Grafana, and a JWT that is encoded once more
    ("A3-[A-Z0-9]{6}-", "[A-Z0-9-]", 29),  # 1Password
    ("sha256~|tk-us-|rdme_", _URLSAFE, 43),  # OpenShift, Scalingo, ReadMe
    ("sm_[aps]at_", _ALNUM, 16),  # SettleMint
    (r"[ps]at\.[\w-]{22}\.", _DOTTED, 45),  # Harness
    ("AGE-SECRET-KEY-1", "[A-Z0-9]", 50),
    ("LS0tLS1CRUdJTi", _BASE64, 60),  # a PEM block, encoded once more
)

# The whole shape, and a short piece that every match of it holds.
_STRUCTURED = (
    (r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*(?:\.[\w-]+\.[\w-]+)?", r"eyJ[\w-]{8,}\."),  # JWT, JWE
    (r"SG\.[\w-]{16,}\.[\w-]{16,}", r"SG\.[\w-]{8}"),  # SendGrid
    (r"\w{3}\dQ~[\w~.-]{30,}", r"\dQ~"),  # Microsoft Entra
    (r"[A-Za-z0-9]{52}JQQJ99[A-Za-z0-9]{20,}", "JQQJ99"),  # Azure
    (r"(?:bot)?\d{8,10}:A[\w-]{34,}", r"\d:A[\w-]{8}"),  # Telegram
    (r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}", r"[\w-]\.[\w-]{6}\.[\w-]{27}"),  # Discord
    (r"\w{14}\.atlasv1\.[\w=-]{40,}", r"\.atlasv1\."),  # Terraform
    (r"[0-9a-f]{32}-us\d{1,2}\b", r"[0-9a-f]-us\d"),  # Mailchimp
    (r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}", r"pat\w{14}\.[0-9a-f]{4}"),  # Airtable
    (r"re_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b", r"re_[A-Za-z0-9]{8}_\w{12}"),  # Resend
)

WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
    r"|webhook\.office\.com/webhookb2|outlook\.office\.com/webhook|hooks\.zapier\.com/hooks/catch)/"
)

# A token may also follow an escape that ends in a letter or digit: \n, \u0020, %3D or a colour.
_START = r"(?:\b|_|\\[nrtbf]|\\u\w{4}|%\w\w|\[[0-9;]*m)"

# Endings of the names that hold secrets, in any case.
PASSWORD_NAME = "pass(?:word|wd|phrase)?|pwd"
SECRET_NAME = (
    "secret|secret_key_base|secret_?string|credentials?|authorization"
    "|(?:api|access|secret|private|account|auth|signing|encryption|master|license|app|client"
    "|subscription)[_.-]?key"
)
TOKEN_NAME = "token|auth|cookie"
KEY_NAME = "key"
NAME_SUFFIX = r"(?:_?\d|_(?:prod|production|live|staging|dev|test|value|b64|base64))?"
# In text, in JSON, and between the strings of an array of lines.
LINE_BREAK = r'\r?\n|(?:\\+r)?\\+n|\\*", ?\\*"'


def token_pattern() -> str:
    """Any vendor's token, as group 1."""
    shapes = [f"(?:{prefix}){body}{{{least},}}" for prefix, body, least in _PREFIXED]
    return f"{_START}({'|'.join(shapes + [shape for shape, _ in _STRUCTURED])})"


def hint_pattern() -> str:
    """Matches wherever a rule could, however many times the text was escaped as JSON.

    It is kept small, since every run of lore compiles it, and picky, since every hit costs time.
    """
    space = r"(?: |\\+t|\t)"
    quote = r"""(?:\\*["'`])"""
    assigned = rf"{quote}?\]?{space}*"
    typed = rf"(?:[:\s]{space}*[&\w]+{space}*)?"
    literal = rf"{assigned}(?:{typed}:?=>?|:){space}*[bru]?{quote}"
    bare = rf"{assigned}[:=]{space}*"
    name = f"(?i:(?:{PASSWORD_NAME}|{SECRET_NAME}|{TOKEN_NAME}){NAME_SUFFIX})"
    value = rf"""{literal}[^\s"].{{3}}|{bare}[^\s"']{{4}}|>[^\s<]{{4,}}<|\\*["'], {quote}"""
    suffixed = rf"(?i:pass(?:word|wd|phrase)|{SECRET_NAME}|token)[_A-Z]\w*"
    any_name = f"(?:{name}|{suffixed}|(?i:key))"
    otherwise = r"(?:\|\||\?[?:]| or|\.unwrap_or\(|, default ?=)"
    slash = r"\\*/"
    prefixed = "|".join(f"(?:{prefix}){body}{{8}}" for prefix, body, _ in _PREFIXED)
    return "|".join(
        [
            f"{_START}(?:{prefixed})",
            *(hint for _, hint in _STRUCTURED),
            WEBHOOK.replace("/", slash),
            rf"{name}(?:{value})",
            rf"(?i:{KEY_NAME}{NAME_SUFFIX})(?:{literal}|{bare})[\w+/=-]{{20}}",
            rf"--[\w-]*{name} +[^\s-]",
            rf":{slash}{slash}[^\s/:\"]*:[^\s/\"]+@|:{slash}{slash}\w{{20,}}@",
            r"(?i:bearer|authorization: *\w+) +[\w.~+/=-]{6}|[?&](?:sig|X-Amz-Signature)=",
            r" (?:-u|--user)[ =]*[^\s:]+:|sshpass -p",
            r"(?:mysql\w*|mariadb|(?:docker|podman|az) login)(?: (?:[^\n\"\\]|\\+\")*?)? -p",
            rf"{suffixed}(?:{literal}|{bare})(?:[^\s\"'\\]*\d|[^\s\"'\\]{{6}})",
            rf"{any_name}(?:{quote}|[\])])*{space}*{otherwise}{space}*{quote}",
            rf"{any_name}(?::[-=]?|[-=])[^\s\"{{}}]+\}}",
            rf"(?:{name}|(?i: key))(?::\*\*|\*\*:) |{name}\({quote}",
            rf"{any_name}{quote}?{space}*:?[:=]{space}*(?:{quote}?\$\{{|[\w.]*(?i:env))",
            rf"(?:ENV|(?i:setenv|setx)|(?:set|put)(?: --?\w+)*) +\S*{any_name}{quote}? +\S",
            r"@(?:tcp6?|unix)\(|\d[^\s/\"]*@\\*/|jdbc:oracle|sqlplus |[ei][xm]pdp | -b \S*=",
            r"mongo\w* |sqlcmd |ldap\w+ |(?:redis|valkey)-cli |secret (?:set|put)|--secret-string",
            r"requirepass|masterauth|-pass\w* pass:|--password-stdin|--with-token|--cookie ",
            rf"PASSWORD\(|IDENTIFIED |(?i:identified with |set password)|\bauth ?= ?\({quote}",
            r"(?i:identified by|password) '|login \S+ password ",
            r"""(?:^|\n|\\n|["'])(?:[-+ \t#>]|\\+t)*(?:\d+(?:\t|\\+t|\xe2\x86\x92|[:|])\s*)?"""
            r"""[A-Za-z0-9+/]{60,79}={0,2}(?:[\s,\\"']|$)""",
        ]
    )


def pair_hint_pattern() -> str:
    """Matches from the name of a secret to where `pairs` may find its value."""
    name = f"(?i:{PASSWORD_NAME}|{SECRET_NAME}|{TOKEN_NAME}|{KEY_NAME})[\\w.-]*"
    quote, line = r"""(?:\\*["'`])""", rf"(?:{LINE_BREAK})"
    gap = r"""(?:[\s\d,{:|+\xe2\x86\x92"'`\\-]|\\[nrt])"""
    return "|".join(
        [
            rf"{name}{gap}+(?:(?:Parameter)?[Vv]alue|default|type *=|description *=|sensitive *=)",
            rf"{name}(?:</\w+>{gap}*<(?:value|string)>|{quote}>)",
            rf"{name}(?:{quote}? *[:=] *\(?{line}{gap}*{quote}|: [|>])",
            rf"{line}{gap}*password |kind{quote}?: ?{quote}?Secret",
        ]
    )
