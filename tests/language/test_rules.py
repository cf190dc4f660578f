import pytest

from lore_why.agents.hooks.unrecorded import unrecorded_decision
from lore_why.language.rules import stated_in

RULE, REFUSAL = "constraint", "rejected-approach"


@pytest.mark.parametrize(
    ("text", "kind", "subject", "reason"),
    [
        ("Add a cache. And never log tokens!", RULE, "never log tokens", ""),
        ("- The API must stay compatible", RULE, "The API must stay compatible", ""),
        ("don't use globals", RULE, "don't use globals", ""),
        ("No, don't use Redis because we have no server", REFUSAL, "Redis", "we have no server"),
        ("can you use a switch instead of ifs?", REFUSAL, "ifs", "asked for a switch instead"),
        ("Use cents, not floats: they drift", REFUSAL, "floats", "they drift"),
        ("ok, we decided to keep SQLite.", "decision", "we decided to keep SQLite", ""),
    ],
)
def test_a_plain_rule_refusal_or_decision_is_found(text, kind, subject, reason):
    [found] = stated_in(text)
    assert (found.kind, found.subject, found.reason) == (kind, subject, reason)


@pytest.mark.parametrize(
    "text",
    [
        "never mind, I don't know",
        "Don't commit. Don't change anything. Do not add docs yet.",
        "It prints 3 instead of 4",
        "It must have been the cache. There must be a bug.",
        "Must we keep it?",
        "use a map instead of that",
        "I got:\n```\nvalue must be positive\n```\n> Never call this twice",
        'it fails with {"error":"the id must be prefixed"}',
        "Never guess.\n" + "A long pasted plan. " * 100,
    ],
    ids=lambda text: text[:30],
)
def test_other_talk_is_not_taken_for_a_rule(text):
    assert list(stated_in(text)) == []


@pytest.mark.parametrize(
    ("said", "words", "is_stated"),
    [
        ("Never commit the .env file", ".env", True),
        ("From now on prices are cents", "prices", True),
        ("Let's go with polling instead of webhooks.", "webhooks", True),
        ("We decided to keep SQLite.", "sqlite", True),
        ("永远不要用浮点数存金额", "浮点数", True),
        ("Don't rebase yet", "rebase", False),
        ("Have we decided on a name?", "name", False),
    ],
)
def test_the_nudge_the_commit_draft_and_distill_agree(repo, said, words, is_stated):
    repo.commit("Start", {"README.md": "Shop\n"})
    # The draft quotes a request whatever it says, but only its opening.
    prompt = "Add up the cart. " + "It has many items in it. " * 30 + said
    code = "".join(f"total_{n} = sum(item.cents for item in basket_{n})\n" for n in range(4))
    repo.session(prompt).write("cart.py", code)
    repo.git("add", "cart.py")

    answers = [
        unrecorded_decision([("user", prompt)]),
        repo.lore("commit", "--draft").out,
        " ".join(note["title"] for note in repo.json("distill", "--no-model")["notes"]),
    ]

    assert [words in answer.lower() for answer in answers] == [is_stated] * 3
