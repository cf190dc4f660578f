import shlex

import pytest

CODE = "def total_in_cents(lines):\n    return sum(line.price_in_cents for line in lines)\n"


def test_notes_conversations_and_commits_are_ranked_together(repo, note):
    session = repo.session("Stop the rounding errors on invoices")
    session.write("cart.py", CODE).reply("Rounding is exact now, since totals are integers.")
    sha = session.commit("Fix rounding of totals")
    noted = note("Rounding happens once, at the end")

    results = repo.json("search", "rounding")["results"]

    assert {(x["type"], x["id"]) for x in results} == {
        ("note", noted),
        ("conversation", session.id),
        ("commit", sha),
    }
    assert [x["score"] for x in results] == sorted((x["score"] for x in results), reverse=True)
    shown = repo.lore("ask", "rounding").out
    for result in results:
        assert result["command"] in shown
        assert result["source"] in shown
        assert result["title"] in repo.lore(*shlex.split(result["command"])[1:]).out


@pytest.mark.parametrize("agent", ["claude-code", "codex", "opencode"])
def test_a_recorded_session_is_found_by_its_title(recording, agent):
    repo = recording(agent)
    session = max(repo.json("sessions")["sessions"], key=lambda x: x["lines"])
    results = repo.json("ask", session["title"], "--type", "conversation")["results"]
    assert session["session_id"] in [x["id"] for x in results]


def test_the_excerpt_is_the_part_of_a_long_reply_that_fits(repo):
    filler = "The build passes and nothing else changed here. " * 40
    repo.session("Look into it").reply(f"{filler}The mutex guards the ledger. {filler}")
    (result,) = repo.json("ask", "ledger mutex")["results"]
    assert result["excerpt"].startswith("The mutex guards the ledger.")
    assert len(result["text"]) < 320


def test_bare_assent_is_titled_with_the_request_before_it(repo):
    session = repo.session("Why does the login fail over HTTPS?").reply("Shall I fix it?")
    session.ask("yes").reply("Credential helpers work now.")
    (result,) = repo.json("ask", "credential helpers")["results"]
    assert (result["title"], result["turn"]) == ("Why does the login fail over HTTPS? → yes", 2)


def test_a_long_session_does_not_crowd_out_the_others(repo, found):
    long = repo.session()
    for number in range(40):
        long.ask(f"Change the ledger, step {number}")
    other = repo.session("Think about whether the old ledger should stay as it is")
    assert found("ledger") == [long.id, other.id]


def test_trailers_are_notes_and_sign_offs_are_nothing(repo):
    trailers = (
        "Constraint: the gateway times out at nine seconds\nSigned-off-by: Zebra <z@example.com>"
    )
    sha = repo.commit(f"Shorten the poll\n\n{trailers}", {"poll.py": CODE})
    (result,) = repo.json("ask", "gateway times out")["results"]
    assert (result["type"], result["commit"], result["survival"]) == ("note", sha, 1)
    assert repo.json("ask", "zebra")["results"] == []


def test_text_cannot_command_the_terminal(repo):
    repo.session("Paint the \x1b[31mbanner\x1b]0;title\x07 red").reply("The banner\x1b[2J is red.")
    result = repo.lore("ask", "banner")
    assert "banner" in result.out
    assert "\x1b" not in result.out


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([], 2, "Give a question"),
        (["x", "--limit", "0"], 2, "--limit"),
        (["--file", "a.py", "--type", "commit"], 2, "only notes are listed"),
        (["x", "--kind", "decision", "--type", "commit"], 2, "selects among notes"),
        (["x", "--as-of", "soon"], 1, "is not a date"),
        (["--file", "../elsewhere"], 1, "is outside"),
        (["--entity", "Unicorn"], 1, "Unicorn"),
    ],
)
def test_bad_input_is_explained(repo, arguments, code, message):
    result = repo.lore("ask", *arguments)
    assert (result.code, result.out) == (code, "")
    assert message in result.err
