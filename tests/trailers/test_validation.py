import json

import pytest

COMPLETE = "Why\n\nConstraint: whole cents\nConfidence: high\nScope-risk: narrow\n"


def check(repo, message, *flags):
    repo.write("message.txt", message)
    result = repo.lore("validate", repo.path / "message.txt", "--json", *flags)
    (verdict,) = json.loads(result.out)["results"]
    return result.code, [problem["rule"] for problem in verdict["problems"]]


@pytest.mark.parametrize(
    ("message", "code", "rules"),
    [
        ("Plain message\n", 0, []),
        ("\ufeff" + COMPLETE.replace("\n", "\r\n"), 0, []),
        ("Why\n\n---\n\nTested: a\nTested: a\nReviewed-by: B", 0, []),
        ("#12 Fix it\n\nTested: a", 0, []),
        ("# only a comment\n", 1, ["intent-missing"]),
        ("W" * 73, 0, ["intent-length"]),
        ("Why\nmore", 0, ["blank-line"]),
        ("Why\n\nConfidence: sure", 1, ["unknown-value"]),
        ("Why\n\nConfidence: low\nConfidence: high", 1, ["repeated-key"]),
        ("Why\n\nLore-id: xyz", 1, ["id-format"]),
        ("Why\n\nDepends-On: https://example.com/1", 0, ["id-format", "spelling"]),
        ("Why\n\nDirective:\nTested: a", 1, ["empty-value"]),
        ("Why\n\nRejected: floats", 0, ["rejected-format"]),
        ("Why\n\nConstraints: a\nScope-risk: broad", 0, ["spelling", "spelling"]),
        ("Why\n\nTested: a\n\nCo-authored-by: B", 0, ["hidden-from-git"]),
        ("Why\n\nTested: a\\nConfidence: low", 0, ["hidden-from-git"]),
    ],
)
def test_validate_names_each_problem_of_a_message(repo, message, code, rules):
    assert check(repo, message) == (code, rules)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_message_that_powershell_saved_is_read(repo, encoding):
    (repo.path / "message.txt").write_text(COMPLETE, encoding)
    [verdict] = repo.json("validate", repo.path / "message.txt", "--strict")["results"]
    assert (verdict["subject"], verdict["problems"]) == ("Why", [])


def test_strict_requires_confidence_scope_and_a_rule(repo):
    assert check(repo, "Why", "--strict") == (1, ["required"] * 3)
    assert check(repo, COMPLETE, "--strict") == (0, [])
    assert check(repo, COMPLETE.replace("Constraint", "Directive"), "--strict") == (0, [])


@pytest.mark.parametrize("subject", ["Merge branch 'a'", 'Revert "Why"', "fixup! Why", "amend! W"])
def test_messages_that_git_writes_are_skipped(repo, subject):
    assert check(repo, subject, "--strict") == (0, [])


@pytest.mark.parametrize(("setting", "mark"), [("#", "#"), (";", ";"), ("auto", "@")])
def test_comments_and_the_verbose_diff_are_ignored(repo, setting, mark):
    repo.git("config", "core.commentChar", setting)
    scissors = f"{mark} {'-' * 24} >8 {'-' * 24}"
    message = f"{mark} Template\n{COMPLETE}{mark} Note\n{scissors}\nConfidence: sure\n"
    assert check(repo, message, "--strict") == (0, [])


def test_a_range_is_checked_commit_by_commit(repo):
    base = repo.commit("Base")
    repo.git("switch", "-qc", "side")
    good = repo.commit(COMPLETE)
    repo.git("switch", "-q", "main")
    bad = repo.commit("Hasty \x1b[2J\n\nConfidence: sure")
    repo.git("merge", "-m", "Bring in the side", "side")
    result = repo.lore("validate", f"{base}..HEAD", "--strict")
    assert result.code == 1
    assert f"{bad[:9]} Hasty" in result.out
    assert "\x1b" not in result.out
    assert result.out.endswith("3 messages: 1 valid, 1 not, 1 skipped.\n")
    assert [x["commit"] for x in repo.json("validate", good)["results"]] == [good]
    assert repo.json("validate", "HEAD..HEAD") == {"valid": True, "results": []}


def test_validate_takes_stdin_or_else_head(repo, run):
    repo.commit(COMPLETE)
    assert run("lore", "validate", "--strict").code == 0
    assert run("lore", "validate", "--strict", stdin="Bare").code == 1
    assert run("lore", "validate", "--strict", "-", stdin=COMPLETE).code == 0


@pytest.mark.parametrize("target", ["nowhere", "nowhere..HEAD"])
def test_an_unknown_target_of_validate_is_named(repo, target):
    repo.commit()
    result = repo.lore("validate", target)
    assert result.code == 1
    assert target in result.err
