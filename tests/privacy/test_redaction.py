"""Tokens are assembled from pieces, so that no scanner finds a whole one in this file."""

import base64
import random

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_why.privacy.redaction import Redactor

MARK = "[REDACTED]"
BUILT_IN = Redactor()


def filler(length):
    return ("aB3dE6gH9jK2mN5pQ8sT1vW4yZ7" * 5)[:length]


TOKENS = {
    "aws": "AK" + "IA" + "Q" * 16,
    "github": "gh" + "p_" + "a" * 36,
    "github fine-grained": "github" + "_pat_" + filler(22) + "_" + filler(59),
    "gitlab": "gl" + "pat-" + filler(20),
    "slack": "xo" + "xb-" + "1234567890-1234567890-" + filler(24),
    "stripe": "sk" + "_live_" + filler(24),
    "openai": "sk" + "-" + filler(48),
    "openai project": "sk" + "-proj-" + filler(40) + "_" + filler(40),
    "anthropic": "sk" + "-ant-api03-" + filler(93) + "AA",
    "google": "AI" + "za" + filler(35),
    "npm": "np" + "m_" + filler(36),
    "pypi": "py" + "pi-AgEIcHlwaS5vcmc" + filler(60),
    "hugging face": "h" + "f_" + "b" * 34,
    "jwt": "ey" + "J" + filler(17) + ".ey" + "J" + filler(30) + "." + filler(43),
    "sendgrid": "S" + "G." + filler(22) + "." + filler(43),
    "twilio": "S" + "K" + "0a" * 16,
    "entra": "abc8" + "Q~" + filler(34),
    "telegram": "123456789" + ":AA" + filler(33),
    "discord": "M" + filler(23) + "." + filler(6) + "." + filler(27),
    "digitalocean": "do" + "p_v1_" + "0a" * 32,
    "vault": "hv" + "s." + filler(40),
}

# What stands between « and » is the secret.
SECRETS = [
    "postgres://app:«p4ss@word»@db.example.com/app",
    "redis://:«hunter2»@localhost:6379",
    "https://hooks.slack" + ".com/services/«T0000/B0000/" + filler(24) + "»",
    'curl -H "Authorization: Bearer «abcdefgh»" example.com',
    "Authorization: Basic «dXNlcjpwYXNz»",
    "curl -s -u admin:«swordfish» example.com",
    "tool --password «swordfish» --verbose",
    "tool --api-key=«swordfish» run",
    "tool --token '«a1b2c3d4e5»'",
    "mysql -u root -p«swordfish» shop",
    "export DB_PASSWORD=«swordfish»",
    "DB_PASSWORD_PROD=«!a(b,c.d9»",
    "API_KEY=«abcdef123456» make test",
    "aws_secret_access_key = «" + filler(20) + "/" + filler(19) + "»",
    "  password: «hunter2»",
    "SESSION_TOKEN=«" + filler(100) * 9 + "» run",
    "  password: «swordfish»",
    "  client_secret: '«swordfish»'",
    'password = "«correct horse battery»"',
    'password: str = "«hunter2»"',
    'apiKey := "«abcdef123456»"',
    "config['secret'] = '«swordfish»'",
    '  "password": "«hunter2»",',
    '{"api_key":"«abcdef123456»","n":1}',
    'key = "«' + filler(32) + '»"',
    'os.Setenv("API_TOKEN", "«swordfish»")',
    "Server=db;Password=«hunter2»;Database=shop",
    "https://example.com/?access_token=«a1b2c3d4e5»&page=2",
    "<password>«swordfish»</password>",
    "CREATE USER shop IDENTIFIED BY '«swordfish»';",
    'curl -d "{\\"password\\":\\"«hunter2»\\"}" example.com',
    'run("cat <<EOF\\nTOKEN=«swordfish»\\nEOF")',
    '"«' + TOKENS["github"] + '»": "alice",',
]

ORDINARY = [
    "token := lexer.Next()",
    "password: str",
    "def login(user: str, password: SecretStr) -> None:",
    "max_tokens=100",
    '"jsonwebtoken": "^9.0.0",',
    'const API_KEY = "shop.settings.apiKey";',
    "arn:aws:secretsmanager:*:*:secret:shop-db-1",
    'key = "name"',
    'token = "identifier"',
    "connect(password=password, token=self.token)",
    "connect(PASSWORD=os.environ['X'])",
    "self.password = new_password",
    "Password: cfg.Password,",
    'password = os.getenv("DB_PASSWORD")',
    'API_KEY_NAME = "SHOP_API_KEY"',
    "export TOKEN=$GITHUB_TOKEN",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    '"password": "Enter your password",',
    "--- PASS: TestLogin (0.01s)",
    "PWD=/home/dev/shop",
    "bypass = 'always'",
    "the --password flag is required",
    'log("auth="+header.Get("Authorization"))',
    "https://user:${PASSWORD}@example.com:8080/a@b",
    "docker run -u 1000:1000 image",
    "task-management-system-for-large-teams",
    "e83c5163316f89bfbde7d9ab23ca2e25604af290",
    "0a1b" * 16,
    'key: "46ef7441-646b-4302-b69f-473faa51b352"',
    '"id": "toolu_01' + filler(22) + '"',
    "src/main/java/com/example/shop/checkout/PaymentProviderFactoryImpl",
    'if line == "-----BEGIN RSA PRIVATE' + ' KEY-----" { return true }',
]


def with_secret(template):
    return template.replace("«", "").replace("»", "")


def without_secret(template):
    return template[: template.index("«")] + MARK + template[template.index("»") + 1 :]


def through_json(redactor, value):
    return orjson.loads(redactor.json_lines(orjson.dumps({"text": value})))["text"]


def through_nested_json(redactor, text):
    return orjson.loads(through_json(redactor, orjson.dumps({"cmd": text}).decode()))["cmd"]


def key_lines(label="RSA PRIVATE KEY", width=64):
    body = base64.b64encode(random.Random(1).randbytes(201)).decode()
    lines = [body[start : start + width] for start in range(0, len(body), width)]
    return [f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"]


@pytest.mark.parametrize("vendor", TOKENS)
def test_vendor_token_is_hidden_in_text_and_after_an_escape(vendor):
    text = f"use {TOKENS[vendor]} here\n{TOKENS[vendor]}\t{TOKENS[vendor]}"
    expected = f"use {MARK} here\n{MARK}\t{MARK}"
    assert BUILT_IN.text(text) == expected
    assert through_json(BUILT_IN, text) == through_nested_json(BUILT_IN, text) == expected


@pytest.mark.parametrize("template", SECRETS, ids=range(len(SECRETS)))
def test_secret_in_context_is_hidden_and_nothing_else(template):
    line, expected = with_secret(template), without_secret(template)
    assert BUILT_IN.text(line) == expected
    assert through_json(BUILT_IN, line) == through_nested_json(BUILT_IN, line) == expected


@pytest.mark.parametrize("line", ORDINARY)
def test_ordinary_code_is_not_redacted(line):
    assert BUILT_IN.text(line) == line


@pytest.mark.parametrize(
    ("label", "width"),
    [("RSA PRIVATE KEY", 64), ("OPENSSH PRIVATE KEY", 70), ("PGP PRIVATE KEY BLOCK", 32)],
)
@pytest.mark.parametrize("mark", ["", "+", "-", "    "])
def test_private_key_body_is_hidden_in_text_and_in_arrays(label, width, mark):
    lines = [mark + line for line in key_lines(label, width)]
    for clean in (BUILT_IN.text("\n".join(lines)).split("\n"), through_json(BUILT_IN, lines)):
        assert (clean[0], clean[-1], len(clean)) == (lines[0], lines[-1], len(lines))
        assert {line.lstrip("+- ") for line in clean[1:-1]} == {MARK}


def test_full_line_of_a_private_key_is_hidden_without_its_header():
    line = key_lines()[1]
    assert BUILT_IN.text(line) == through_json(BUILT_IN, line) == MARK


def test_truncated_private_key_does_not_swallow_what_follows():
    text = "\n".join([*key_lines()[:2], filler(30), "That is the key."])
    assert BUILT_IN.text(text).split("\n")[1:] == [MARK, MARK, "That is the key."]


def test_private_key_header_leaves_json_syntax_alone():
    header, *_, footer = key_lines()
    record = orjson.dumps({"a": [header, 12345678901234567, footer], "b": header, filler(20): 1})
    assert BUILT_IN.json_lines(record) == record


def test_value_under_a_secret_key_is_hidden_in_a_record():
    record = {"input": {"password": 'a"b\\c9', "Authorization": "Basic dXNlcjpw", "user": "ann"}}
    clean = orjson.loads(BUILT_IN.json_lines(orjson.dumps(record)))
    assert clean == {"input": {"password": MARK, "Authorization": MARK, "user": "ann"}}


def test_redaction_keeps_other_encodings_and_line_endings():
    assert BUILT_IN.plain(b"\xe9\r\nPASSWORD=caf\xe9s\r\n") == b"\xe9\r\nPASSWORD=[REDACTED]\r\n"
    assert BUILT_IN.text("\ud800 TOKEN=swordfish") == f"\ud800 TOKEN={MARK}"


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        (r"acme-\d+", "see acme-12.", f"see {MARK}."),
        (r"^café \w+$", "+café noir", f"+{MARK}"),
        (r'say "\w+"', 'I say "hi"', f"I {MARK}"),
        (r'"pin": "\d+"', '  "pin": "1234",', f'  "pin": "{MARK}",'),
        (r"[A-Z]{3}", "an ABC", f"an {MARK}"),
        (r"(a+)+b", "a" * 5000, "a" * 5000),
    ],
    ids=["word", "anchors", "quotes", "key and value", "matches the mark", "backtracking"],
)
def test_own_pattern_applies_to_decoded_lines(pattern, line, expected):
    redactor = Redactor([pattern])
    assert redactor.text(line) == through_nested_json(redactor, line) == expected


def test_own_pattern_cannot_break_a_record():
    kept = {"type": "user", "uuid": "46ef7441-646b-4302-b69f", "timestamp": "2026-01-01T00:00:00Z"}
    clean = Redactor([".+"]).json_lines(orjson.dumps({**kept, "text": "a\nb", "n": 1}))
    assert orjson.loads(clean) == {**kept, "text": f"{MARK}\n{MARK}", "n": 1}


@pytest.mark.parametrize(("pattern", "cause"), [("(a", "missing"), ("a*", "matches empty text")])
def test_bad_redaction_pattern_is_named_with_its_cause(pattern, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        Redactor([pattern])
    assert repr(pattern) in str(raised.value)


def test_fingerprint_follows_the_set_of_patterns():
    assert Redactor(["a", "b"]).fingerprint == Redactor(["b", "a"]).fingerprint
    assert Redactor(["a"]).fingerprint != BUILT_IN.fingerprint


PIECES = [
    *map(with_secret, SECRETS),
    *TOKENS.values(),
    *ORDINARY,
    key_lines()[1],
]
GLUE = [*"\"'\\\t :=,{}[]+-é\r", "\\n", '\\"', "password", "acme-1", MARK]
LINES = st.lists(st.sampled_from(PIECES) | st.sampled_from(GLUE), max_size=6).map("".join)
REDACTORS = st.sampled_from(
    [BUILT_IN, Redactor([r"acme-\d", r"[A-Z]{4}"]), Redactor([r"^\w+", r'\].|"'])]
)


@settings(max_examples=200)
@given(REDACTORS, st.lists(LINES, min_size=1, max_size=4))
def test_a_line_is_redacted_alike_alone_in_text_and_in_json(redactor, lines):
    alone = [redactor.text(line) for line in lines]
    text = "\n".join(lines)
    assert redactor.text(text).split("\n") == alone
    assert through_json(redactor, lines) == alone
    assert through_nested_json(redactor, text) == "\n".join(alone)


@settings(max_examples=200)
@given(REDACTORS, st.lists(st.lists(LINES | st.sampled_from(key_lines()) | st.text(), max_size=4)))
def test_redacted_records_are_valid_and_stay_as_they_are(redactor, groups):
    records = [{"lines": lines, "password": "\n".join(lines)} for lines in groups]
    clean = redactor.json_lines(b"\n".join(map(orjson.dumps, records)))
    assert redactor.json_lines(clean) == clean
    for before, after in zip(records, map(orjson.loads, clean.splitlines()), strict=True):
        assert len(after["lines"]) == len(before["lines"])
        assert after["password"].count("\n") == before["password"].count("\n")
