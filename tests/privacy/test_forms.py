"""Everyday ways to write a secret, in text, in JSON and in a patch that is an array of lines."""

import re

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_why.privacy.redaction import Redactor

BUILT_IN = Redactor()
SECRET = "Zq7" + "k4Xb9" * 4
FORMS = [
    "DB_PASSWORD_REPLICA=@@",
    "DB_PASSWORD_REPLICA=«swordfish»",
    "export API_KEY_OPENWEATHER='@@'",
    "  GITHUB_TOKEN_READ_ONLY: @@",
    'const jwtSecretOld = "@@";',
    '{"api_key_backup": "@@"}',
    '- name: DB_PASSWORD\n  value: "@@"\n- name: MODE\n  value: fast',
    "    - name: API_TOKEN\r\n      value: @@\r\n",
    '{"name": "WEBHOOK_SECRET", "value": "@@"}',
    '{\n  "name": "DB_PASSWORD",\n  "value": "@@"\n}',
    '{"ParameterKey": "DBPassword", "ParameterValue": "@@"}',
    'variable "db_password" {\n  type = string\n  default = "@@"\n}',
    "aws ssm put-parameter --name /prod/db/password --value @@ --type SecureString",
    '<add key="ApiSecret" value="@@" />',
    "<name>db.password</name>\n<value>@@</value>",
    "<key>APIKey</key>\n\t<string>@@</string>",
    '<string name="maps_api_key">@@</string>',
    "password: >-\n  @@\nuser: me",
    "db:\n  secret: |\n    @@\n    @@\n  host: here",
    'const API_KEY =\n  "@@";',
    "machine example.com\n  login me\n  password @@",
    "kind: Secret\ndata:\n  DATABASE_URL: @@\n  b.txt: @@\ntype: Opaque",
    "data:\n  url: @@\nkind: Secret\nmetadata:\n  name: shop",
    'kind: Secret\nstringData:\n  url: "@@"\n---\nkind: ConfigMap\ndata:\n  mode: careful',
    '{"kind": "Secret", "data": {"url": "@@", "b": "@@"}, "type": "Opaque"}',
    "ENV DB_PASSWORD @@",
    "POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-@@}",
    "password: ${DB_PW:-@@}",
    "const secret = process.env.JWT_SECRET || '@@';",
    'connect(process.env["DB_PASSWORD"] ?? "@@")',
    'password = os.getenv("PGPW", "@@")',
    'os.environ.get("API_TOKEN") or "@@"',
    "**Password:** `@@`",
    "**API key**: @@",
    "aws configure set aws_secret_access_key @@",
    "npm config set //npm.example.com/:_authToken @@",
    "set -gx API_TOKEN @@",
    '{"SecretString": "@@"}',
    "aws secretsmanager create-secret --name shop --secret-string @@",
    'gh secret set DEPLOY --body "@@"',
    "echo @@ | gh auth login --with-token",
    "redis-cli -h cache -a @@ ping",
    "requirepass @@",
    "mongosh -u me -p @@",
    "openssl pkcs12 -passin pass:@@",
    "CREATE ROLE shop LOGIN PASSWORD '@@';",
    "alter user shop password '@@';",
    "ALTER USER me IDENTIFIED WITH mysql_native_password BY '@@';",
    "curl -H 'Cookie: theme=dark; sessionid=@@' example.com",
    "Set-Cookie: a=1; _shop=@@; Path=/; Domain=example.com",
    "curl -b 'sid=@@' example.com",
    "root:@@@tcp(db:3306)/shop",
    "jdbc:oracle:thin:scott/@@@db:1521/shop",
    "host=db user=shop password=@@ dbname=shop",
    "Server=db;Uid=shop;Pwd=@@;",
    'source.setPassword("@@");',
    'requests.get(url, auth=("me", "@@"))',
]
HARMLESS = [
    "DB_PASSWORD_FILE=/run/secrets/db1",
    "PASSWORD_MIN_LENGTH=12",
    "TOKEN_STORAGE=keychain",
    'SECRET_NAME = "shop-db-v2-k8s"',
    "tokenCount = total32Bit",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: shop",
    "- name: DB_PASSWORD\n  value: ${DB_PASSWORD}",
    '{"name": "max_token", "value": 12345678}',
    "PORT: ${PORT:-8080}",
    '"PasswordLastUsed": "2026-09-08T21:47:36Z",',
    "The type is 'TOKEN' or 'REQUEST'.",
    "Make them pass:\n- `tests/cart.test.ts`",
    'echo "${API_TOKEN:?is missing}" "${API_TOKEN:+present}"',
    "const token = process.env.TOKEN || '';",
    "ENV NODE_ENV production",
    "kind: ConfigMap\ndata:\n  mode: careful",
    "type Login struct {\n  login string\n  password string\n}",
    "Cookie: theme=dark; lang=en-GB",
    "**Token:** the thing that the server checks",
    "redis-cli -a $REDIS_PASSWORD ping",
    'gh secret set DEPLOY --body "$VALUE"',
]


def spelled(form):
    form = form.replace("@@", f"«{SECRET}»")
    return re.sub("[«»]", "", form), re.sub("«.*?»", "[REDACTED]", form)


def as_record(value):
    return orjson.loads(BUILT_IN.json_lines(orjson.dumps({"is": value, "id": "call_1"}) + b"\n"))


@pytest.mark.parametrize("form", FORMS + HARMLESS)
def test_the_secret_is_hidden_and_nothing_else(form):
    text, hidden = spelled(form)
    assert BUILT_IN.text(text) == hidden
    assert BUILT_IN.text(hidden) == hidden
    assert as_record(text) == {"is": hidden, "id": "call_1"}
    assert orjson.loads(as_record(orjson.dumps([text]).decode())["is"]) == [hidden]


@pytest.mark.parametrize("form", [form for form in FORMS if "\n" in form and "\r" not in form])
def test_also_in_a_patch_and_behind_line_numbers(form):
    lines, hidden = (text.split("\n") for text in spelled(form))
    assert as_record([f"+{line}" for line in lines])["is"] == [f"+{line}" for line in hidden]
    for sign in "\t→":
        numbered = "\n".join(f"{n:>6}{sign}{line}" for n, line in enumerate(lines, 1))
        assert SECRET not in as_record(numbered)["is"]


def test_a_pair_that_is_an_object_of_the_record():
    given = [{"name": "DB_PASSWORD", "value": SECRET}, {"Cookie": f"a=b; sid={SECRET}"}]
    assert SECRET not in str(as_record(given))


PIECES = sorted({piece for form in FORMS for piece in re.split(r"(\n|: |\")", spelled(form)[0])})
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
VALUES = st.recursive(
    TEXTS | st.integers(0, 10**9) | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "value", "data", "kind"]), inner)
    ),
)


@settings(max_examples=400)
@given(VALUES)
def test_records_stay_valid_and_keep_their_ids(value):
    assert as_record(value)["id"] == "call_1"
