import json
import re

import pytest


@pytest.fixture(autouse=True)
def staged(repo):
    repo.write("src/cart.py", "TOTAL = 0\n")
    repo.git("add", "-A")


def test_commit_writes_one_block_that_git_reads_whole(repo, run):
    result = run(
        *("lore", "commit", "-m", "Keep prices exact", "--tested", "pytest\n-q"),
        *("--body", "Floats drift.\n\nCo-authored-by: A <a@example.com>", "--scope-risk", "Broad"),
        *("--rejected", "floats | они неточны", "--trailer", "Ticket=SHOP-1: cart"),
    )
    assert repo.git("rev-parse", "--short", "HEAD") in result.out
    assert repo.git("log", "--format=%B").startswith("Keep prices exact\n\nFloats drift.\n\nLore")
    lore_id, *others = repo.git("log", "--format=%(trailers)").split("\n")
    assert re.fullmatch("Lore-id: [0-9a-f]{8}", lore_id)
    assert others == [
        "Rejected: floats | они неточны",
        "Scope-risk: wide",
        "Tested: pytest -q",
        "Ticket: SHOP-1: cart",
        "Co-authored-by: A <a@example.com>",
    ]


def test_commit_reads_json_from_stdin_and_flags_override_it(repo, run):
    trailers = {
        "Constraint": ["whole cents"],
        "Confidence": "low",
        "Rejected": [{"alternative": "a|b", "reason": "slow"}],
        "custom": {"Team": ["web"]},
    }
    stdin = json.dumps({"intent": "Keep prices exact", "body": None, "trailers": trailers})
    result = run("lore", "commit", "--confidence", "high", "--json", stdin=stdin)
    answer = json.loads(result.out)
    assert answer["commit"] == repo.git("rev-parse", "HEAD")
    assert answer["commit"][:7] in result.err
    assert answer["message"] == (
        f"Keep prices exact\n\nLore-id: {answer['lore_id']}\nConstraint: whole cents\n"
        "Rejected: a¦b | slow\nConfidence: high\nTeam: web\n"
    )


def test_a_dry_run_commits_nothing_and_its_json_can_be_fed_back(repo, tmp_path):
    flags = ("commit", "-m", "Why", "--directive", "keep it", "--confidence", "low", "--dry-run")
    fields = repo.json(*flags)
    (tmp_path / "message.json").write_text(json.dumps(fields), "utf-8-sig")
    assert repo.json("commit", "-F", tmp_path / "message.json", "--dry-run") == fields
    assert repo.lore(*flags).out.endswith("\nConfidence: low\nDirective: keep it\n")
    assert repo.git("rev-list", "--all") == ""


def test_amending_keeps_the_lore_id(repo, run):
    first = json.loads(run("lore", "commit", "-m", "One", "--json").out)
    second = json.loads(run("lore", "commit", "-m", "Two", "--amend", "--json").out)
    assert first["lore_id"] == second["lore_id"]
    assert repo.git("log", "--format=%s") == "Two"


def test_git_gets_its_arguments_directory_and_identity(repo, run, monkeypatch):
    repo.write("other.py", "")
    repo.git("add", "-A")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Someone Else")
    run("lore", "commit", "-m", "Why", "--", "--signoff", "cart.py", cwd=repo.path / "src")
    assert repo.git("log", "--format=%an", "--name-only") == "Someone Else\n\nsrc/cart.py"
    assert re.match("Lore-id: .*\nSigned-off-by: ", repo.git("log", "--format=%(trailers)"))


def test_a_refused_commit_shows_the_hook_and_saves_the_message(repo, run):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho 'lint failed' >&2\nexit 1\n")
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    result = run("lore", "commit", "-m", "Keep prices exact")
    assert result.code == 1
    assert "lint failed" in result.err
    repo.git("commit", "--no-verify", "-F", re.search('-F "(.*)"', result.err)[1])
    assert repo.git("log", "--format=%s") == "Keep prices exact"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--confidence", "sure"], "low, medium, high"),
        (["--supersedes", "HEAD"], "8 hex digits"),
        (["--trailer", "two words: x"], "no trailer key"),
        (["--tested", " "], "Tested is empty"),
    ],
)
def test_a_bad_commit_flag_is_wrong_usage(repo, flags, complaint):
    result = repo.lore("commit", "-m", "Why", *flags)
    assert result.code == 2
    assert complaint in result.err


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("Just words", "not JSON"),
        ("[]", "wrong shape"),
        ("{}", "no intent line"),
        ('{"intent": 3}', "not text"),
        ('{"intent": "Why", "Constraint": ["x"]}', "unknown field 'Constraint'"),
        ('{"intent": "Why", "trailers": {"Confidence": ["low", "high"]}}', "more than once"),
    ],
)
def test_bad_commit_json_is_explained(repo, content, complaint):
    repo.write("message.json", content)
    result = repo.lore("commit", "--file", repo.path / "message.json")
    assert result.code == 1
    assert complaint in result.err
