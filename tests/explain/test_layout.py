import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from lore_why.cli.wrapping import wrap

LONG = "Retry the gateway charge with an idempotency key, 支付网关超时时请重试. " * 40


def columns(text):
    wide = sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def shown(repo, place):
    result = repo.lore("why", f"{repo.path}/{place}")
    lines = result.out.splitlines()
    assert result.code == 0, result.err
    assert len(lines) <= 30
    assert max(map(columns, lines)) <= 80
    return " ".join(result.out.split())


def function(name):
    return "".join(f"{name}_{part} = compute_{name}('{part}')\n" for part in ("one", "two", "six"))


@given(st.text("ab 茶/_\n\x1b\u0301", max_size=200), st.integers(10, 40), st.integers(1, 4))
def test_wrapping_keeps_within_its_box(text, width, most):
    lines = wrap(text, width, most)
    assert len(lines) <= most
    assert all(columns(line) <= width and "\x1b" not in line for line in lines)


def test_everything_at_once_still_fits(repo, pay):
    pay(repo.session(LONG).reply(LONG).ask("yes").reply(LONG)).reply(LONG)
    repo.commit(f"{LONG[:300]}\n\n{LONG}\n\nConstraint: The gateway is slow\nConfidence: high")
    for number in range(8):
        title = f"Rule {number} {LONG[:200]}"
        note = ("note", "--kind", "decision", "--title", title, "--files", repo.path / "pay.py")
        assert repo.lore(*note, "--force").code == 0
    text = shown(repo, "pay.py:1-4")
    for part in ("Because", "Asked", "Constraint The gateway is slow", "Confidence: high"):
        assert part in text
    assert "and 6 more" in text
    assert "lore show" in text


def test_a_range_with_many_origins_counts_what_it_leaves_out(repo):
    content = ""
    for number in range(9):
        content += function(f"thing{number}")
        repo.session(f"Add thing {number}. {LONG}").write("all.py", content).reply(LONG)
        repo.commit(f"Thing {number}")
    text = shown(repo, "all.py:1-27")
    assert text.count("lore show") == 5
    assert "12 lines from 4 other origins" in text


def test_control_sequences_never_reach_the_terminal(repo, pay):
    pay(repo.session("Retry \x1b]0;title\x07the \x1b[31mcharge\u202e now").reply("Sure\x1b[2J."))
    repo.commit("Retry\x1b[1m\n\nBody\x1b[5m")
    text = shown(repo, "pay.py:2")
    assert "Asked Retry the charge now" in text
    assert text.isprintable()


def test_committing_is_not_writing(repo):
    repo.write("mine.py", function("mine"))
    session = repo.session("Commit my work.")
    session.commit("Add my work")
    text = shown(repo, "mine.py:1")
    assert f"committed by session {session.id[:8]}" in text
    assert "No session edited this file" in text
    assert "Written by" not in text


def test_a_commit_that_was_looked_through_is_named(repo):
    repo.session("Compute three things.").write("a.py", function("thing"))
    written = repo.commit("Compute")
    formatted = repo.commit("Format", {"a.py": function("thing").replace("'", '"')})
    text = shown(repo, "a.py:2")
    assert f"Commit {written[:7]} Compute" in text
    assert f"reformatted in {formatted[:7]}" in text
